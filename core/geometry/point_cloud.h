#pragma once

// The RANSAC plane fit is implemented here because it needs a normal constraint and a fixed seed, for which Open3D's
// `SegmentPlane` has no parameters.

#include <optional>

#include "core/geometry/image.h"
#include "core/geometry/mesh.h"

namespace whittle {

using Plane = Eigen::Hyperplane<double, 3>;

/// Points with optional outward unit normals and colors.
struct PointCloud {
  Points points;
  Points normals = {};           ///< Empty, or one per point.
  std::vector<Rgb> colors = {};  ///< Empty, or one per point.
};

/// Appends `source` to `cloud`. Normals and colors are retained only if both clouds have them.
void append_cloud(PointCloud& cloud, const PointCloud& source);

[[nodiscard]] PointCloud filter_finite_points(PointCloud cloud);

/// Returns the mean of the points in each cell of size `spacing`, in order of first occurrence.
[[nodiscard]] PointCloud voxel_downsample(const PointCloud& cloud, double spacing);

/// Returns the index of each point's cell in the result of `voxel_downsample` with the same `spacing`.
[[nodiscard]] std::vector<int> compute_cell_indices(const Points& points, double spacing);

/// Returns at most `max_point_count` of `points`, selected with a constant stride.
[[nodiscard]] Points subsample_points(const Points& points, int max_point_count);

/// Returns the upper median of `values`, which must not be empty.
[[nodiscard]] float compute_median(std::vector<float> values);

/// Returns the box between `quantile` and `1 - quantile` on each axis. `points` must not be empty.
[[nodiscard]] Eigen::AlignedBox3d compute_robust_bounds(const Points& points, double quantile);

/// Returns clusters of point indices, connected through adjacent cells of size `cell_size`, by decreasing size.
[[nodiscard]] std::vector<std::vector<int>> find_clusters(const Points& points, double cell_size);

/// Returns the index of the point nearest to `query`. `points` must not be empty.
[[nodiscard]] int find_nearest_point_index(const Points& points, const Eigen::Vector3d& query);

/// Returns the elements of `values` at `indices`, or an empty vector if `values` is empty.
template <typename Value>
[[nodiscard]] std::vector<Value> gather_by_index(const std::vector<Value>& values, const std::vector<int>& indices) {
  std::vector<Value> result(values.empty() ? 0 : indices.size());
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = values[indices[i]];
  return result;
}
[[nodiscard]] PointCloud gather_by_index(const PointCloud& cloud, const std::vector<int>& indices);

/// Returns the fraction of `points` that satisfy `predicate`, or zero if `points` is empty.
[[nodiscard]] double compute_fraction_if(const Points& points, const auto& predicate) {
  return static_cast<double>(std::ranges::count_if(points, predicate)) /
         std::max(static_cast<double>(points.size()), 1.0);
}

/// Removes the `points` that are within `tolerance` of `plane`.
void remove_plane_inliers(Points& points, const Plane& plane, double tolerance);

struct RansacPlaneOptions {
  double tolerance = 0.01;
  Eigen::Vector3d reference_normal = Eigen::Vector3d::UnitZ();  ///< The plane normal is oriented toward this vector.
  double min_normal_cosine = -1;                                ///< Between the plane normal and `reference_normal`.
};

struct PlaneFit {
  Plane plane;
  double inlier_fraction = 0;
  double rms_distance = 0;  ///< From the inliers to `plane`.
};

/// Returns the plane with the most inliers, found by RANSAC with a fixed seed.
[[nodiscard]] std::optional<PlaneFit> find_plane(const Points& points, const RansacPlaneOptions& options);

}  // namespace whittle
