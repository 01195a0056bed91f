#include "core/geometry/camera.h"

#include <format>

#include "core/base/errors.h"
#include "core/base/strings.h"

namespace whittle {

Points View::project(Points points) const {
  const Eigen::Isometry3d camera_from_world = world_from_camera.inverse();
  for (Eigen::Vector3d& point : points) {
    point = camera_from_world * point;
    if (!intrinsics) {
      point.y() = -point.y();
    } else if (point.z() < 1e-3) {
      point.setConstant(std::numeric_limits<double>::quiet_NaN());
    } else {
      point.head<2>() = intrinsics->project(point);
    }
  }
  return points;
}

Eigen::Vector3d View::unproject(const Eigen::Vector3d& projected_point) const {
  return world_from_camera * (intrinsics
                                  ? intrinsics->unproject(projected_point.x(), projected_point.y(), projected_point.z())
                                  : Eigen::Vector3d(projected_point.x(), -projected_point.y(), projected_point.z()));
}

Eigen::Isometry3d to_rigid_pose(const Eigen::Matrix4d& matrix) {
  const Eigen::Matrix3d rotation = matrix.topLeftCorner<3, 3>();
  if (!matrix.allFinite() || !matrix.row(3).isApprox(Eigen::RowVector4d::UnitW(), 1e-4) || !rotation.isUnitary(0.02) ||
      rotation.determinant() < 0) {
    throw InputError(std::format(
        "the pose must be a rotation and a translation, as a 4x4 matrix whose last row is 0 0 0 1, got [{}]",
        join_values(matrix.reshaped<Eigen::RowMajor>(), " ")));
  }
  Eigen::Isometry3d pose(matrix);
  if (!rotation.isUnitary(1e-12)) pose.linear() = Eigen::Quaterniond(rotation).normalized().matrix();
  return pose;
}

Eigen::Isometry3d camera_pose(const Eigen::Vector3d& origin, const Eigen::Vector3d& right, const Eigen::Vector3d& up) {
  Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
  pose.linear() << right, -up, up.cross(right);
  pose.translation() = origin;
  return pose;
}

Eigen::Isometry3d make_orbit_pose(const Eigen::Vector3d& target, double azimuth, double elevation, double distance) {
  const Eigen::Vector3d camera_direction(std::cos(azimuth) * std::cos(elevation),
                                         std::sin(azimuth) * std::cos(elevation), std::sin(elevation));
  const Eigen::Vector3d right(-std::sin(azimuth), std::cos(azimuth), 0);
  return camera_pose(target + distance * camera_direction, right, camera_direction.cross(right));
}

bool is_same_view(const View& a, const View& b) {
  return a.intrinsics == b.intrinsics && a.world_from_camera.isApprox(b.world_from_camera);
}

}  // namespace whittle
