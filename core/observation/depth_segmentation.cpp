#include "core/observation/depth_segmentation.h"

#include "core/base/random.h"
#include "core/observation/grid_fitting.h"

namespace whittle {
namespace {

constexpr std::size_t kMinDetachedPartPointCount = 12;

int compute_pixel_stride(const DepthFrame& frame, int column_count) {
  return std::max(1, frame.depth_m.width / column_count);
}

// A subsample of the labeled object's points, with their robust center and its distance from the camera.
struct ObjectSample {
  Points points;
  Eigen::Vector3d center;
  double range_m;
};

std::optional<ObjectSample> sample_object(const DepthFrame& frame) {
  Points points = unproject_labeled_pixels(frame, PixelLabel::kObject, compute_pixel_stride(frame, 320));
  if (points.empty()) return std::nullopt;
  const Eigen::Vector3d center = compute_robust_bounds(points, 0.4).center();
  return ObjectSample{std::move(points), center, (center - frame.world_from_camera.translation()).norm()};
}

// Returns only background points near `object`, because the distant floor is noisier and less relevant.
Points sample_nearby_background(const DepthFrame& frame, const ObjectSample& object) {
  Points points = unproject_labeled_pixels(frame, PixelLabel::kBackground, compute_pixel_stride(frame, 128));
  std::erase_if(points, [&](const Eigen::Vector3d& point) { return (point - object.center).norm() > object.range_m; });
  return points;
}

bool is_isolated(const DepthFrame& frame, int x, int y) {
  const float depth = frame.depth_m(x, y);
  const float tolerance = depth * std::max(0.012F, static_cast<float>(4 / frame.intrinsics.fx));
  int similar_count = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      similar_count += std::abs(frame.depth_m.get_pixel_or(x + dx, y + dy, 0) - depth) < tolerance ? 1 : 0;
    }
  }
  return similar_count < 3;
}

// Returns the planes behind `object` that extend well outside the selection box.
std::vector<Plane> find_walls(const DepthFrame& frame, const ObjectSample& object, Points background_points,
                              double tolerance) {
  std::vector<Plane> walls;
  const auto initial_point_count = static_cast<double>(background_points.size());
  const Eigen::Vector3d camera_direction = (frame.world_from_camera.translation() - object.center).normalized();
  for (int iteration = 0; iteration < 3; ++iteration) {
    std::optional<PlaneFit> fit =
        find_plane(background_points, {.tolerance = tolerance, .reference_normal = camera_direction});
    if (!fit || fit->inlier_fraction * static_cast<double>(background_points.size()) < 0.1 * initial_point_count) break;
    remove_plane_inliers(background_points, fit->plane, 2 * tolerance);
    if (fit->plane.signedDistance(frame.world_from_camera.translation()) < 0) fit->plane.coeffs() *= -1;
    const auto is_in_front = [&](const Eigen::Vector3d& point) {
      return fit->plane.signedDistance(point) > 2 * tolerance;
    };
    const auto is_behind = [&](const Eigen::Vector3d& point) {
      return fit->plane.signedDistance(point) < -2 * tolerance;
    };
    if (compute_fraction_if(object.points, is_in_front) > 0.25 && compute_fraction_if(object.points, is_behind) < 0.05)
      walls.push_back(fit->plane);
  }
  return walls;
}

// The pixels of a frame that are not on the floor or a wall.
struct ForegroundPixels {
  Points points;
  std::vector<Eigen::Vector2i> pixels;
  Eigen::AlignedBox2d selection_box;
};

ForegroundPixels find_foreground_pixels(const DepthFrame& frame, const std::vector<Plane>& support_planes,
                                        double tolerance) {
  ForegroundPixels foreground;
  for (int y = 0; y < frame.depth_m.height; ++y) {
    for (int x = 0; x < frame.depth_m.width; ++x) {
      if (frame.labels(x, y) != PixelLabel::kBackground) foreground.selection_box.extend(Eigen::Vector2d(x, y));
      if (frame.depth_m(x, y) <= 0 || frame.labels(x, y) == PixelLabel::kUncertain) continue;
      const Eigen::Vector3d point = frame.unproject_pixel(x, y);
      const auto is_on_or_behind = [&](const Plane& plane) { return plane.signedDistance(point) < tolerance; };
      if (std::ranges::any_of(support_planes, is_on_or_behind)) continue;
      foreground.points.push_back(point);
      foreground.pixels.emplace_back(x, y);
    }
  }
  return foreground;
}

// The part of a cluster of foreground pixels that lies in the selection box.
struct ClusterCandidate {
  std::vector<int> point_indices;
  double containment = 0;  // Fraction of the cluster that lies in the box.
  double score = 0;        // High if the cluster covers the box center and is contained in the box.
};

