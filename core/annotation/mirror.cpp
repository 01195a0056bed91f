#include "core/annotation/mirror.h"

#include "core/base/random.h"

namespace whittle {
namespace {

constexpr int kSymmetrySampleCount = 800;
constexpr int kSymmetryAngleCount = 36;
constexpr double kMinMirrorSeparation =
    3;  // Voxels between a vertex and its mirrored vertex, and between their targets.
constexpr double kMaxMirrorMatchDistance = 12;  // Voxels between the mirrored vertex and the exact reflection.

// Returns a vertical plane in voxels. `candidate` holds the azimuth of its normal and its offset from `center`.
Plane make_vertical_plane(const Eigen::Vector2d& candidate, const Eigen::Vector3d& center) {
  const Eigen::Vector3d normal(std::cos(candidate[0]), std::sin(candidate[0]), 0);
  return {normal, center + candidate[1] * normal};
}

}  // namespace

Plane estimate_symmetry_plane(const ShapeState& state) {
  Points surface;
  for (const Eigen::Vector3f& point : extract_surface_points(*state.shape)) surface.emplace_back(point.cast<double>());
  const Points samples = subsample_points(surface, kSymmetrySampleCount);
  const Eigen::Vector3d center = compute_focus_bounds(state).center().cast<double>();

  Eigen::Vector2d best_candidate = Eigen::Vector2d::Zero();
  double min_error = std::numeric_limits<double>::max();
  const auto evaluate_candidate = [&](const Eigen::Vector2d& candidate) {
    const Plane plane = make_vertical_plane(candidate, center);
    double error = 0;
    for (const Eigen::Vector3d& sample : samples)
      error += std::abs(sample_sdf(*state.shape, reflect_across_plane(sample, plane).cast<float>()));
    if (error >= min_error) return;
    min_error = error;
    best_candidate = candidate;
  };
  for (int angle_index = 0; angle_index < kSymmetryAngleCount; ++angle_index) {
    for (const double offset : {0, -2, 2, -4, 4, -7, 7, -10, 10})
      evaluate_candidate({angle_index * kPi / kSymmetryAngleCount, offset});
  }
  for (int iteration = 1; iteration <= 12; ++iteration) {
    const Eigen::Vector2d step = Eigen::Vector2d(kPi / kSymmetryAngleCount, 2) * std::pow(0.7, iteration);
    for (int direction_index = 0; direction_index < 4; ++direction_index) {
      evaluate_candidate(best_candidate + step.cwiseProduct(Eigen::Vector2d::Unit(direction_index / 2)) *
                                              (direction_index % 2 == 0 ? 1 : -1));
    }
  }
  const Plane plane = make_vertical_plane(best_candidate, center);
  return {state.grid.axes * plane.normal(), state.grid.world_from_voxel() * plane.projection(center)};
}

Eigen::Vector3d reflect_across_plane(const Eigen::Vector3d& point, const Plane& plane) {
  return point - 2 * plane.signedDistance(point) * plane.normal();
}

Scribble reflect_across_plane(Scribble scribble, const Plane& plane) {
  // A reflected camera frame is left-handed, so its x axis and the stroke coordinates are flipped as well.
  Eigen::Isometry3d& pose = scribble.view.world_from_camera;
  pose.translation() = reflect_across_plane(pose.translation(), plane);
  pose.linear() = (Eigen::Matrix3d::Identity() - 2 * plane.normal() * plane.normal().transpose()) * pose.linear();
  pose.linear().col(0) *= -1;
  const double principal_x = scribble.view.intrinsics ? scribble.view.intrinsics->cx : 0;
  for (Stroke& stroke : scribble.strokes) {
    for (Eigen::Vector2d& point : stroke.points) point.x() = (2 * principal_x) - point.x();
  }
  return scribble;
}

std::optional<std::pair<Drag, int>> reflect_across_plane(Drag drag, const Plane& plane, const Snapshot& snapshot) {
  const Points& vertices = snapshot.mesh->vertices;
  const Eigen::Vector3d& vertex = vertices[find_nearest_point_index(vertices, drag.from)];
  const int mirrored_index = find_nearest_point_index(vertices, reflect_across_plane(vertex, plane));
  drag.from = vertices[mirrored_index];
  const double voxel_m = snapshot.state.grid.voxel_m;
  // A drag across the plane would intersect its own reflection.
  const double separation_scale = std::copysign(2.0, plane.signedDistance(vertex));
  if (std::min((drag.from - vertex).norm(), separation_scale * plane.signedDistance(drag.to)) <
          kMinMirrorSeparation * voxel_m ||
      (drag.from - reflect_across_plane(vertex, plane)).norm() > kMaxMirrorMatchDistance * voxel_m) {
    return std::nullopt;
  }
  drag.to = reflect_across_plane(drag.to, plane);
  return std::pair(drag, mirrored_index);
}

}  // namespace whittle
