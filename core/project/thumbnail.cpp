#include "core/project/thumbnail.h"

#include "core/base/random.h"

namespace whittle {

// The faces are smaller than a pixel, so a subset of them is rendered as points.
Thumbnail render_thumbnail(const Snapshot& snapshot) {
  const Mesh& mesh = *snapshot.mesh;
  const Observation& observation = *snapshot.state.observation;
  const Eigen::Matrix3d camera_from_world =
      (observation.grid.axes *
       make_orbit_pose({0, 0, 0}, compute_front_azimuth(observation) + (30 * kDegree), 20 * kDegree).linear())
          .transpose();
  Eigen::AlignedBox2d projected_bounds;
  for (const Eigen::Vector3d& vertex : subsample_points(mesh.vertices, 4000))
    projected_bounds.extend(camera_from_world.topRows<2>() * vertex);
  const double pixel_size_m =
      std::max(projected_bounds.sizes().maxCoeff() / (kThumbnailSize - 4), snapshot.state.grid.voxel_m);
  const Eigen::Vector3d light_direction = camera_from_world.transpose() * Eigen::Vector3d(-0.45, -0.65, -0.6);

  const Eigen::Vector2d image_origin = projected_bounds.center().array() - (pixel_size_m * kThumbnailSize / 2);
  Image<std::pair<double, int>> depth_buffer(kThumbnailSize, kThumbnailSize, {std::numeric_limits<double>::max(), -1});
  const int stride = mesh.faces.size() > 60'000 ? 3 : 1;
  for (int face_index = 0; face_index < std::ssize(mesh.faces); face_index += stride) {
    const Eigen::Vector3d camera_point = camera_from_world * mesh.vertices[mesh.faces[face_index][0]];
    const Eigen::Vector2i pixel = ((camera_point.head<2>() - image_origin) * (1 / pixel_size_m)).cast<int>();
    if (depth_buffer.contains(pixel.x(), pixel.y()) && camera_point.z() < depth_buffer(pixel.x(), pixel.y()).first)
      depth_buffer(pixel.x(), pixel.y()) = {camera_point.z(), face_index};
  }
  Thumbnail thumbnail(kThumbnailSize, kThumbnailSize);
  std::ranges::transform(depth_buffer.pixels, thumbnail.pixels.begin(), [&](const std::pair<double, int>& sample) {
    if (sample.second < 0) return std::uint8_t{0};
    return static_cast<std::uint8_t>(
        100 +
        (150 * std::max(compute_area_normal(mesh, mesh.faces[sample.second]).normalized().dot(light_direction), 0.0)));
  });
  return thumbnail;
}

}  // namespace whittle
