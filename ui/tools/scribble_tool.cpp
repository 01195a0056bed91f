#include "ui/tools/scribble_tool.h"

#include "ui/tools/view_geometry.h"

namespace whittle::ui {
namespace {

constexpr double kLassoWidthPx = 1.5;
constexpr double kMinPressureWidthFraction = 0.2;  // The fraction of the brush width at zero pressure.

}  // namespace

void ScribbleTool::handle_press(const Projection& projection, const QPointF& position, StrokeMode mode,
                                const BrushOptions& brush, std::optional<double> pressure) {
  projection_ = projection;
  has_pressure_ = pressure && !brush.is_lasso;
  const double width = (brush.is_lasso ? kLassoWidthPx : brush.width_px) / projection.widget_from_plane.m11();
  scribble_ = Scribble{.view = projection.view,
                       .strokes = {{.mode = mode, .width = width, .points = {}, .is_lasso = brush.is_lasso}},
                       .waits = brush.should_queue_strokes};
  handle_move(position, false, pressure.value_or(1));
}

void ScribbleTool::handle_move(const QPointF& position, bool is_straight, double pressure) {
  if (!scribble_) return;
  Stroke& stroke = scribble_->strokes.back();
  const Eigen::Vector2d point = projection_.map_to_view_plane(position);
  if (is_straight) {
    stroke.points.resize(freehand_point_count_);
    const Eigen::Vector2d start = stroke.points.back();
    if (stroke.is_lasso && freehand_point_count_ == 1) {
      stroke.points = {start, {point.x(), start.y()}, point, {start.x(), point.y()}};
    } else {
      stroke.points.push_back(snap_line_end(start, point));
    }
  } else {
    // Releasing Shift before the button leaves the line as it is.
    if (!stroke.points.empty() && position == last_position_) return;
    stroke.points.push_back(point);
    freehand_point_count_ = stroke.points.size();
  }
  last_position_ = position;
  if (!has_pressure_) return;
  const double width_fraction = std::lerp(kMinPressureWidthFraction, 1.0, std::clamp(pressure, 0.0, 1.0));
  stroke.pressures.resize(stroke.points.size());
  stroke.pressures.back() = width_fraction;
  // The pressure at the first contact is near zero, and would taper the whole line.
  if (is_straight) stroke.pressures[freehand_point_count_ - 1] = width_fraction;
}

std::optional<Scribble> ScribbleTool::handle_release() { return std::exchange(scribble_, std::nullopt); }

}  // namespace whittle::ui
