#include "ui/image_conversion.h"

#include "core/synthesis/preview_renderer.h"

namespace whittle::ui {

QImage to_qimage(const Image<Rgb>& image) {
  if (image.empty()) return {};
  return QImage(image.pixels.front().data(), image.width, image.height, 3LL * image.width, QImage::Format_RGB888)
      .convertToFormat(QImage::Format_RGB32);
}

Image<Rgb> to_rgb_image(const QImage& qimage) {
  const QImage rgb888_image = qimage.convertToFormat(QImage::Format_RGB888);
  Image<Rgb> image(rgb888_image.width(), rgb888_image.height());
  for (int y = 0; y < image.height; ++y) std::copy_n(rgb888_image.scanLine(y), 3 * image.width, image(0, y).data());
  return image;
}

QImage render_mesh_preview(const Mesh& mesh, const Observation& observation, double yaw_radians, int size_px) {
  const GridTransform& grid = observation.grid;
  Eigen::Vector3d eye(1, 0.6, 0.45);
  if (observation.frame)
    eye = grid.axes.transpose() * (observation.frame->world_from_camera.translation() - grid.center);
  const Eigen::Vector3d center = grid.axes.transpose() * compute_bounds(mesh.vertices).center();
  const VirtualCamera camera{.world_from_camera = Eigen::Isometry3d(grid.axes) *
                                                  make_orbit_pose(center, std::atan2(eye.y(), eye.x()) + yaw_radians,
                                                                  std::asin(eye.normalized().z()), 3 * grid.side_m()),
                             .image_size = {2 * size_px, 2 * size_px},
                             .focal_px = 5.0 * size_px};
  return to_qimage(render_shaded_preview(mesh, camera, {172, 196, 235}, {2 * size_px, 2 * size_px, {44, 46, 52}}))
      .scaled(size_px, size_px, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
}

QImage to_qimage(const DepthFrame& frame) {
  const int width = frame.depth_m.width;
  const int height = frame.depth_m.height;
  if (!frame.photo.empty()) return to_qimage(frame.photo);
  const float max_depth_m = std::ranges::max(frame.depth_m.pixels);
  std::vector<std::uint8_t> gray_values(frame.depth_m.pixels.size());
  std::ranges::transform(frame.depth_m.pixels, gray_values.begin(), [&](float depth) {
    return static_cast<std::uint8_t>(depth > 0 ? 255 - (215 * std::sqrt(depth / max_depth_m)) : 0);
  });
  return QImage(gray_values.data(), width, height, width, QImage::Format_Grayscale8)
      .convertToFormat(QImage::Format_RGB32);
}

}  // namespace whittle::ui
