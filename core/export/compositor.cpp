#include "core/export/compositor.h"

#include <opencv2/imgproc.hpp>

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/export/export_options.h"
#include "core/formats/detail/opencv_images.h"
#include "core/geometry/decimation.h"
#include "core/geometry/rasterizer.h"

namespace whittle {
namespace {

constexpr int kFloorShadowMapSize = 160;
constexpr int kSupersamplingFactor = 2;  // Samples along each axis of a pixel.
constexpr float kRelativeDepthTolerance = 0.04F;

// Geometry near the floor casts a sharp shadow, and higher geometry a blurred one.
Image<float> render_shadow_map(const Mesh& mesh, double extent_m) {
  constexpr double kCameraDistanceFactor = 50;
  const double focal_length_px = kFloorShadowMapSize * kCameraDistanceFactor;
  const Image<float> depths = rasterize_mesh(mesh,
                                             camera_pose({0, 0, -kCameraDistanceFactor * extent_m},
                                                         Eigen::Vector3d::UnitX(), -Eigen::Vector3d::UnitY()),
                                             {.fx = focal_length_px,
                                              .fy = focal_length_px,
                                              .cx = kFloorShadowMapSize / 2.0,
                                              .cy = kFloorShadowMapSize / 2.0},
                                             {kFloorShadowMapSize, kFloorShadowMapSize})
                                  .depth;
  const cv::Mat heights = (make_mat_view(depths, CV_32F) / extent_m) - kCameraDistanceFactor;
  cv::Mat shadow = cv::Mat::zeros(kFloorShadowMapSize, kFloorShadowMapSize, CV_32F);
  for (const auto& [max_height, blur_sigma, opacity] :
       {std::array{0.02, 1.5, 0.3}, std::array{0.1, 4.0, 0.22}, std::array{1.0, 11.0, 0.33}}) {
    cv::Mat layer;
    cv::Mat(heights < max_height).convertTo(layer, CV_32F, opacity / 255);
    cv::GaussianBlur(layer, layer, {}, blur_sigma);
    shadow += layer;
  }
  return copy_to_image<float>(shadow);
}

bool is_occluded_by_background(const Background& background, int x, int y, double depth_m) {
  const float background_depth_m = background.depth_m.get_pixel_or(x, y, 0);
  return background_depth_m > 0 && background_depth_m < (1 - kRelativeDepthTolerance) * depth_m;
}

}  // namespace

ObjectCompositor::ObjectCompositor(const Mesh& mesh, const Observation& observation)
    : mesh_(decimate_mesh(mesh, kArMaxFaceCount)), texture_(bake_texture(mesh_, observation)) {
  const Eigen::Matrix3d local_from_object = (Eigen::Matrix3d() << 0, 0, 1, 1, 0, 0, 0, 1, 0).finished();
  const Eigen::Affine3d local_from_world =
      local_from_object * Eigen::Affine3d(compute_world_from_object(mesh_, observation).inverse());
  mesh_ = transform_mesh(std::move(mesh_), local_from_world);
  normals_ = compute_vertex_normals(mesh_);
  shadow_extent_m_ = 1.9 * compute_bounds(mesh_.vertices).sizes().maxCoeff();
  shadow_opacity_ = render_shadow_map(mesh_, shadow_extent_m_);
}

Eigen::Array3f ObjectCompositor::sample_color(int face_index, const Eigen::Vector3d& point) const {
  const Eigen::Vector3i& vertex_indices = mesh_.faces[face_index];
  Eigen::Vector3d barycentric_weights;
  for (int i = 0; i < 3; ++i) {
    barycentric_weights[i] = (mesh_.vertices[vertex_indices[(i + 1) % 3]] - point)
                                 .cross(mesh_.vertices[vertex_indices[(i + 2) % 3]] - point)
                                 .norm() +
                             1e-18;
  }
  barycentric_weights /= barycentric_weights.sum();
  Eigen::Vector2f uv = Eigen::Vector2f::Zero();
  double normal_z = 0;
  for (int i = 0; i < 3; ++i) {
    uv += static_cast<float>(barycentric_weights[i]) * texture_.corner_uvs[(3UL * face_index) + i];
    normal_z += barycentric_weights[i] * normals_[vertex_indices[i]].z();
  }
  const Image<Rgb>& image = texture_.image;
  const Eigen::Array2i texel = (uv.array() * Eigen::Array2i(image.width, image.height).cast<float>()).cast<int>();
  // The texture already contains the photo's lighting, so only slight shading is added.
  return to_float_channels(image.get_pixel_or(texel.x(), texel.y(), {})) * static_cast<float>(0.88 + (0.14 * normal_z));
}

void ObjectCompositor::draw_shadow(const Background& background, const Eigen::Isometry3d& world_from_local,
                                   Image<Rgb>& image) const {
  const Eigen::Isometry3d local_from_camera = world_from_local.inverse() * background.world_from_camera;
  const Eigen::Vector3d camera_center = local_from_camera.translation();
  parallel_for(image.height, 1, [&](std::size_t row, std::size_t /*end*/) {
    const auto y = static_cast<int>(row);
    for (int x = 0; x < image.width; ++x) {
      const Eigen::Vector3d ray = local_from_camera.linear() * background.intrinsics.unproject(x, y, 1);
      const double depth = -camera_center.z() / ray.z();
      if (!(depth > 0)) continue;
      const Eigen::Array2f shadow_texel =
          (((camera_center + depth * ray).head<2>().array() / shadow_extent_m_) + 0.5).cast<float>() *
          kFloorShadowMapSize;
      const float opacity = sample_bilinear(shadow_opacity_, shadow_texel.x(), shadow_texel.y(), 0);
      if (opacity > 0.002F && !is_occluded_by_background(background, x, y, (1 - kRelativeDepthTolerance) * depth))
        image(x, y) = to_rgb(to_float_channels(image(x, y)) * (1 - opacity));
    }
  });
}

void ObjectCompositor::draw_object(const Background& background, const Eigen::Isometry3d& world_from_local,
                                   Image<Rgb>& image) const {
  const Eigen::Isometry3d local_from_camera = world_from_local.inverse() * background.world_from_camera;
  Eigen::AlignedBox2d visible_rect;
  for (const Eigen::Vector3d& projected :
       View{.world_from_camera = local_from_camera, .intrinsics = background.intrinsics}.project(mesh_.vertices)) {
    if (projected.allFinite()) visible_rect.extend(projected.head<2>());
  }
  if (visible_rect.clamp({Eigen::Vector2d::Zero(), Eigen::Vector2d(image.width - 1, image.height - 1)}).isEmpty())
    return;
  const Eigen::Vector2i rect_origin = visible_rect.min().cast<int>();
  const Eigen::Vector2i rect_size = visible_rect.max().array().ceil().cast<int>() - rect_origin.array() + 1;
  const Intrinsics& intrinsics = background.intrinsics;
  const Intrinsics supersampled_intrinsics{
      .fx = kSupersamplingFactor * intrinsics.fx,
      .fy = kSupersamplingFactor * intrinsics.fy,
      .cx = (kSupersamplingFactor * (intrinsics.cx - rect_origin.x() + 0.5)) - 0.5,
      .cy = (kSupersamplingFactor * (intrinsics.cy - rect_origin.y() + 0.5)) - 0.5};
  const RasterBuffers buffers =
      rasterize_mesh(mesh_, local_from_camera, supersampled_intrinsics, kSupersamplingFactor * rect_size);
  parallel_for(rect_size.y(), 1, [&](std::size_t row, std::size_t /*end*/) {
    for (int column = 0; column < rect_size.x(); ++column) {
      const Eigen::Vector2i pixel = rect_origin + Eigen::Vector2i(column, static_cast<int>(row));
      Rgb& color = image(pixel.x(), pixel.y());
      Eigen::Array3f color_sum = Eigen::Array3f::Zero();
      for (int sample_index = 0; sample_index < kSupersamplingFactor * kSupersamplingFactor; ++sample_index) {
        const int x = (kSupersamplingFactor * column) + (sample_index % kSupersamplingFactor);
        const int y = (kSupersamplingFactor * static_cast<int>(row)) + (sample_index / kSupersamplingFactor);
        const bool is_visible = buffers.face_index(x, y) >= 0 &&
                                !is_occluded_by_background(background, pixel.x(), pixel.y(), buffers.depth(x, y));
        color_sum +=
            is_visible ? sample_color(buffers.face_index(x, y),
                                      local_from_camera * supersampled_intrinsics.unproject(x, y, buffers.depth(x, y)))
                       : to_float_channels(color);
      }
      color = to_rgb(color_sum / (kSupersamplingFactor * kSupersamplingFactor));
    }
  });
}

Image<Rgb> ObjectCompositor::composite_object(const Background& background, const FloorPose& floor_pose) const {
  const Eigen::Vector3d backward_direction =
      background.world_from_camera.linear().col(0).cross(Eigen::Vector3d::UnitZ());
  const Eigen::Isometry3d world_from_local =
      Eigen::Translation3d(floor_pose.position_m) *
      Eigen::AngleAxisd(std::atan2(backward_direction.y(), backward_direction.x()) + (floor_pose.yaw_degrees * kDegree),
                        Eigen::Vector3d::UnitZ());
  Image<Rgb> image = background.image;
  draw_shadow(background, world_from_local, image);
  draw_object(background, world_from_local, image);
  return image;
}

}  // namespace whittle
