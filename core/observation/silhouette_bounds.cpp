#include "core/observation/silhouette_bounds.h"

#include "core/base/random.h"

namespace whittle {
namespace {

constexpr int kBoxSampleCount = 3000;
constexpr int kMaxCandidateBoxCount = 24;
constexpr int kMaxBoundaryRayCount = 150;
constexpr double kBoxToleranceFraction = 0.006;  // Relative to the diagonal.

// Returns the rays through both ends of each silhouette row, in the axes of `grid`.
Points compute_boundary_rays(const DepthFrame& frame, const GridTransform& grid) {
  const Eigen::Matrix3d grid_from_camera = grid.axes.transpose() * frame.world_from_camera.linear();
  std::array<Points, 2> rays_by_side;
  for (int y = 0; y < frame.labels.height; ++y) {
    Eigen::AlignedBox<int, 1> column_range;
    for (int x = 0; x < frame.labels.width; ++x) {
      if (frame.labels(x, y) == PixelLabel::kObject) column_range.extend(Eigen::Vector<int, 1>(x));
    }
    if (column_range.isEmpty()) continue;
    rays_by_side[0].emplace_back(grid_from_camera * frame.intrinsics.unproject(column_range.min()[0], y, 1));
    rays_by_side[1].emplace_back(grid_from_camera * frame.intrinsics.unproject(column_range.max()[0], y, 1));
  }
  Points rays;
  for (const Points& side_rays : rays_by_side) {
    std::ranges::copy(subsample_points(side_rays, kMaxBoundaryRayCount / 2), std::back_inserter(rays));
    if (!side_rays.empty()) rays.push_back(side_rays.back());
  }
  return rays;
}

// Returns the parameter length of `ray` inside the box. A negative value approximates the distance by which it misses.
double compute_ray_interval_length(const Eigen::Array3d& ray_origin, const Eigen::Array3d& ray,
                                   const Eigen::Array3d& half_extents) {
  const Eigen::Array3d min_plane_depths = (-half_extents - ray_origin) / ray;
  const Eigen::Array3d max_plane_depths = (half_extents - ray_origin) / ray;
  return min_plane_depths.max(max_plane_depths).minCoeff() - min_plane_depths.min(max_plane_depths).maxCoeff();
}

}  // namespace

Points sample_candidate_boxes(const Observation& observation) {
  const GridTransform& grid = observation.grid;
  const DepthFrame& frame = observation.frame.value();
  const double diagonal_m = grid.side_m() / kSilhouetteGridPaddingFactor;
  const Eigen::Vector3d ray_origin = grid.axes.transpose() * (frame.world_from_camera.translation() - grid.center);
  const Points rays = compute_boundary_rays(frame, grid);
  Random random(0);
  Points boxes;
  double min_miss_fraction = 1;
  for (int sample_index = 0; sample_index < kBoxSampleCount; ++sample_index) {
    const Eigen::Vector3d half_extents = random.sample_normal_vector().normalized().cwiseAbs() * diagonal_m / 2;
    const double miss_fraction = compute_fraction_if(rays, [&](const auto& ray) {
      return compute_ray_interval_length(ray_origin, ray, half_extents.array() + (kBoxToleranceFraction * diagonal_m)) <
             0;
    });
    if (miss_fraction < min_miss_fraction) boxes.clear();
    min_miss_fraction = std::min(min_miss_fraction, miss_fraction);
    if (miss_fraction == min_miss_fraction && boxes.size() < kMaxCandidateBoxCount) boxes.push_back(half_extents);
  }
  return boxes;
}

}  // namespace whittle
