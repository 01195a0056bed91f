#include "ui/activity_timer.h"

#include <QCoreApplication>

namespace whittle::ui {
namespace {

constexpr double kIdleTimeoutSeconds = 30;
constexpr double kMaxUnsavedSeconds = 10;

}  // namespace

ActivityTimer::ActivityTimer(Controller& controller) : controller_(controller) {
  input_timer_.start();
  QCoreApplication::instance()->installEventFilter(this);
  connect(&controller, &Controller::request_about_to_be_queued, this, &ActivityTimer::flush_elapsed_time);
}

bool ActivityTimer::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (!event->isInputEvent()) return false;
  const double seconds = static_cast<double>(input_timer_.restart()) / 1000;
  const ProjectViewState& project_state = controller_.project_state();
  if (seconds > kIdleTimeoutSeconds || !project_state.current_object || !project_state.is_editable() ||
      controller_.is_switching())
    return false;
  unsaved_time_ = {.object = project_state.current_object->id, .seconds = unsaved_time_.seconds + seconds};
  if (unsaved_time_.seconds > kMaxUnsavedSeconds) flush_elapsed_time();
  return false;
}

void ActivityTimer::flush_elapsed_time() {
  if (unsaved_time_.seconds > 0) controller_.submit_elapsed_time(std::exchange(unsaved_time_, {}));
}

}  // namespace whittle::ui
