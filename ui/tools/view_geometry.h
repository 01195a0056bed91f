#pragma once

// Conversions between a view's plane and the world, which the tools share.

#include "ui/view/navigation.h"

namespace whittle::ui {

/// A line of sight, whose parameter is the depth in its view.
using ViewRay = Eigen::ParametrizedLine<double, 3>;

[[nodiscard]] ViewRay cast_view_ray(const View& view, const Eigen::Vector2d& plane_point);
/// Returns the unit direction from the world `point` toward the viewer.
[[nodiscard]] Eigen::Vector3d compute_eye_direction(const View& view, const Eigen::Vector3d& point);

/// Returns the widget displacement per meter along the unit `axis` at `point`. Returns `std::nullopt` if `axis` is so
/// foreshortened that a cursor movement along it would be imprecise.
[[nodiscard]] std::optional<QPointF> project_axis(const Projection& projection, const Eigen::Vector3d& point,
                                                  const Eigen::Vector3d& axis);

/// Returns the strokes of `scribble`, projected along its lines of sight onto the plane through `origin` whose unit
/// `normal` points toward the viewer.
[[nodiscard]] Section project_scribble_to_section(const Scribble& scribble, const Eigen::Vector3d& origin,
                                                  const Eigen::Vector3d& normal);

/// Returns `end`, moved onto the horizontal or vertical line through `start` if that is within a few degrees.
[[nodiscard]] Eigen::Vector2d snap_line_end(const Eigen::Vector2d& start, const Eigen::Vector2d& end);

/// Snaps coordinates along one world axis to the shape's flat faces, its extent, its center and the floor.
class AxisSnapper {
 public:
  AxisSnapper() = default;
  /// A point's coordinate is its dot product with the unit `axis`.
  AxisSnapper(const RenderScene& scene, const Eigen::Vector3d& axis);

  /// Returns the nearest target if that is within a few pixels of `coordinate_m`, and otherwise `coordinate_m`.
  [[nodiscard]] double snap_coordinate(double coordinate_m, double pixels_per_m) const;
  /// The interval that the shape covers. It is empty if the shape is empty.
  [[nodiscard]] const Eigen::AlignedBox1d& extent_m() const { return extent_m_; }

 private:
  std::vector<double> targets_m_;
  Eigen::AlignedBox1d extent_m_;
};

}  // namespace whittle::ui