ClusterCandidate score_cluster(const std::vector<int>& cluster, const ForegroundPixels& foreground) {
  ClusterCandidate candidate;
  for (const int index : cluster) {
    const Eigen::Vector2d pixel = foreground.pixels[index].cast<double>();
    if (!foreground.selection_box.contains(pixel)) continue;
    candidate.point_indices.push_back(index);
    const Eigen::Array2d center_offset =
        (pixel - foreground.selection_box.center()).array() / (foreground.selection_box.sizes().array() + 1);
    candidate.score += std::exp(-8 * center_offset.square().sum());
  }
  candidate.containment = static_cast<double>(candidate.point_indices.size()) / static_cast<double>(cluster.size());
  candidate.score *= 0.15 + candidate.containment;
  return candidate;
}

void segment_object_in_box(DepthFrame& frame, const std::optional<PlaneFit>& floor) {
  const std::optional<ObjectSample> object = sample_object(frame);
  if (!object) return;
  const double tolerance = 0.008 * object->range_m;
  Points background_points = sample_nearby_background(frame, *object);
  if (floor) remove_plane_inliers(background_points, floor->plane, 2 * tolerance);
  std::vector<Plane> support_planes = find_walls(frame, *object, std::move(background_points), tolerance);
  if (floor) support_planes.push_back(floor->plane);
  const ForegroundPixels foreground = find_foreground_pixels(frame, support_planes, 1.5 * tolerance);

  std::vector<ClusterCandidate> candidates;
  const double cluster_cell_size = object->range_m * std::max(0.012, 3 / frame.intrinsics.fx);
  for (const std::vector<int>& cluster : find_clusters(foreground.points, cluster_cell_size))
    candidates.push_back(score_cluster(cluster, foreground));
  std::ranges::replace(frame.labels.pixels, PixelLabel::kObject, PixelLabel::kUncertain);
  if (candidates.empty()) return;
  const ClusterCandidate& best_candidate = *std::ranges::max_element(candidates, {}, &ClusterCandidate::score);
  if (best_candidate.point_indices.empty()) return;

  // Parts such as legs often appear disconnected from the main cluster, but lie within its footprint.
  const Eigen::Vector3d up = floor ? floor->plane.normal() : (-frame.world_from_camera.linear().col(1)).eval();
  const Eigen::Matrix<double, 2, 3> horizontal_from_world =
      fit_grid(gather_by_index(foreground.points, best_candidate.point_indices), up).axes.leftCols<2>().transpose();
  const auto compute_footprint = [&](const ClusterCandidate& candidate) {
    Eigen::AlignedBox2d box;
    for (const int index : candidate.point_indices) box.extend(horizontal_from_world * foreground.points[index]);
    return box;
  };
  const Eigen::AlignedBox2d main_bounds = compute_footprint(best_candidate);
  const Eigen::Vector2d margin = Eigen::Vector2d::Constant(0.12 * main_bounds.diagonal().norm());
  const Eigen::AlignedBox2d padded_footprint(main_bounds.min() - margin, main_bounds.max() + margin);
  for (const ClusterCandidate& candidate : candidates) {
    const bool is_object_part = candidate.containment > 0.9 && padded_footprint.contains(compute_footprint(candidate));
    if (&candidate != &best_candidate && !is_object_part) continue;
    for (const int index : candidate.point_indices) {
      frame.labels(foreground.pixels[index].x(), foreground.pixels[index].y()) = PixelLabel::kObject;
    }
  }
}

// The bounds include a margin for edge pixels, which have no valid depth.
Eigen::AlignedBox2d compute_projected_bounds(const View& view, const Points& points) {
  Eigen::AlignedBox2d box;
  for (const Eigen::Vector3d& projected_point : view.project(points)) box.extend(projected_point.head<2>());
  const double margin = 0.05 * box.diagonal().norm();
  return {box.min().array() - margin, box.max().array() + margin};
}

}  // namespace

Points unproject_labeled_pixels(const DepthFrame& frame, PixelLabel label, int stride) {
  Points points;
  for (int y = 0; y < frame.depth_m.height; y += stride) {
    for (int x = 0; x < frame.depth_m.width; x += stride) {
      if (frame.labels(x, y) == label && frame.depth_m(x, y) > 0) points.push_back(frame.unproject_pixel(x, y));
    }
  }
  return points;
}

