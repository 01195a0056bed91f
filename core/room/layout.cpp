#include "core/room/layout.h"

#include <format>

#include "core/base/errors.h"
#include "core/base/random.h"
#include "core/observation/grid_fitting.h"
#include "core/room/surface_graph.h"
#include "core/room/walls.h"

namespace whittle {
namespace {

constexpr double kRoomExtentM = 4;
constexpr double kPlaneToleranceM = 0.025;
constexpr double kMinCeilingHeightM = 2;
constexpr double kWallSearchMarginM = 0.4;  // A wall may extend this far beyond its detected, unoccluded part.

// Downsamples `cloud` to a uniform density, so that near surfaces do not outweigh distant ones in RANSAC.
PointCloud downsample_for_layout(const PointCloud& cloud, double spacing_m) {
  constexpr int kMaxLayoutSampleCount = 300'000;
  return voxel_downsample({.points = subsample_points(cloud.points, kMaxLayoutSampleCount),
                           .normals = subsample_points(cloud.normals, kMaxLayoutSampleCount)},
                          spacing_m);
}

Points filter_oriented_points(const PointCloud& cloud, const auto& predicate) {
  Points points;
  for (std::size_t i = 0; i < cloud.points.size(); ++i) {
    if (predicate(cloud.points[i], cloud.normals.empty() ? std::nullopt : std::optional(cloud.normals[i])))
      points.push_back(cloud.points[i]);
  }
  return points;
}

double compute_projected_quantile(const Points& points, const Eigen::Vector3d& direction, double fraction) {
  std::vector<double> projections(points.size());
  std::ranges::transform(points, projections.begin(),
                         [&](const Eigen::Vector3d& point) { return direction.dot(point); });
  return compute_quantile(std::move(projections), fraction);
}

// Returns the largest plane that satisfies `ransac_options` and has less than 5% of `sample` behind it.
std::optional<PlaneFit> find_outermost_plane(const PointCloud& sample, const RansacPlaneOptions& ransac_options) {
  const double max_projection = compute_projected_quantile(sample.points, ransac_options.reference_normal, 0.6);
  Points candidates = filter_oriented_points(sample, [&](const Eigen::Vector3d& point, const auto& normal) {
    return normal ? std::abs(normal->dot(ransac_options.reference_normal)) > 0.6
                  : ransac_options.reference_normal.dot(point) <= max_projection + ransac_options.tolerance;
  });
  for (int attempt = 0; attempt < 6; ++attempt) {
    std::optional<PlaneFit> fit = find_plane(candidates, ransac_options);
    if (!fit || fit->inlier_fraction * static_cast<double>(candidates.size()) <
                    0.01 * static_cast<double>(sample.points.size()))
      break;
    const auto is_behind = [&](const auto& point) {
      return fit->plane.signedDistance(point) < -5 * ransac_options.tolerance;
    };
    if (compute_fraction_if(sample.points, is_behind) < 0.05) return fit;
    remove_plane_inliers(candidates, fit->plane, 2 * ransac_options.tolerance);
  }
  return std::nullopt;
}

// Walls and ceilings are also outermost planes, so the floor is identified as the one that supports the most points.
Eigen::Vector3d estimate_up_from_floor(const PointCloud& sample, double scale) {
  const Eigen::Vector3d initial_up = estimate_up_direction({.points = sample.points});
  const Eigen::Matrix3d axes = fit_grid(sample.points, initial_up).axes;
  Points aligned_points = sample.points;
  for (Eigen::Vector3d& point : aligned_points) point = axes.transpose() * point;
  const Eigen::AlignedBox3d scene_bounds = compute_robust_bounds(aligned_points, 0.02);
  const auto compute_supported_fraction = [&](const Eigen::Vector3d& up) {
    const auto floor = find_outermost_plane(
        sample,
        {.tolerance = kPlaneToleranceM * scale, .reference_normal = up, .min_normal_cosine = std::cos(15 * kDegree)});
    if (!floor) return 0.0;
    const Eigen::Array3d max_offset =
        (0.45 + (10 * (axes.transpose() * up).array().abs())) * scene_bounds.sizes().array();
    return compute_fraction_if(sample.points, [&](const Eigen::Vector3d& point) {
      const double height = floor->plane.signedDistance(point) / scale;
      return height > 0.1 && height < 1 &&
             (((axes.transpose() * point) - scene_bounds.center()).array().abs() < max_offset).all();
    });
  };
  Eigen::Vector3d best_up = initial_up;
  double best_score = 2 * compute_supported_fraction(initial_up);
  for (int direction_index = 0; direction_index < 6; ++direction_index) {
    const Eigen::Vector3d up = axes.col(direction_index / 2) * (direction_index % 2 == 0 ? 1 : -1);
    if (const double score = compute_supported_fraction(up) * (up.tail<2>().maxCoeff() > 0.97 ? 2 : 1);
        score > best_score) {
      best_score = score;
      best_up = up;
    }
  }
  return best_up;
}

bool is_wardrobe_top(const PointCloud& sample, double spacing_m, const Plane& plane,
                     const Eigen::Vector3d& floor_point) {
  const auto inlier_count = std::ranges::count_if(
      sample.points, [&](const auto& point) { return plane.absDistance(point) < kPlaneToleranceM; });
  return plane.signedDistance(floor_point) < kMaxWardrobeHeightM &&
         static_cast<double>(inlier_count) * spacing_m * spacing_m < 1.5;
}

LayoutLabel to_wall_label(std::size_t wall_index) {
  return static_cast<LayoutLabel>(static_cast<int>(LayoutLabel::kFirstWall) + wall_index);
}

}  // namespace

RoomLayout estimate_room_layout(const PointCloud& cloud, const RoomLayoutHints& hints) {
  RoomLayout layout;
  const Eigen::AlignedBox3d box = compute_robust_bounds(subsample_points(cloud.points, 20'000), 0.01);
  layout.extent_m = box.sizes().maxCoeff();
  if (!(layout.extent_m > 1e-9)) {
    throw InputError(
        std::format("the scan's points all coincide: their extent must exceed 1e-9 m, got {} m", layout.extent_m));
  }
  layout.scale = std::clamp(layout.extent_m / kRoomExtentM, 0.2, 1.0);
  const double spacing_m = 0.03 * layout.scale;
  const PointCloud sample = downsample_for_layout(cloud, spacing_m);

  const bool uses_camera_up = !hints.up && hints.camera_up;
  Eigen::Vector3d up = uses_camera_up ? *hints.camera_up : hints.up.value_or(Eigen::Vector3d::Zero());
  if (up.isZero()) up = estimate_up_from_floor(sample, layout.scale);
  RansacPlaneOptions ransac_options{.tolerance = kPlaneToleranceM * layout.scale,
                                    .reference_normal = up,
                                    .min_normal_cosine = std::cos((uses_camera_up ? 48 : 15) * kDegree)};
  const PointCloud floor_candidates =
      hints.floor_points.points.empty() ? sample : downsample_for_layout(hints.floor_points, spacing_m);
  Eigen::Vector3d origin = box.center();
  if (const std::optional<PlaneFit> floor = find_outermost_plane(floor_candidates, ransac_options)) {
    layout.floor = floor->plane;
    layout.floor_tolerance_m = std::max(3 * floor->rms_distance, 0.01 * layout.scale);
    up = floor->plane.normal();
    origin = floor->plane.projection(origin);
  } else {
    if (uses_camera_up) up = snap_to_dominant_axis(sample.points, up);
    origin += (compute_projected_quantile(sample.points, up, 0.01) - up.dot(origin)) * up;
  }
  layout.world_from_room.linear() = fit_grid(sample.points, up).axes;
  layout.world_from_room.translation() = origin;

  ransac_options = {
      .tolerance = ransac_options.tolerance, .reference_normal = -up, .min_normal_cosine = std::cos(10 * kDegree)};
  if (const auto ceiling = find_outermost_plane(sample, ransac_options);
      ceiling && ceiling->plane.signedDistance(origin) > kMinCeilingHeightM &&
      !is_wardrobe_top(sample, spacing_m, ceiling->plane, origin))
    layout.ceiling = Plane(ceiling->plane.normal(), ceiling->plane.offset() - (4 * kPlaneToleranceM));
  layout.walls = detect_walls(sample, downsample_for_layout(hints.wall_points, spacing_m), layout);
  return layout;
}

LayoutLabel find_nearest_wall_label(const RoomLayout& layout, const Eigen::Vector3d& point) {
  const auto compute_wall_distance = [&](const Wall& wall) { return wall.plane.absDistance(point); };
  const auto nearest = std::ranges::min_element(layout.walls, {}, compute_wall_distance);
  if (nearest == layout.walls.end() || compute_wall_distance(*nearest) > kWallSearchMarginM)
    return LayoutLabel::kOtherWall;
  return to_wall_label(nearest - layout.walls.begin());
}

std::vector<Plane> find_adjacent_walls(const RoomLayout& layout, const Points& points) {
  const double size_m = compute_bounds(points).diagonal().norm();
  std::vector<Plane> planes;
  for (const Wall& wall : layout.walls) {
    const auto compute_fraction_within = [&](double distance_m) {
      return compute_fraction_if(points,
                                 [&](const auto& point) { return wall.plane.signedDistance(point) < distance_m; });
    };
    // A door or a painting lies within its wall, so the wall's constraint would erase it.
    const bool is_in_front =
        compute_fraction_within(-wall.tolerance_m) < 0.01 && compute_fraction_within(wall.tolerance_m) < 0.3;
    if (is_in_front && compute_fraction_within(size_m) > 0 &&
        projects_onto_wall(wall, compute_bounds(points).center(), kWallSearchMarginM))
      planes.push_back(wall.plane);
  }
  return planes;
}

}  // namespace whittle
