#include "ui/view/overlays.h"

#include <QLocale>
#include <QObject>

#include "core/base/random.h"
#include "ui/display_text.h"
#include "ui/theme.h"

namespace whittle::ui {
namespace {

// Returns the largest value of the series 1, 2, 5, 10, 20, ... (at any power of ten) that does not exceed `length`.
double round_down_to_125_series(double length) {
  const double power = std::pow(10, std::floor(std::log10(length)));
  if (length >= 5 * power) return 5 * power;
  return length >= 2 * power ? 2 * power : power;
}

// Formats `length` without a unit unless `scene` is metric.
QString format_scene_length(double length, const RenderScene& scene) {
  return scene.observation().units == Units::kMetres ? format_length(length) : QLocale().toString(length, 'g', 2);
}

void paint_stroke(QPainter& painter, const Stroke& stroke, const QPolygonF& path, double width_px) {
  QColor color = get_theme_color(stroke.mode);
  color.setAlpha(190);
  QPen pen(color, width_px, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin);
  painter.setPen(pen);
  if (stroke.is_lasso) {
    color.setAlpha(100);
    painter.setBrush(color);
    painter.drawPolygon(path, Qt::WindingFill);
  } else if (std::ssize(stroke.pressures) == path.size()) {
    for (qsizetype i = 0; i < path.size(); ++i) {
      pen.setWidthF(width_px * stroke.pressures[i]);
      painter.setPen(pen);
      painter.drawLine(path[std::max<qsizetype>(i - 1, 0)], path[i] + QPointF(0.01, 0));
    }
  } else if (!path.empty()) {
    painter.drawPolyline(QPolygonF(path) << path.back() +
                                                QPointF(0.01, 0));  // The offset makes a single point visible.
  }
}

void paint_scribble(QPainter& painter, const Scribble& scribble, const Eigen::Vector3d& center,
                    const Projection& projection) {
  const double depth = (scribble.view.world_from_camera.inverse() * center).z();
  const double plane_unit_m = scribble.view.intrinsics ? depth / scribble.view.intrinsics->fx : 1;
  for (const Stroke& stroke : scribble.strokes) {
    Points points;
    for (const Eigen::Vector2d& point : stroke.points)
      points.push_back(scribble.view.unproject({point.x(), point.y(), depth}));
    paint_stroke(painter, stroke, projection.project_to_widget(points),
                 stroke.width * plane_unit_m * projection.compute_pixels_per_m(center));
  }
}

// Paints the wireframe of the polyline `outline`, extruded by `extrusion`.
void paint_prism(QPainter& painter, const Points& outline, const Eigen::Vector3d& extrusion, StrokeMode mode,
                 const Projection& projection) {
  constexpr std::size_t kMaxEdgeCount = 8;
  Points far_outline = outline;
  for (Eigen::Vector3d& point : far_outline) point += extrusion;
  painter.setPen(QPen(get_theme_color(mode), 1.6));
  painter.drawPolyline(projection.project_to_widget(outline));
  painter.drawPolyline(projection.project_to_widget(far_outline));
  for (std::size_t i = 0; i < outline.size(); i += std::max<std::size_t>(outline.size() / kMaxEdgeCount, 1))
    painter.drawPolyline(projection.project_to_widget({outline[i], far_outline[i]}));
}

void paint_primitive(QPainter& painter, const Primitive& primitive, const GridTransform& grid,
                     const Projection& projection) {
  const Eigen::Vector3d up = primitive.up.value_or(grid.axes.col(2)).normalized();
  const Eigen::Vector3d right =
      primitive.right.value_or(grid.axes.col(std::abs(up.dot(grid.axes.col(0))) < 0.9 ? 0 : 1));
  const Eigen::Vector3d forward = up.cross(right).normalized();
  const bool is_box = primitive.kind == PrimitiveKind::kBox;
  const int corner_count = is_box ? 4 : 40;
  const Eigen::Vector3d radii_m = primitive.size_m / (is_box ? std::numbers::sqrt2 : 2);
  Points outline;
  for (int i = 0; i <= corner_count; ++i) {
    const double angle = (kPi / 4) + (2 * kPi * i / corner_count);
    outline.emplace_back(primitive.center + radii_m.x() * std::cos(angle) * forward.cross(up) +
                         radii_m.y() * std::sin(angle) * forward - primitive.size_m.z() / 2 * up);
  }
  paint_prism(painter, outline, primitive.size_m.z() * up,
              primitive.is_subtracted ? StrokeMode::kErase : StrokeMode::kAdd, projection);
}

void paint_section(QPainter& painter, const Section& section, const GridTransform& grid, const Projection& projection) {
  const Eigen::Isometry3d& pose = section.view.world_from_camera;
  if (!section.depth_range_m) {
    const Eigen::Vector3d plane_point = pose.inverse() * grid.center;
    paint_scribble(painter, {.view = section.view, .strokes = section.strokes},
                   pose * Eigen::Vector3d(plane_point.x(), plane_point.y(), 0), projection);
    return;
  }
  const Eigen::Vector2d& range_m = *section.depth_range_m;
  for (const Stroke& stroke : section.strokes) {
    Points outline;
    for (const Eigen::Vector2d& point : stroke.points)
      outline.push_back(section.view.unproject({point.x(), point.y(), -range_m[1]}));
    if (stroke.is_lasso && !outline.empty()) outline.push_back(outline.front());
    paint_prism(painter, outline, (range_m[1] - range_m[0]) * pose.linear().col(2), stroke.mode, projection);
  }
}

void paint_surface_brush(QPainter& painter, const SurfaceBrush& brush, const Projection& projection) {
  QPolygonF path = projection.project_to_widget(brush.points);
  if (path.empty()) return;
  QColor color = brush.mode == BrushMode::kRod ? get_theme_color(StrokeMode::kAdd) : kDragColor;
  color.setAlpha(130);
  const double width_px = 2 * brush.radius_m * projection.compute_pixels_per_m(brush.points.front());
  painter.setPen(QPen(color, width_px, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  path << path.back() + QPointF(0.01, 0);  // The offset makes a single point visible.
  painter.drawPolyline(path);
}

// Returns the polyline that marks the position of `tool`, or no points if it has none.
Points get_tool_marker(const ToolEdit& tool) {
  if (const auto* cut = std::get_if<PlaneCut>(&tool)) return {cut->point};
  if (const auto* push_pull = std::get_if<PushPull>(&tool)) return {push_pull->at};
  const auto* symmetrize = std::get_if<Symmetrize>(&tool);
  return symmetrize != nullptr && symmetrize->point ? Points{*symmetrize->point} : Points();
}

}  // namespace

void paint_photo(QPainter& painter, const QImage& photo, const Projection& projection) {
  painter.setRenderHint(QPainter::SmoothPixmapTransform);
  painter.drawImage(projection.widget_from_plane.mapRect(QRectF(photo.rect()).translated(-0.5, -0.5)), photo);
}

void paint_floor_grid(QPainter& painter, const RenderScene& scene, const Projection& projection,
                      const QColor& text_color) {
  const Eigen::Matrix3d& axes = scene.object_frame.axes;
  const double cell_size_m = round_down_to_125_series(scene.snapshot.state.grid.side_m() / 7);
  const int half_cell_count = static_cast<int>(std::ceil(0.5 * scene.snapshot.state.grid.side_m() / cell_size_m));
  Eigen::Vector3d center =
      scene.world_from_display *
      Eigen::Vector3d(0, 0, scene.surface_bounds.isEmpty() ? -0.38 : scene.surface_bounds.min().z());
  if (const std::optional<Plane>& floor = scene.observation().floor) center = floor->projection(center);
  QColor grid_color = text_color;
  grid_color.setAlpha(38);
  painter.setPen(QPen(grid_color, 0));
  for (const int axis : {0, 1}) {
    const Eigen::Vector3d half_extent = axes.col(axis) * cell_size_m * half_cell_count;
    for (int line_index = -half_cell_count; line_index <= half_cell_count; ++line_index) {
      const Eigen::Vector3d line_center = center + axes.col(1 - axis) * cell_size_m * line_index;
      painter.drawPolyline(projection.project_to_widget({line_center - half_extent, line_center + half_extent}));
    }
  }
  const QPointF start(10, projection.widget_size.height() - 6);
  const QPointF end = start + QPointF(cell_size_m * projection.compute_pixels_per_m(center), 0);
  painter.setPen(text_color);
  painter.drawPolyline(QPolygonF{start - QPointF(0, 4), start, end, end - QPointF(0, 4)});
  painter.drawText(end + QPointF(6, 1), format_scene_length(cell_size_m, scene));
}

void paint_plane_outline(QPainter& painter, const Plane& plane, const QColor& color, const RenderScene& scene,
                         const Projection& projection) {
  const GridTransform& grid = scene.snapshot.state.grid;
  const Eigen::Matrix3d& axes = scene.object_frame.axes;
  const Eigen::Vector3d center = plane.projection(grid.center);
  const Eigen::Vector3d reference_axis = axes.col(std::abs(plane.normal().dot(axes.col(2))) < 0.9 ? 2 : 0);
  const Eigen::Vector3d right = 0.45 * grid.side_m() * reference_axis.cross(plane.normal()).normalized();
  const Eigen::Vector3d up = plane.normal().cross(right);
  painter.setPen(QPen(color, 1, Qt::DashLine));
  painter.setBrush(Qt::NoBrush);
  painter.drawPolygon(projection.project_to_widget(
      {center - up - right, center - up + right, center + up + right, center + up - right}));
}

void paint_lengths(QPainter& painter, const std::vector<double>& lengths_m, const QPointF& position,
                   const RenderScene& scene) {
  QStringList texts;
  for (const double length_m : lengths_m)
    texts << (length_m < 0 ? QString("−") : QString()) + format_scene_length(std::abs(length_m), scene);
  if (texts.empty()) return;
  const QString text = texts.join(" × ");
  QRectF label_rect({0, 0}, QSizeF(painter.fontMetrics().size(Qt::TextSingleLine, text)) + QSizeF(8, 2));
  label_rect.moveCenter(position);
  label_rect.moveRight(position.x() - 12);
  if (label_rect.left() < 0) label_rect.moveLeft(position.x() + 12);
  painter.fillRect(label_rect, QColor(0, 0, 0, 170));
  painter.setPen(Qt::white);
  painter.drawText(label_rect, Qt::AlignCenter, text);
}

void paint_edit_operation(QPainter& painter, const EditOperation& operation, const RenderScene& scene,
                          const Projection& projection) {
  if (const auto* scribble = std::get_if<Scribble>(&operation))
    paint_scribble(painter, *scribble, scene.snapshot.state.grid.center, projection);
  const auto* tool = std::get_if<ToolEdit>(&operation);
  const GridTransform& grid = scene.snapshot.state.grid;
  if (const auto* section = std::get_if<Section>(tool)) paint_section(painter, *section, grid, projection);
  if (const auto* primitive = std::get_if<Primitive>(tool)) paint_primitive(painter, *primitive, grid, projection);
  if (const auto* brush = std::get_if<SurfaceBrush>(tool)) paint_surface_brush(painter, *brush, projection);
  Points endpoints = tool != nullptr ? get_tool_marker(*tool) : Points();
  if (const auto* drag = std::get_if<Drag>(&operation)) endpoints = {drag->from, drag->to};
  if (const auto* removal = std::get_if<DropPiece>(&operation)) endpoints = {removal->at};
  const QPolygonF line = projection.project_to_widget(endpoints);
  if (line.empty()) return;
  painter.setPen(QPen(kDragColor, 1.5, Qt::DotLine));
  painter.drawPolyline(line);
  painter.setPen(QPen(Qt::black, 1.5));
  painter.setBrush(kDragColor);
  painter.drawEllipse(line.back(), 5, 5);
}

void paint_legend(QPainter& painter, ColorMode color_mode, const RenderScene& scene, const QSizeF& widget_size,
                  const QColor& text_color) {
  if (color_mode == ColorMode::kUniform) return;
  const QRectF bar_rect(widget_size.width() - 200, widget_size.height() - 18, 190, 8);
  QLinearGradient gradient(bar_rect.topLeft(), bar_rect.topRight());
  for (int i = 0; i < 3; ++i) gradient.setColorAt(i / 2.0, get_color_ramp(color_mode)[i]);
  painter.fillRect(bar_rect, gradient);
  const bool is_heat_map = color_mode == ColorMode::kDistance;
  const QRectF label_rect(bar_rect.left(), bar_rect.top() - 24, bar_rect.width(), 22);
  painter.setPen(text_color);
  painter.drawText(label_rect, Qt::AlignLeft | Qt::AlignBottom,
                   is_heat_map ? QObject::tr("Distance 0") : QObject::tr("Observed"));
  painter.drawText(label_rect, Qt::AlignRight | Qt::AlignBottom,
                   is_heat_map
                       ? QObject::tr("%1 or more")
                             .arg(format_scene_length(kHeatMapRangeVoxels * scene.observation().grid.voxel_m, scene))
                       : QObject::tr("Predicted"));
}

}  // namespace whittle::ui
