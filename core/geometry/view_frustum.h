#pragma once

#include <utility>

#include "core/geometry/camera.h"
#include "core/geometry/image.h"
#include "core/geometry/marching_cubes.h"

namespace whittle {

/// The ray through one pixel of a `ViewFrustum`, in voxel coordinates, parameterized by depth.
struct Ray {
  Eigen::Vector3f origin;
  Eigen::Vector3f step;

  [[nodiscard]] Eigen::Vector3f get_point(float depth) const { return origin + depth * step; }
  /// Returns the entry and exit depths of the ray in `box`. The entry exceeds the exit if the ray misses.
  [[nodiscard]] std::pair<float, float> intersect_box(const Eigen::AlignedBox3f& box) const;
};

/// A cube of pixel and depth coordinates for one view, centered on the grid center.
/// Gives orthographic and perspective views a common interface.
class ViewFrustum {
 public:
  /// `voxels_per_pixel` is the size of a pixel at the grid center, and of a unit of depth.
  /// Throws `InputError` if `view` is perspective and the grid center is behind its camera.
  ViewFrustum(const View& view, const GridTransform& grid, int size, float voxels_per_pixel = 1);

  [[nodiscard]] int size() const { return size_; }

  /// Returns the column, row and depth of `voxel`.
  [[nodiscard]] Eigen::Vector3f project(const Eigen::Vector3f& voxel) const {
    const Eigen::Vector3f orthographic_point = orthographic_from_voxel_ * (voxel.array() - kGridCenter).matrix();
    const float perspective_scale =
        1 / std::max(1 + (inverse_center_depth_ * orthographic_point.z()), kMinRelativeDepth);
    return {center_ + (perspective_scale * orthographic_point.x()),
            center_ + (perspective_scale * orthographic_point.y()), center_ + orthographic_point.z()};
  }
  /// Returns the perspective scale at `depth`, relative to the scale at the grid center.
  [[nodiscard]] float compute_magnification(float depth) const {
    return 1 / std::max(1 + (inverse_center_depth_ * (depth - center_)), kMinRelativeDepth);
  }
  [[nodiscard]] Ray cast_ray(const Eigen::Vector2f& pixel) const;

  /// Convert between frustum pixels and view plane coordinates, in which strokes are stored.
  [[nodiscard]] Eigen::Vector2f to_pixel(const Eigen::Vector2d& plane_point) const;
  [[nodiscard]] Eigen::Vector2d to_view_plane(const Eigen::Vector2f& pixel) const;
  [[nodiscard]] double pixels_per_plane_unit() const { return pixel_scale_.cwiseAbs().mean(); }

 private:
  static constexpr float kMinRelativeDepth = 1e-3F;

  int size_;
  float center_;
  float inverse_center_depth_ = 0;  // Inverse depth of the grid center from the camera; zero if orthographic.
  Eigen::Matrix3f orthographic_from_voxel_;
  Eigen::Matrix3f voxel_from_orthographic_;
  Eigen::Vector2d center_on_plane_;
  Eigen::Vector2d pixel_scale_;
};

/// Returns the minimum depth of the `points` that project to each pixel, or infinity where there is none.
[[nodiscard]] Image<float> splat_depth(const VoxelPoints& points, const ViewFrustum& frustum);

/// Returns the mask of the pixels whose `depth` is finite.
[[nodiscard]] Mask compute_coverage_mask(const Image<float>& depth);

}  // namespace whittle
