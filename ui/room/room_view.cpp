#include "ui/room/room_view.h"

#include <QMouseEvent>

#include "ui/theme.h"
#include "ui/view/overlays.h"

namespace whittle::ui {
namespace {

constexpr double kMaxClickExtentPx = 5;
constexpr double kLassoStepPx = 3;

}  // namespace

RoomView::RoomView(RenderThread& render_thread, CameraController& camera_controller)
    : render_thread_(render_thread), camera_controller_(camera_controller) {
  setMinimumSize(160, 160);
  setCursor(Qt::CrossCursor);
  setFocusPolicy(Qt::ClickFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setContextMenuPolicy(Qt::PreventContextMenu);
  idle_timer_.setSingleShot(true);
  idle_timer_.setInterval(250);
  connect(&idle_timer_, &QTimer::timeout, this, &RoomView::request_render);
}

void RoomView::set_render_request(RoomRenderRequest request) {
  request_ = std::move(request);
  request_render();
}

void RoomView::set_photo(QImage photo) {
  photo_ = std::move(photo);
  rendered_image_ = {};
  request_render();
}

void RoomView::request_render() {
  is_stale_ = is_rendering_;
  if (is_rendering_ || !isVisible()) return;
  if (!request_.scene || rendered_image_.isNull()) {
    rendered_image_ = {};
    rendered_projection_ = projection();
    update();
  }
  if (!request_.scene) return;
  request_.projection = projection();
  request_.pixel_ratio = devicePixelRatioF();
  request_.is_camera_moving = idle_timer_.isActive();
  is_rendering_ = true;
  render_thread_.render_async(request_, [this, projection = request_.projection](QImage image) {
    rendered_image_ = std::move(image);
    rendered_projection_ = projection;
    is_rendering_ = false;
    update();
    if (is_stale_) request_render();
  });
}

void RoomView::handle_camera_moved() {
  idle_timer_.start();
  request_render();
}

void RoomView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().alternateBase());
  if (!photo_.isNull()) paint_photo(painter, photo_, rendered_projection_);
  if (photo_.isNull() && !request_.scene) painter.drawText(rect(), Qt::AlignCenter, tr("Loading the room…"));
  painter.setOpacity(photo_.isNull() ? 1 : 0.65);
  if (!photo_.isNull()) painter.setClipRect(rendered_projection_.widget_from_plane.mapRect(QRectF(photo_.rect())));
  painter.drawImage(QPointF(0, 0), rendered_image_);
  painter.setClipping(false);
  painter.setOpacity(1);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(kSelectionColor, 2));
  if (gesture_path_.size() > 1) {
    painter.drawPolygon(is_box_selection_ ? QPolygonF(QRectF(gesture_path_.front(), gesture_path_.back()))
                                          : gesture_path_);
  }
}

void RoomView::mousePressEvent(QMouseEvent* event) {
  cursor_position_ = event->position();
  if (event->button() == Qt::LeftButton) gesture_path_ = {cursor_position_};
}

void RoomView::mouseMoveEvent(QMouseEvent* event) {
  const QPointF delta_px = event->position() - std::exchange(cursor_position_, event->position());
  if (!gesture_path_.empty()) {
    if (QLineF(gesture_path_.back(), cursor_position_).length() > kLassoStepPx) gesture_path_ << cursor_position_;
    update();
  } else if (event->buttons().testFlag(Qt::MiddleButton) || event->modifiers().testFlag(Qt::ShiftModifier)) {
    camera_controller_.pan(delta_px, size());
    handle_camera_moved();
  } else if (request_.scene && event->buttons().testFlag(Qt::RightButton)) {
    // The pivot is at the center of the view, at the depth of the room's center.
    const Projection current_projection = projection();
    const Eigen::Vector2d view_center = current_projection.map_to_view_plane(QRectF(rect()).center());
    const Eigen::Vector3d room_center = request_.scene->world_from_room() * request_.scene->scan_bounds.center();
    camera_controller_.orbit(
        delta_px,
        current_projection.view.unproject({view_center.x(), view_center.y(),
                                           (current_projection.view.world_from_camera.inverse() * room_center).z()}),
        size());
    handle_camera_moved();
  }
}

void RoomView::mouseReleaseEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton || gesture_path_.empty()) return;
  QPolygonF path = std::exchange(gesture_path_, {}) << event->position();
  update();
  if (path.boundingRect().size().boundedTo({kMaxClickExtentPx, kMaxClickExtentPx}) == path.boundingRect().size()) {
    path = {path.front()};
  } else if (is_box_selection_) {
    path = {path.front(), path.back()};
  }
  Gesture gesture{.view = rendered_projection_.view, .points = {}};
  for (const QPointF& point : path) gesture.points.push_back(rendered_projection_.map_to_view_plane(point));
  if (request_.scene) Q_EMIT gesture_finished(gesture, event->modifiers());
}

void RoomView::mouseDoubleClickEvent(QMouseEvent* event) {
  if (event->button() == Qt::LeftButton && event->modifiers() == Qt::NoModifier) {
    Q_EMIT double_clicked();
  } else {
    mousePressEvent(event);
  }
}

void RoomView::wheelEvent(QWheelEvent* event) {
  if (!gesture_path_.empty()) return;
  camera_controller_.zoom(std::pow(1.0015, event->angleDelta().y()), event->position(), size());
  handle_camera_moved();
}

}  // namespace whittle::ui