std::optional<PlaneFit> find_floor(const DepthFrame& frame, const std::optional<Eigen::Vector3d>& up) {
  const std::optional<ObjectSample> object = sample_object(frame);
  if (!object) return std::nullopt;
  const Eigen::Vector3d default_up = frame.world_from_camera.linear() * get_default_up_in_camera().normalized();
  const RansacPlaneOptions ransac_options{.tolerance = 0.006 * object->range_m,
                                          .reference_normal = up.value_or(default_up).normalized(),
                                          .min_normal_cosine = std::cos((up ? 12 : 48) * kDegree)};
  Points background_points = sample_nearby_background(frame, *object);
  const auto initial_point_count = static_cast<double>(background_points.size());
  std::optional<PlaneFit> highest_fit;
  for (int iteration = 0; iteration < 3; ++iteration) {
    const std::optional<PlaneFit> fit = find_plane(background_points, ransac_options);
    if (!fit || fit->inlier_fraction * static_cast<double>(background_points.size()) < 0.1 * initial_point_count) break;
    remove_plane_inliers(background_points, fit->plane, 3 * ransac_options.tolerance);
    const auto compute_relative_height = [&](const Eigen::Vector3d& point) {
      return fit->plane.signedDistance(point) / ransac_options.tolerance;
    };
    const bool is_below_object =
        compute_fraction_if(object->points, [&](const auto& point) { return compute_relative_height(point) < -3; }) <
            0.05 &&
        compute_fraction_if(
            object->points, [&](const auto& point) { return compute_relative_height(point) > 2; }) > 0.1;
    const bool is_higher =
        !highest_fit || (fit->plane.normal().dot(highest_fit->plane.normal()) > 0.99 &&
                         fit->plane.signedDistance(object->center) < highest_fit->plane.signedDistance(object->center));
    if (is_below_object && is_higher) highest_fit = fit;
  }
  return highest_fit;
}

void segment_object(DepthFrame& frame, SelectionKind selection_kind, const std::optional<PlaneFit>& floor) {
  for (int y = 0; y < frame.depth_m.height; ++y) {
    for (int x = 0; x < frame.depth_m.width; ++x) {
      if (frame.labels(x, y) != PixelLabel::kObject) continue;
      const double depth = frame.depth_m(x, y);
      if (depth <= 0 || is_isolated(frame, x, y) ||
          (floor &&
           floor->plane.signedDistance(frame.unproject_pixel(x, y)) < (3 * floor->rms_distance) + (5e-4 * depth))) {
        frame.labels(x, y) = PixelLabel::kUncertain;
      }
    }
  }
  if (selection_kind == SelectionKind::kBox) segment_object_in_box(frame, floor);
}

PointCloud remove_outliers(const PointCloud& cloud, double extent, const std::optional<View>& view) {
  const std::vector<std::vector<int>> clusters = find_clusters(cloud.points, extent / 25);
  std::vector<int> inlier_indices = clusters.front();
  Eigen::AlignedBox3d main_bounds = compute_bounds(gather_by_index(cloud.points, inlier_indices));
  // A sparse cloud has only small clusters, and no dominant cluster to measure distances from.
  if (4 * inlier_indices.size() < cloud.points.size()) main_bounds.extend(compute_robust_bounds(cloud.points, 0.05));
  for (std::size_t i = 1; i < clusters.size(); ++i) {
    const Eigen::AlignedBox3d box = compute_bounds(gather_by_index(cloud.points, clusters[i]));
    const double point_fraction = static_cast<double>(clusters[i].size()) / static_cast<double>(cloud.points.size());
    // The distance threshold increases with the cluster size.
    const bool is_near = main_bounds.exteriorDistance(box.center()) <=
                         main_bounds.diagonal().norm() * std::min(0.02 + (25 * point_fraction), 0.6);
    // Background pixels of an imprecise mask are adjacent to the object in the image, so a large cluster that is not
    // adjacent was selected intentionally.
    const bool is_intentionally_selected =
        view && point_fraction > 0.15 &&
        !compute_projected_bounds(*view, gather_by_index(cloud.points, inlier_indices))
             .intersects(compute_projected_bounds(*view, gather_by_index(cloud.points, clusters[i])));
    // A scan often lacks the thin rods between an object's parts, whereas its noise is isolated points.
    const bool is_detached_part =
        !view && clusters[i].size() >= kMinDetachedPartPointCount &&
        main_bounds.exteriorDistance(box) <= main_bounds.diagonal().norm() * std::min(0.3 + (20 * point_fraction), 3.0);
    if (!is_near && !is_intentionally_selected && !is_detached_part) continue;
    inlier_indices.insert(inlier_indices.end(), clusters[i].begin(), clusters[i].end());
    if (point_fraction > 0.02) main_bounds.extend(box);
  }
  return gather_by_index(cloud, inlier_indices);
}

}  // namespace whittle
