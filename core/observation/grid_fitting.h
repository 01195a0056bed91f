#pragma once

#include "core/geometry/grid.h"
#include "core/geometry/point_cloud.h"

namespace whittle {

/// The side length of a fitted grid, as a multiple of the longest side of the points' bounding box.
inline constexpr double kGridPaddingFactor = 1.3;

// Every function below requires at least one point.

/// Returns a grid that encloses `points`, with z along `up` and a yaw that aligns their planes and edges with its axes.
[[nodiscard]] GridTransform fit_grid(const Points& points, const Eigen::Vector3d& up);

/// Returns a grid that encloses `points` and has the orientation `axes`.
[[nodiscard]] GridTransform fit_grid_with_axes(const Points& points, const Eigen::Matrix3d& axes);

/// Returns the dominant axis of `points` that is nearest to `approximate_up`.
[[nodiscard]] Eigen::Vector3d snap_to_dominant_axis(const Points& points, const Eigen::Vector3d& approximate_up);

/// Returns the dominant axis of `cloud` that is most likely up: the direction from which it was scanned if it has
/// normals, and otherwise the file's z axis, its y axis, or a camera's up direction.
[[nodiscard]] Eigen::Vector3d estimate_up_direction(const PointCloud& cloud);

}  // namespace whittle
