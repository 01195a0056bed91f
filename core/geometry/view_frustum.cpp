#include "core/geometry/view_frustum.h"

#include <format>
#include <limits>

#include "core/base/errors.h"

namespace whittle {

std::pair<float, float> Ray::intersect_box(const Eigen::AlignedBox3f& box) const {
  if (box.isEmpty()) return {1, 0};
  const Eigen::Array3f nonzero_step = (step.array().abs() < 1e-6F).select(1e-6F, step.array());
  const Eigen::Array3f min_plane_depths = (box.min() - origin).array() / nonzero_step;
  const Eigen::Array3f max_plane_depths = (box.max() - origin).array() / nonzero_step;
  return {min_plane_depths.min(max_plane_depths).maxCoeff(), min_plane_depths.max(max_plane_depths).minCoeff()};
}

ViewFrustum::ViewFrustum(const View& view, const GridTransform& grid, int size, float voxels_per_pixel)
    : size_(size), center_(static_cast<float>(size - 1) / 2) {
  const Eigen::Vector3d center = view.world_from_camera.inverse() * grid.center;
  const double pixel_m = grid.voxel_m * voxels_per_pixel;
  Eigen::Matrix3d shear = Eigen::Matrix3d::Identity();
  if (view.intrinsics) {
    if (center.z() < pixel_m) {
      throw InputError(std::format(
          "the object is behind this view's camera (center depth {:.4g} m); draw in another view", center.z()));
    }
    shear.topRightCorner<2, 1>() = -center.head<2>() / center.z();
    inverse_center_depth_ = static_cast<float>(pixel_m / center.z());
    center_on_plane_ = view.intrinsics->project(center);
    pixel_scale_ = Eigen::Vector2d(1 / view.intrinsics->fx, 1 / view.intrinsics->fy) * center.z() / pixel_m;
  } else {
    center_on_plane_ = {center.x(), -center.y()};
    pixel_scale_ = Eigen::Vector2d(1, -1) / pixel_m;
  }
  orthographic_from_voxel_ =
      (shear * view.world_from_camera.linear().transpose() * grid.axes / voxels_per_pixel).cast<float>();
  voxel_from_orthographic_ = orthographic_from_voxel_.inverse();
}

Ray ViewFrustum::cast_ray(const Eigen::Vector2f& pixel) const {
  const Eigen::Vector2f offset = pixel.array() - center_;
  const Eigen::Vector3f step = voxel_from_orthographic_ * (inverse_center_depth_ * offset).homogeneous();
  const Eigen::Vector3f center_depth_point = (voxel_from_orthographic_.leftCols<2>() * offset).array() + kGridCenter;
  return {.origin = center_depth_point - center_ * step, .step = step};
}

Eigen::Vector2f ViewFrustum::to_pixel(const Eigen::Vector2d& plane_point) const {
  return (plane_point - center_on_plane_).cwiseProduct(pixel_scale_).cast<float>().array() + center_;
}

Eigen::Vector2d ViewFrustum::to_view_plane(const Eigen::Vector2f& pixel) const {
  return center_on_plane_.array() + (pixel.array() - center_).cast<double>() / pixel_scale_.array();
}

Image<float> splat_depth(const VoxelPoints& points, const ViewFrustum& frustum) {
  Image<float> depth(frustum.size(), frustum.size(), std::numeric_limits<float>::infinity());
  for (const Eigen::Vector3f& point : points) {
    const Eigen::Vector3f projected_point = frustum.project(point);
    const Eigen::Vector3i pixel = round_to_voxel(projected_point);
    if (depth.contains(pixel.x(), pixel.y())) {
      depth(pixel.x(), pixel.y()) = std::min(depth(pixel.x(), pixel.y()), projected_point.z());
    }
  }
  return depth;
}

Mask compute_coverage_mask(const Image<float>& depth) {
  Mask mask(depth.width, depth.height);
  std::ranges::transform(depth.pixels, mask.pixels.begin(), [](float value) { return std::isfinite(value) ? 1 : 0; });
  return mask;
}

}  // namespace whittle
