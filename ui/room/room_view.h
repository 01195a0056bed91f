#pragma once

#include <QTimer>
#include <QWidget>

#include "core/room/point_selection.h"
#include "ui/view/render_thread.h"

namespace whittle::ui {

/// Displays a room. The left button clicks or draws a lasso or box; the other buttons move the camera.
class RoomView : public QWidget {
  Q_OBJECT

 public:
  /// Both arguments must outlive the view. Destroy `render_thread` after the view, before any more events are handled.
  RoomView(RenderThread& render_thread, CameraController& camera_controller);

  /// Ignores the projection of `request`. If `request` has no scene, only the photo is shown.
  void set_render_request(RoomRenderRequest request);
  /// Sets the background image; `photo` may be null.
  void set_photo(QImage photo);
  void set_box_selection(bool is_enabled) { is_box_selection_ = is_enabled; }
  /// Renders the view again. Call it after the camera has changed.
  void request_render();

  [[nodiscard]] Projection projection() const { return camera_controller_.projection(size()); }
  [[nodiscard]] bool is_rendering() const { return is_rendering_; }

 Q_SIGNALS:
  void gesture_finished(const whittle::Gesture& gesture, Qt::KeyboardModifiers modifiers);
  void double_clicked();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* /*event*/) override { request_render(); }
  void showEvent(QShowEvent* /*event*/) override { request_render(); }
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;

 private:
  void handle_camera_moved();

  RenderThread& render_thread_;
  CameraController& camera_controller_;
  RoomRenderRequest request_;
  QImage photo_;
  QImage rendered_image_;
  Projection rendered_projection_;
  bool is_rendering_ = false;
  bool is_stale_ = false;
  bool is_box_selection_ = false;
  QTimer idle_timer_;  // Active while the camera counts as moving.
  QPolygonF gesture_path_;
  QPointF cursor_position_;
};

}  // namespace whittle::ui
