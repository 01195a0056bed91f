#pragma once

#include <QWidget>

#include "ui/view/navigation.h"

namespace whittle::ui {

/// An orientation gizmo with a clickable handle for each standard view and one for the input camera.
class Gizmo : public QWidget {
  Q_OBJECT

 public:
  /// `camera_controller` must outlive the gizmo.
  Gizmo(const OrbitCameraController& camera_controller, QWidget* parent);

  void set_camera(const std::optional<View>& camera) { camera_ = camera; }
  /// Returns the center of the handle of `standard_view`, in widget coordinates.
  [[nodiscard]] QPointF get_handle_position(StandardView standard_view) const;

 Q_SIGNALS:
  void standard_view_selected(whittle::ui::StandardView standard_view);
  void camera_view_selected();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  struct AxisHandle {
    std::optional<StandardView> standard_view;  // nullopt for the input camera's handle.
    QPointF position;
    double depth;
  };

  [[nodiscard]] AxisHandle project_handle(std::optional<StandardView> standard_view,
                                          const Eigen::Vector3d& direction) const;
  /// Returns the handles sorted back to front.
  [[nodiscard]] std::vector<AxisHandle> compute_handles() const;

  const OrbitCameraController& camera_controller_;
  std::optional<View> camera_;
};

}  // namespace whittle::ui
