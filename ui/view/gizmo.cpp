#include "ui/view/gizmo.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/theme.h"

namespace whittle::ui {
namespace {

constexpr int kGizmoSizePx = 104;
constexpr double kAxisLengthPx = 39;
constexpr double kHandleRadiusPx = 10.5;
constexpr QPointF kGizmoCenter(kGizmoSizePx / 2.0, kGizmoSizePx / 2.0);

QColor get_handle_color(StandardView standard_view) {
  if (standard_view >= StandardView::kTop) return {70, 130, 230};
  return standard_view == StandardView::kFront || standard_view == StandardView::kBack ? QColor(215, 80, 85)
                                                                                       : QColor(70, 160, 80);
}

}  // namespace

Gizmo::Gizmo(const OrbitCameraController& camera_controller, QWidget* parent)
    : QWidget(parent), camera_controller_(camera_controller) {
  setFixedSize(kGizmoSizePx, kGizmoSizePx);
  setCursor(Qt::PointingHandCursor);
  setAccessibleName(tr("Orientation"));
  setToolTip(tr("Click to view from the front, right, back, left, top, underside or input camera"));
}

Gizmo::AxisHandle Gizmo::project_handle(std::optional<StandardView> standard_view,
                                        const Eigen::Vector3d& direction) const {
  const Eigen::Vector3d camera_direction = camera_controller_.view().world_from_camera.linear().transpose() * direction;
  return {.standard_view = standard_view,
          .position = kGizmoCenter + kAxisLengthPx * QPointF(camera_direction.x(), camera_direction.y()),
          .depth = camera_direction.z()};
}

QPointF Gizmo::get_handle_position(StandardView standard_view) const {
  return project_handle(standard_view, camera_controller_.get_eye_direction(standard_view)).position;
}

std::vector<Gizmo::AxisHandle> Gizmo::compute_handles() const {
  std::vector<AxisHandle> handles;
  for (const StandardView standard_view : {StandardView::kFront, StandardView::kRight, StandardView::kBack,
                                           StandardView::kLeft, StandardView::kTop, StandardView::kBottom}) {
    handles.push_back(project_handle(standard_view, camera_controller_.get_eye_direction(standard_view)));
  }
  if (camera_) handles.push_back(project_handle(std::nullopt, -0.7 * camera_->world_from_camera.linear().col(2)));
  std::ranges::sort(handles, std::greater(), &AxisHandle::depth);
  return handles;
}

void Gizmo::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  const QString letters = tr("FRBLTU", "front, right, back, left, top, underside");
  for (const AxisHandle& handle : compute_handles()) {
    const QColor color = handle.standard_view ? get_handle_color(*handle.standard_view) : QColor(110, 115, 125);
    painter.setOpacity(handle.depth > 0.1 ? 0.55 : 1);
    painter.setPen(QPen(color, 1.5));
    painter.setBrush(color);
    painter.drawLine(kGizmoCenter, handle.position);
    painter.drawEllipse(handle.position, kHandleRadiusPx, kHandleRadiusPx);
    const QRectF label_rect(handle.position - QPointF(8, 8), QSizeF(16, 16));
    painter.setPen(Qt::white);
    if (handle.standard_view) {
      painter.drawText(label_rect, Qt::AlignCenter, letters.mid(static_cast<int>(*handle.standard_view), 1));
    } else {
      make_icon("frame", Qt::white).paint(&painter, label_rect.toRect());
    }
  }
}

void Gizmo::mousePressEvent(QMouseEvent* event) {
  std::vector<AxisHandle> hit_handles = compute_handles();
  std::erase_if(hit_handles, [&](const AxisHandle& handle) {
    return QLineF(handle.position, event->position()).length() > kHandleRadiusPx + 2;
  });
  if (hit_handles.empty()) return;
  // If the nearest handle already faces the viewer, the click selects the handle behind it.
  const AxisHandle& handle = hit_handles.back().depth < -0.999 ? hit_handles.front() : hit_handles.back();
  if (handle.standard_view) {
    Q_EMIT standard_view_selected(*handle.standard_view);
  } else {
    Q_EMIT camera_view_selected();
  }
}

}  // namespace whittle::ui
