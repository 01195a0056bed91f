#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "core/geometry/grid.h"

namespace whittle {

/// A cubic array of bytes, with x varying fastest.
template <int Size>
struct VoxelGrid {
  static constexpr int kSize = Size;
  std::vector<std::int8_t> cells;

  explicit VoxelGrid(std::int8_t fill_value = 0) : cells(static_cast<std::size_t>(Size) * Size * Size, fill_value) {}

  static constexpr int to_index(int x, int y, int z) { return (((z * Size) + y) * Size) + x; }
  std::int8_t& operator()(int x, int y, int z) { return cells[to_index(x, y, z)]; }
  const std::int8_t& operator()(int x, int y, int z) const { return cells[to_index(x, y, z)]; }
  std::int8_t& operator()(const Eigen::Vector3i& voxel) { return (*this)(voxel.x(), voxel.y(), voxel.z()); }
  const std::int8_t& operator()(const Eigen::Vector3i& voxel) const { return (*this)(voxel.x(), voxel.y(), voxel.z()); }
  bool operator==(const VoxelGrid&) const = default;
};

/// A truncated signed distance field over the grid, negative inside; see `encode_distance`.
using SdfVolume = VoxelGrid<kGridSize>;
/// The resolution of the network inputs: one cell per 2x2x2 voxels.
using HalfResolutionVolume = VoxelGrid<kGridSize / 2>;
/// The value that encodes 1.0 in a `HalfResolutionVolume`.
inline constexpr float kFullScale = 127;

inline constexpr float kStepsPerVoxel = 32;
inline constexpr float kTruncation = 128 / kStepsPerVoxel;  ///< In voxels.
inline constexpr std::int8_t kFarOutside = 127;
inline constexpr std::int8_t kFarInside = -128;

/// Quantizes `distance_voxels`, rounding down so that the sign is preserved and no code decodes to exactly zero.
[[nodiscard]] inline std::int8_t encode_distance(float distance_voxels) {
  return static_cast<std::int8_t>(static_cast<int>(std::clamp((distance_voxels * kStepsPerVoxel) + 128, 0.0F, 255.0F)) -
                                  128);
}
[[nodiscard]] inline float decode_distance(float code) { return (code + 0.5F) / kStepsPerVoxel; }

[[nodiscard]] inline Eigen::Vector3i round_to_voxel(const Eigen::Vector3f& point) {
  return (point.array() + 0.5F).cast<int>();
}
/// Returns the center of `cell` of a `HalfResolutionVolume`, in voxel coordinates.
[[nodiscard]] inline Eigen::Vector3f get_half_cell_center(const Eigen::Vector3i& cell) {
  return 2 * cell.cast<float>().array() + 0.5F;
}

/// Returns the trilinear interpolation of `grid` at `position` in cell coordinates, or `border_value` outside it.
template <int Size>
[[nodiscard]] float sample_trilinear(const VoxelGrid<Size>& grid, const Eigen::Vector3f& position, float border_value) {
  if (!(position.minCoeff() >= 0 && position.maxCoeff() < Size - 1)) return border_value;
  const Eigen::Vector3i min_corner = position.cast<int>();
  const Eigen::Vector3f t = position - min_corner.cast<float>();
  const auto interpolate = [](float a, float b, float weight) { return a + (weight * (b - a)); };
  const auto interpolate_x = [&](int dy, int dz) {
    const std::int8_t* pair = &grid(min_corner.x(), min_corner.y() + dy, min_corner.z() + dz);
    return interpolate(pair[0], pair[1], t.x());
  };
  return interpolate(interpolate(interpolate_x(0, 0), interpolate_x(1, 0), t.y()),
                     interpolate(interpolate_x(0, 1), interpolate_x(1, 1), t.y()), t.z());
}

/// Returns the interpolated signed distance at `point`, in voxels. Points outside the grid have the maximum distance.
[[nodiscard]] inline float sample_sdf(const SdfVolume& volume, const Eigen::Vector3f& point) {
  return decode_distance(sample_trilinear(volume, point, kFarOutside + 0.5F));
}

/// Returns the value at `point` in voxel coordinates, as a fraction of `kFullScale`; zero outside the grid.
[[nodiscard]] inline float sample_fraction(const HalfResolutionVolume& volume, const Eigen::Vector3f& point) {
  return sample_trilinear(volume, (point.array() - 0.5F) / 2, 0) / kFullScale;
}

/// Calls `visit(Eigen::Vector3i)` for each integer point of `box`, inclusive.
template <typename Visitor>
void for_each_voxel(const Eigen::AlignedBox3i& box, const Visitor& visit) {
  const Eigen::Vector3i min_corner = box.min();
  const Eigen::Vector3i max_corner = box.max();
  for (int z = min_corner.z(); z <= max_corner.z(); ++z) {
    for (int y = min_corner.y(); y <= max_corner.y(); ++y) {
      for (int x = min_corner.x(); x <= max_corner.x(); ++x) visit(Eigen::Vector3i(x, y, z));
    }
  }
}

/// Returns the box from 0 to `size - 1` on each axis.
[[nodiscard]] inline Eigen::AlignedBox3i make_index_box(int size) {
  return {Eigen::Vector3i::Zero(), Eigen::Vector3i::Constant(size - 1)};
}

/// Returns the voxels within `padding` of `box` on each axis, excluding the grid's boundary layer, which stays outside.
[[nodiscard]] Eigen::AlignedBox3i get_padded_voxel_bounds(const Eigen::AlignedBox3f& box, float padding);

/// Returns the Boolean difference of `volume` and `subtrahend`.
[[nodiscard]] SdfVolume subtract_volume(const SdfVolume& volume, const SdfVolume& subtrahend);

/// Returns `volume` resampled from `source_grid` to `target_grid`.
[[nodiscard]] SdfVolume resample_volume(const SdfVolume& volume, const GridTransform& source_grid,
                                        const GridTransform& target_grid);
[[nodiscard]] HalfResolutionVolume resample_volume(const HalfResolutionVolume& volume, const GridTransform& source_grid,
                                                   const GridTransform& target_grid);

}  // namespace whittle
