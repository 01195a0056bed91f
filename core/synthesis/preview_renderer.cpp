#include "core/synthesis/preview_renderer.h"

#include "core/geometry/rasterizer.h"

namespace whittle {

Image<Rgb> render_shaded_preview(const Mesh& mesh, const VirtualCamera& camera, const Rgb& color,
                                 Image<Rgb> background) {
  const Image<int> face_indices =
      rasterize_mesh(mesh, camera.world_from_camera, camera.intrinsics(), camera.image_size).face_index;
  const Eigen::Vector3d light_direction =
      camera.world_from_camera.linear() * Eigen::Vector3d(-0.45, -0.65, -0.6).normalized();
  for (std::size_t i = 0; i < face_indices.pixels.size(); ++i) {
    if (face_indices.pixels[i] < 0) continue;
    const Eigen::Vector3i& face = mesh.faces[face_indices.pixels[i]];
    Eigen::Vector3d normal = compute_area_normal(mesh, face).normalized();
    if (normal.dot(camera.world_from_camera.translation() - mesh.vertices[face[0]]) < 0) normal = -normal;
    const double brightness = 0.55 + (0.45 * normal.dot(light_direction));
    std::ranges::transform(color, background.pixels[i].begin(),
                           [&](std::uint8_t channel) { return static_cast<std::uint8_t>(channel * brightness); });
  }
  return background;
}

Image<Rgb> concatenate_horizontally(const std::vector<Image<Rgb>>& images) {
  Image<Rgb> result(0, images.front().height);
  for (const Image<Rgb>& image : images) result.width += image.width;
  for (int y = 0; y < result.height; ++y) {
    for (const Image<Rgb>& image : images) std::copy_n(&image(0, y), image.width, std::back_inserter(result.pixels));
  }
  return result;
}

}  // namespace whittle
