#pragma once

#include <QElapsedTimer>

#include "ui/controller.h"

namespace whittle::ui {

/// Adds the time between input events to the current object, unless the object is locked. Idle periods do not count.
class ActivityTimer : public QObject {
  Q_OBJECT

 public:
  /// `controller` must outlive the timer.
  explicit ActivityTimer(Controller& controller);
  ~ActivityTimer() override { flush_elapsed_time(); }

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void flush_elapsed_time();

  Controller& controller_;
  QElapsedTimer input_timer_;
  Spend unsaved_time_;
};

}  // namespace whittle::ui
