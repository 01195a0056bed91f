#pragma once

#include <QToolBar>

#include "ui/commands.h"
#include "ui/view/view_area.h"

class QSlider;

namespace whittle::ui {

/// Orients and slides the section plane. Visible only while the section view is on.
class SectionBar : public QToolBar {
  Q_OBJECT

 public:
  /// Adds the action that toggles the section view to `menu`. `controller` and `views` must outlive the bar.
  SectionBar(Controller& controller, ViewArea& views, ActionRegistry& actions, QMenu& menu);

 private:
  void set_section_enabled(bool is_enabled);
  /// Places the plane through the object's center, and turns the main view toward it.
  void orient_plane(const Eigen::Vector3d& normal);
  void update_slider_range();
  void publish_plane();

  Controller& controller_;
  ViewArea& views_;
  QAction* toggle_action_;
  QSlider* slider_;
  Plane center_plane_{Eigen::Vector3d::UnitZ(), 0};  // The plane at slider value 0.
  double step_m_ = 1;
  const Observation* observation_ = nullptr;  // Only compared, to detect that the object has moved or changed.
};

}  // namespace whittle::ui
