#pragma once

#include <Eigen/Geometry>
#include <optional>

#include "core/geometry/mesh.h"

namespace whittle {

/// Pinhole camera intrinsics, in pixels. The camera frame is x right, y down, z forward.
struct Intrinsics {
  double fx = 1;
  double fy = 1;
  double cx = 0;
  double cy = 0;

  /// Returns intrinsics with square pixels and the principal point at the center of a `width` x `height` image.
  [[nodiscard]] static Intrinsics make_centered(double focal_px, int width, int height) {
    return {.fx = focal_px, .fy = focal_px, .cx = (width - 1) / 2.0, .cy = (height - 1) / 2.0};
  }

  bool operator==(const Intrinsics&) const = default;

  [[nodiscard]] Eigen::Vector2d project(const Eigen::Vector3d& point) const {
    return {(fx * point.x() / point.z()) + cx, (fy * point.y() / point.z()) + cy};
  }
  [[nodiscard]] Eigen::Vector3d unproject(double x, double y, double depth) const {
    return {(x - cx) / fx * depth, (y - cy) / fy * depth, depth};
  }
};

/// The camera in which strokes are drawn. With `intrinsics` it is perspective, and its view plane is in pixels.
/// Without, it is orthographic, and its view plane is in meters to the right of and above the camera origin.
struct View {
  Eigen::Isometry3d world_from_camera = Eigen::Isometry3d::Identity();
  std::optional<Intrinsics> intrinsics = std::nullopt;

  /// Returns the view plane coordinates and depth of the world `points`; NaN for points behind a perspective camera.
  [[nodiscard]] Points project(Points points) const;
  [[nodiscard]] Eigen::Vector3d unproject(const Eigen::Vector3d& projected_point) const;
};

/// Returns the up direction of a typical upright camera that is pitched downward. The vector is not normalized.
[[nodiscard]] inline Eigen::Vector3d get_default_up_in_camera() { return {0, -1, -0.45}; }

/// Returns whether `a` and `b` are equal up to rounding error.
[[nodiscard]] bool is_same_view(const View& a, const View& b);

/// Returns `matrix` with its rotation orthonormalized. Throws `InputError` if it is not a rigid transform.
[[nodiscard]] Eigen::Isometry3d to_rigid_pose(const Eigen::Matrix4d& matrix);

/// Returns the pose of a camera at `origin` whose image axes are the orthonormal vectors `right` and `up`.
[[nodiscard]] Eigen::Isometry3d camera_pose(const Eigen::Vector3d& origin, const Eigen::Vector3d& right,
                                            const Eigen::Vector3d& up);

/// Returns the pose of an upright camera in a z-up world that looks at `target` from `distance`.
[[nodiscard]] Eigen::Isometry3d make_orbit_pose(const Eigen::Vector3d& target, double azimuth, double elevation,
                                                double distance = 0);

}  // namespace whittle
