#pragma once

#include <Eigen/Geometry>

namespace whittle {

inline constexpr int kGridSize = 128;
/// The grid center in voxel coordinates. Voxel centers are at the integers 0 to 127.
inline constexpr float kGridCenter = (kGridSize - 1) / 2.0F;

/// The similarity transform from the voxel grid to the world. The grid's z axis points up.
struct GridTransform {
  Eigen::Matrix3d axes = Eigen::Matrix3d::Identity();  ///< The grid axes in world coordinates, as columns.
  Eigen::Vector3d center = Eigen::Vector3d::Zero();
  double voxel_m = 1;

  bool operator==(const GridTransform&) const = default;
  [[nodiscard]] double side_m() const { return voxel_m * kGridSize; }
  [[nodiscard]] Eigen::Affine3d world_from_voxel() const;
  [[nodiscard]] Eigen::Affine3d voxel_from_world() const;
};

/// Quantizes world coordinates to a power-of-two step below 1/1000 voxel. Quantized meshes need a third of the storage
/// in a project file.
class VertexQuantizer {
 public:
  explicit VertexQuantizer(const GridTransform& grid) : step_m_(std::ldexp(1.0, std::ilogb(grid.voxel_m) - 10)) {}
  Eigen::Vector3d operator()(const Eigen::Vector3d& point) const { return (point / step_m_).array().rint() * step_m_; }

 private:
  double step_m_;
};

/// Returns the transform for data that is already in voxel coordinates.
[[nodiscard]] inline GridTransform make_identity_grid() { return {.center = Eigen::Vector3d::Constant(kGridCenter)}; }

/// Returns the bounds of the grid in voxel coordinates, shrunk by `margin` voxels on every side.
[[nodiscard]] inline Eigen::AlignedBox3f get_grid_interior(float margin) {
  return {Eigen::Vector3f::Constant(margin), Eigen::Vector3f::Constant(kGridSize - 1 - margin)};
}

}  // namespace whittle
