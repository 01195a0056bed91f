#pragma once

#include <Eigen/Geometry>

namespace whittle {

/// Returns the smallest rotation that maps the z axis to `direction`, which must not be zero.
/// Eigen's `FromTwoVectors` instantiates an SVD for opposite vectors, which is much slower to compile.
[[nodiscard]] inline Eigen::Quaterniond compute_rotation_from_z(const Eigen::Vector3d& direction) {
  const Eigen::Vector3d unit_direction = direction.normalized();
  if (unit_direction.z() < -1 + 1e-12) return {0, 1, 0, 0};
  return Eigen::Quaterniond(1 + unit_direction.z(), -unit_direction.y(), unit_direction.x(), 0).normalized();
}

}  // namespace whittle
