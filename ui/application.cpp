#include "ui/application.h"

#include <QApplication>
#include <QDir>
#include <QMessageBox>
#include <QStandardPaths>
#include <QTimer>
#include <array>
#include <clocale>
#include <cstdlib>
#include <iostream>

#include "core/base/errors.h"
#include "core/base/unix_socket.h"
#include "ui/display_text.h"
#include "ui/main_window.h"
#include "ui/view/render_thread.h"

namespace whittle::ui {
namespace {

#ifdef Q_OS_LINUX
// WAYLAND_DISPLAY outlives its compositor, for example in a terminal multiplexer.
bool can_connect_to_wayland() {
  if (qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY")) return false;
  return can_connect_to_unix_socket(
      QDir(qEnvironmentVariable("XDG_RUNTIME_DIR")).filePath(qEnvironmentVariable("WAYLAND_DISPLAY")).toStdString());
}
#endif

// Qt aborts after a fatal message, such as the one for a display that no platform plugin can open.
void handle_startup_message(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
  if (type != QtDebugMsg) std::cerr << "whittle: warning: " << message.toStdString() << '\n';
  if (type != QtFatalMsg) return;
  std::cerr << "whittle: error: cannot open the display; check DISPLAY, WAYLAND_DISPLAY and QT_QPA_PLATFORM\n";
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

bool has_display() {
#ifdef Q_OS_LINUX
  return !qEnvironmentVariableIsEmpty("DISPLAY") || can_connect_to_wayland();
#else
  return true;
#endif
}

void run_in_application(const std::function<void()>& task) {
  std::string program_name = "whittle";
  std::array<char*, 2> arguments{program_name.data(), nullptr};
  int argument_count = 1;
  const QtMessageHandler previous_handler = qInstallMessageHandler(handle_startup_message);
  const QApplication application(argument_count, arguments.data());
  qInstallMessageHandler(previous_handler);
  QApplication::setOrganizationName("Whittle");
  QApplication::setApplicationName("Whittle");
  QApplication::setDesktopFileName("whittle");
  // Qt has just set the user's locale, in which the file readers might expect decimal commas.
  std::setlocale(LC_NUMERIC, "C");
  if (!has_opengl()) {
    constexpr auto kMessage =
        "the window needs OpenGL 3.3, which this display lacks; install a graphics driver or Mesa";
    // The dialog is for a launch without a terminal. It closes after a timeout, so that an unattended run still exits.
    QMessageBox message_box(QMessageBox::Critical, "Whittle", format_error_message(kMessage));
    QTimer::singleShot(20'000, &message_box, &QDialog::accept);
    message_box.exec();
    throw InputError(kMessage);
  }
  task();
}

void run_window(const std::shared_ptr<const ShapePredictor>& predictor, const PhotoKit& photo_models,
                const StartupInput& startup_input) {
  run_in_application([&] {
    const QDir data_directory(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation));
    MainWindow window(predictor, data_directory.filePath("whittle/drafts").toStdString(), photo_models);
    window.show();
    window.open_startup_input(startup_input);
    QApplication::exec();
  });
}

}  // namespace whittle::ui
