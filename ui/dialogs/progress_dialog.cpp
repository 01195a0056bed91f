#include "ui/dialogs/progress_dialog.h"

#include <QEventLoop>
#include <QProgressDialog>
#include <atomic>
#include <thread>

#include "ui/dialogs/form_helpers.h"
#include "ui/error_capture.h"

namespace whittle::ui {

bool run_with_progress_dialog(QWidget& parent, const QString& text, const std::function<void(const Progress&)>& task) {
  QProgressDialog dialog(text, QObject::tr("Cancel"), 0, 101, &parent);
  dialog.setWindowModality(Qt::WindowModal);
  dialog.setMinimumDuration(400);
  dialog.setValue(0);
  std::atomic<bool> is_canceled = false;
  QObject::connect(&dialog, &QProgressDialog::canceled, &dialog, [&] { is_canceled = true; });
  QEventLoop loop;
  std::optional<QString> error;  // An empty string if the task was canceled.
  int reported_percent = 0;
  const Progress progress = [&](double fraction) {
    if (is_canceled) throw CanceledError();
    if (const int percent = static_cast<int>(100 * fraction); std::exchange(reported_percent, percent) != percent)
      QMetaObject::invokeMethod(&dialog, &QProgressDialog::setValue, Qt::QueuedConnection, percent);
  };
  std::jthread worker([&] {
    error = run_and_capture_error([&] { task(progress); });
    QMetaObject::invokeMethod(&loop, &QEventLoop::quit, Qt::QueuedConnection);
  });
  loop.exec();
  is_canceled = true;  // Stops the task if the event loop ended because the application is quitting.
  worker.join();
  dialog.reset();
  if (error && !error->isEmpty()) show_error(parent, *error);
  return !error;
}

}  // namespace whittle::ui
