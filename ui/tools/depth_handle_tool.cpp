#include "ui/tools/depth_handle_tool.h"

#include "ui/theme.h"
#include "ui/view/overlays.h"

namespace whittle::ui {
namespace {

constexpr double kDepthHandleRadiusPx = 6;
constexpr double kDepthHandlePickRadiusPx = 10;
constexpr double kDepthSliderMarginPx = 22;
constexpr double kDepthSliderHeightFraction = 0.6;
constexpr double kDepthSliderSpanInGridSides = 1.1;

// The widget line on which the handles move.
struct HandleTrack {
  QPointF origin;
  QPointF step_px;               // Per meter toward the viewer of the edit.
  std::optional<QLineF> slider;  // From far to near. Set if the track is not the projected axis.

  [[nodiscard]] QPointF get_position(double offset_m) const { return origin + offset_m * step_px; }
};

HandleTrack make_handle_track(const DepthAdjustment& adjustment, const GridTransform& grid,
                              const Projection& projection) {
  if (const std::optional<QPointF> step_px = project_axis(projection, adjustment.origin, adjustment.axis))
    return {.origin = projection.project_to_widget({adjustment.origin}).front(), .step_px = *step_px, .slider = {}};
  const QSizeF& size = projection.widget_size;
  const QPointF center(size.width() - kDepthSliderMarginPx, 0.55 * size.height());
  const QPointF half_length(0, kDepthSliderHeightFraction * size.height() / 2);
  const double sign =
      std::copysign(1.0, adjustment.axis.dot(compute_eye_direction(projection.view, adjustment.origin)));
  const QPointF step_px = 2 * sign * half_length / (kDepthSliderSpanInGridSides * grid.side_m());
  return {.origin = center - adjustment.axis.dot(grid.center - adjustment.origin) * step_px,
          .step_px = step_px,
          .slider = QLineF(center - half_length, center + half_length)};
}

void paint_depth_slider(QPainter& painter, const QLineF& slider, const QColor& text_color) {
  painter.setPen(QPen(QColor(128, 128, 128, 160), 4, Qt::SolidLine, Qt::RoundCap));
  painter.drawLine(slider);
  painter.setPen(text_color);
  const QRectF label_rect(-kDepthSliderMarginPx, -10, 2 * kDepthSliderMarginPx, 20);
  painter.drawText(label_rect.translated(slider.p1() - QPointF(0, 14)), Qt::AlignCenter, QObject::tr("Far"));
  painter.drawText(label_rect.translated(slider.p2() + QPointF(0, 14)), Qt::AlignCenter, QObject::tr("Near"));
}

}  // namespace

std::vector<std::pair<DepthHandle, QPointF>> DepthHandleTool::compute_handle_positions(
    const RenderScene& scene, const Projection& projection) const {
  const std::optional<DepthAdjustment>& adjustment = adjuster_.adjustment();
  if (!adjustment) return {};
  const HandleTrack track = make_handle_track(*adjustment, scene.snapshot.state.grid, projection);
  std::vector<std::pair<DepthHandle, QPointF>> positions;
  for (const DepthHandle handle : {DepthHandle::kFarEnd, DepthHandle::kNearEnd, DepthHandle::kBothEnds}) {
    if (adjustment->has_fixed_thickness == (handle == DepthHandle::kBothEnds))
      positions.emplace_back(handle, track.get_position(adjuster_.get_handle_offset_m(handle)));
  }
  return positions;
}

std::optional<DepthHandle> DepthHandleTool::pick_handle(const PointerEvent& event) const {
  const std::optional<DepthAdjustment>& adjustment = adjuster_.adjustment();
  if (!adjustment) return std::nullopt;
  // A press on the slider that misses the handles takes the nearest, and does not draw.
  const std::optional<QLineF> slider =
      make_handle_track(*adjustment, event.scene->snapshot.state.grid, event.projection).slider;
  const QPointF margin_px(kDepthHandlePickRadiusPx, kDepthHandlePickRadiusPx);
  const bool is_on_slider =
      slider && QRectF(slider->p1() - margin_px, slider->p2() + margin_px).contains(event.position);
  std::optional<DepthHandle> nearest_handle;
  double min_distance_px = is_on_slider ? std::numeric_limits<double>::max() : kDepthHandlePickRadiusPx;
  for (const auto& [handle, position] : compute_handle_positions(*event.scene, event.projection)) {
    const double distance_px = QLineF(position, event.position).length();
    if (distance_px >= min_distance_px) continue;
    min_distance_px = distance_px;
    nearest_handle = handle;
  }
  return nearest_handle;
}

bool DepthHandleTool::handle_press(const PointerEvent& event) {
  const std::optional<DepthHandle> handle = pick_handle(event);
  if (!handle) return false;
  adjuster_.commit();
  const DepthAdjustment& adjustment = adjuster_.adjustment().value();
  drag_ = {.handle = *handle,
           .press_position = event.position,
           .step_px = make_handle_track(adjustment, event.scene->snapshot.state.grid, event.projection).step_px,
           .initial_offset_m = adjuster_.get_handle_offset_m(*handle),
           .snapper = *handle == DepthHandle::kBothEnds ? AxisSnapper() : AxisSnapper(*event.scene, adjustment.axis)};
  return true;
}

void DepthHandleTool::handle_move(const QPointF& position, Qt::KeyboardModifiers modifiers) {
  const std::optional<DepthAdjustment>& adjustment = adjuster_.adjustment();
  if (!drag_ || !adjustment) return;
  // Ignores the cursor jitter of a click.
  drag_->has_moved = drag_->has_moved || (position - drag_->press_position).manhattanLength() >= 3;
  if (!drag_->has_moved) return;
  const double squared_step_px = QPointF::dotProduct(drag_->step_px, drag_->step_px);
  double offset_m = drag_->initial_offset_m +
                    (QPointF::dotProduct(position - drag_->press_position, drag_->step_px) / squared_step_px);
  if (!modifiers.testFlag(Qt::ControlModifier)) {
    const double origin_m = adjustment->axis.dot(adjustment->origin);
    offset_m = drag_->snapper.snap_coordinate(origin_m + offset_m, std::sqrt(squared_step_px)) - origin_m;
  }
  adjuster_.move_handle(drag_->handle, offset_m);
}

void DepthHandleTool::handle_release() {
  if (std::exchange(drag_, std::nullopt)) adjuster_.commit();
}

bool DepthHandleTool::handle_wheel(const PointerEvent& event, double step_count) {
  const std::optional<DepthAdjustment>& adjustment = adjuster_.adjustment();
  if (!adjustment) return false;
  // The handle moves away from the cursor, and stays selected until the cursor moves.
  if (wheel_position_ != event.position) wheel_handle_.reset();
  if (!wheel_handle_) wheel_handle_ = pick_handle(event);
  wheel_position_ = event.position;
  if (!wheel_handle_ && !event.modifiers.testFlag(Qt::ControlModifier)) return false;
  adjuster_.step_handle(
      adjustment->has_fixed_thickness ? DepthHandle::kBothEnds : wheel_handle_.value_or(DepthHandle::kFarEnd),
      step_count);
  return true;
}

void DepthHandleTool::cancel() {
  if (std::exchange(drag_, std::nullopt)) adjuster_.revert();
}

void DepthHandleTool::paint_handles(QPainter& painter, const RenderScene& scene, const Projection& projection,
                                    const QColor& text_color) const {
  const std::optional<DepthAdjustment>& adjustment = adjuster_.adjustment();
  if (!adjustment) return;
  const GridTransform& grid = scene.snapshot.state.grid;
  const HandleTrack track = make_handle_track(*adjustment, grid, projection);
  const Eigen::Vector2d& range_m = adjustment->range_m;
  if (adjuster_.is_modified()) paint_edit_operation(painter, adjustment->make_edit(range_m), scene, projection);
  if (track.slider) {
    paint_depth_slider(painter, *track.slider, text_color);
  } else {
    const double margin_m = 0.08 * grid.side_m();
    painter.setPen(QPen(kSelectionColor, 1, Qt::DashLine));
    painter.drawLine(track.get_position(range_m[0] - margin_m), track.get_position(range_m[1] + margin_m));
  }
  painter.setPen(QPen(kSelectionColor, 2));
  painter.drawLine(track.get_position(range_m[0]), track.get_position(range_m[1]));
  painter.setPen(QPen(Qt::black, 1.5));
  painter.setBrush(kSelectionColor);
  for (const auto& [handle, position] : compute_handle_positions(scene, projection))
    painter.drawEllipse(position, kDepthHandleRadiusPx, kDepthHandleRadiusPx);
  if (adjustment->has_fixed_thickness || (!track.slider && !drag_)) return;
  paint_lengths(painter, {range_m[1] - range_m[0]}, track.get_position(range_m.mean()), scene);
}

}  // namespace whittle::ui
