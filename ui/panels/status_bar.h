#pragma once

#include <QStatusBar>
#include <QTimer>

#include "ui/controller.h"

class QLabel;
class QProgressBar;
class QPushButton;

namespace whittle::ui {

/// Shows the save state, the object's dimensions and the progress of slow requests.
class StatusBar : public QStatusBar {
  Q_OBJECT

 public:
  /// `controller` must outlive the bar.
  explicit StatusBar(Controller& controller);

 private:
  void update_status();

  Controller& controller_;
  QLabel* statistics_label_;
  QLabel* save_state_label_;
  QProgressBar* progress_bar_;
  QPushButton* cancel_button_;
  QTimer progress_delay_timer_;
};

}  // namespace whittle::ui
