#include "ui/room/cloud_thumbnail.h"

#include "core/base/random.h"

namespace whittle::ui {

Thumbnail render_cloud_thumbnail(const PointCloud& cloud, const Eigen::Matrix3d& axes) {
  Thumbnail thumbnail(kThumbnailSize, kThumbnailSize);
  const Eigen::Matrix3d camera_from_world =
      (axes * make_orbit_pose({0, 0, 0}, -55 * kDegree, 25 * kDegree).linear()).transpose();
  Eigen::AlignedBox3d box;
  for (const Eigen::Vector3d& point : cloud.points) box.extend(camera_from_world * point);
  if (box.isEmpty() || !(box.sizes().minCoeff() > 0)) return thumbnail;
  const double pixel_m = box.sizes().head<2>().maxCoeff() / (kThumbnailSize - 6);
  const Eigen::Vector3d light_direction = camera_from_world.transpose() * Eigen::Vector3d(-0.45, -0.65, -0.6);
  Image<double> depth_buffer(kThumbnailSize, kThumbnailSize, std::numeric_limits<double>::max());
  for (std::size_t i = 0; i < cloud.points.size(); ++i) {
    const Eigen::Vector3d offset = (camera_from_world * cloud.points[i]) - box.center();
    const Eigen::Array2i corner = ((offset.head<2>().array() / pixel_m) + ((kThumbnailSize - 1) / 2.0)).cast<int>();
    const double brightness =
        cloud.normals.empty() ? 0.5 - (offset.z() / box.sizes().z()) : std::abs(cloud.normals[i].dot(light_direction));
    for (const auto& [dx, dy] : {std::pair{0, 0}, {1, 0}, {0, 1}, {1, 1}}) {
      if (offset.z() >= depth_buffer(corner.x() + dx, corner.y() + dy)) continue;
      depth_buffer(corner.x() + dx, corner.y() + dy) = offset.z();
      thumbnail(corner.x() + dx, corner.y() + dy) = static_cast<std::uint8_t>(100 + (150 * brightness));
    }
  }
  return thumbnail;
}

}  // namespace whittle::ui
