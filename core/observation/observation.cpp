#include "core/observation/observation.h"

#include <format>
#include <numbers>

#include "core/base/errors.h"
#include "core/geometry/surface_sampling.h"
#include "core/observation/depth_frame.h"
#include "core/observation/depth_segmentation.h"
#include "core/observation/grid_fitting.h"
#include "core/observation/room_observation.h"
#include "core/observation/silhouette_bounds.h"

namespace whittle {
namespace {

constexpr std::size_t kMinObservedPointCount = 10;
constexpr double kDownsamplingResolution = 160;  // Slightly finer than the grid.
constexpr int kMeshSampleCount = 20'000;

PointCloud preprocess_cloud(const PointCloud& cloud, const std::optional<View>& view) {
  if (cloud.points.size() < kMinObservedPointCount) {
    throw InputError(std::format("the object has too few points: {} found, at least {} required", cloud.points.size(),
                                 kMinObservedPointCount));
  }
  const double extent = compute_robust_bounds(subsample_points(cloud.points, 5000), 0.02).sizes().maxCoeff();
  if (!(extent < 1e9)) {
    throw InputError(
        std::format("the extent of the object's points must be below 1e9 m, got {:.4g}; check the units", extent));
  }
  PointCloud inliers = extent > 1e-9
                           ? remove_outliers(voxel_downsample(cloud, extent / kDownsamplingResolution), extent, view)
                           : PointCloud();
  if (inliers.points.size() < 2)
    throw InputError(std::format("the object's points are coincident: their extent is {:.4g} m", extent));
  return inliers;
}

void validate_silhouette(const DepthFrame& frame) {
  if (!std::ranges::contains(frame.labels.pixels, PixelLabel::kObject)) throw InputError("the mask is empty");
}

double compute_quantized_yaw(const Eigen::Matrix3d& axes, const Eigen::Vector3d& direction) {
  const Eigen::Vector3d local_direction = axes.transpose() * direction;
  return std::round(std::atan2(local_direction.y(), local_direction.x()) / (std::numbers::pi / 2)) *
         (std::numbers::pi / 2);
}

}  // namespace

Observation observe_frame(DepthFrame frame, SelectionKind selection_kind, const std::optional<Eigen::Vector3d>& up) {
  const std::optional<PlaneFit> floor = find_floor(frame, up);
  segment_object(frame, selection_kind, floor);
  Observation observation;
  observation.surface =
      preprocess_cloud({.points = unproject_labeled_pixels(frame, PixelLabel::kObject), .normals = {}}, frame.view());
  const Points& points = observation.surface.points;
  if (floor) observation.floor = floor->plane;
  const auto estimate_up = [&]() -> Eigen::Vector3d {
    return floor ? floor->plane.normal() : snap_to_dominant_axis(points, -frame.world_from_camera.linear().col(1));
  };
  observation.grid = fit_grid(points, up ? *up : estimate_up());
  observation.frame = std::move(frame);
  observation.selection = selection_kind;
  observation.provided_up = up;
  return observation;
}

Observation reobserve_with_mask(const Observation& observation, const Mask& mask, SelectionKind selection_kind) {
  if (!observation.frame) throw InputError("only an object from a photo or a depth frame has a mask");
  DepthFrame frame = *observation.frame;
  if (mask.width != frame.labels.width || mask.height != frame.labels.height) {
    throw InputError(std::format("the mask must have the size of the frame, {}x{}, got {}x{}", frame.labels.width,
                                 frame.labels.height, mask.width, mask.height));
  }
  set_object_mask(frame, mask);
  if (observation.is_in_room && selection_kind == SelectionKind::kMask)
    return reobserve_room_object(observation, frame);
  if (observation.modality() == Modality::kSilhouette) {
    if (selection_kind == SelectionKind::kBox)
      throw InputError("this photo has no depth, so a box selection cannot locate another object");
    validate_silhouette(frame);
    Observation updated = observation;
    updated.frame = std::move(frame);
    return updated;
  }
  const std::optional<Eigen::Vector3d> floor_up =
      observation.floor ? std::optional<Eigen::Vector3d>(observation.floor->normal()) : std::nullopt;
  return observe_frame(std::move(frame), selection_kind, observation.provided_up ? observation.provided_up : floor_up);
}

Mask make_object_mask(const DepthFrame& frame, SelectionKind selection_kind) {
  Mask mask(frame.labels.width, frame.labels.height);
  std::ranges::transform(frame.labels.pixels, mask.pixels.begin(), [&](PixelLabel label) {
    return label == PixelLabel::kObject || (label == PixelLabel::kUncertain && selection_kind == SelectionKind::kMask)
               ? 1
               : 0;
  });
  return mask;
}

Observation observe_cloud(const PointCloud& cloud, const std::optional<Eigen::Vector3d>& up) {
  Observation observation;
  observation.surface = preprocess_cloud(cloud, std::nullopt);
  observation.grid = fit_grid(observation.surface.points, up ? *up : estimate_up_direction(observation.surface));
  return observation;
}

Observation observe_silhouette(DepthFrame frame, const Eigen::Isometry3d& world_from_object, double diagonal_m) {
  validate_silhouette(frame);
  Observation observation;
  observation.frame = std::move(frame);
  observation.units = Units::kPix3d;
  observation.grid = {.axes = world_from_object.linear(),
                      .center = world_from_object.translation(),
                      .voxel_m = kSilhouetteGridPaddingFactor * diagonal_m / kGridSize};
  return observation;
}

Observation observe_mesh(Mesh mesh, const Eigen::Vector3d& up) {
  Random random(0);
  const Points sample = sample_surface(mesh, kMeshSampleCount, random).points;
  if (sample.size() < kMinObservedPointCount) throw InputError("the mesh's faces have no area");
  Observation observation;
  observation.grid = fit_grid(sample, up);
  observation.initial_mesh = std::move(mesh);
  return observation;
}

double compute_front_azimuth(const Observation& observation) {
  if (observation.front) {
    const Eigen::Vector3d direction = observation.grid.axes.transpose() * *observation.front;
    return std::atan2(direction.y(), direction.x());
  }
  if (!observation.frame) return 0;
  return compute_quantized_yaw(observation.grid.axes,
                               observation.frame->world_from_camera.translation() - observation.grid.center);
}

Eigen::Matrix3d orient_axes_toward(const Eigen::Matrix3d& axes, const Eigen::Vector3d& direction) {
  return axes * Eigen::AngleAxisd(compute_quantized_yaw(axes, direction), Eigen::Vector3d::UnitZ());
}

Eigen::Isometry3d compute_world_from_object(const Mesh& mesh, const Observation& observation) {
  const Eigen::Matrix3d front_axes =
      observation.grid.axes * Eigen::AngleAxisd(compute_front_azimuth(observation), Eigen::Vector3d::UnitZ());
  Eigen::Isometry3d frame = Eigen::Isometry3d::Identity();
  frame.linear() << front_axes.col(1), front_axes.col(2), front_axes.col(0);
  Eigen::AlignedBox3d box;
  for (const Eigen::Vector3d& vertex : mesh.vertices) box.extend(frame.linear().transpose() * vertex);
  return frame.translate(Eigen::Vector3d(box.center().x(), box.min().y(), box.center().z()));
}

Observation make_blank_observation(const Eigen::Vector3d& center, double size_m) {
  Observation observation;
  observation.grid = {.center = center, .voxel_m = size_m / kGridSize};
  return observation;
}

Eigen::Vector3d DepthFrame::unproject_pixel(int x, int y) const {
  return world_from_camera * intrinsics.unproject(x, y, depth_m(x, y));
}

}  // namespace whittle
