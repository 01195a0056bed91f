#pragma once

#include <bit>
#include <bitset>

#include "core/geometry/volume.h"

namespace whittle {

/// One bit for each voxel along x.
using VoxelRow = std::bitset<kGridSize>;

/// Calls `visit(x)` for each set bit of `row`, in increasing order.
template <typename Visitor>
void for_each_set_bit(const VoxelRow& row, const Visitor& visit) {
  if (row.none()) return;
  for (int offset = 0; offset < kGridSize; offset += 64) {
    for (std::uint64_t word = ((row >> offset) & VoxelRow(~0ULL)).to_ullong(); word != 0; word &= word - 1) {
      visit(offset + std::countr_zero(word));
    }
  }
}

/// One inside bit per voxel, stored by row so that algorithms can skip empty space.
class OccupancyBitmap {
 public:
  explicit OccupancyBitmap(const SdfVolume& volume);

  [[nodiscard]] const VoxelRow& row(int y, int z) const { return rows_[(z * kGridSize) + y]; }
  /// Returns the voxels of row (`y`, `z`) whose successor along `axis` is on the other side of the surface.
  [[nodiscard]] VoxelRow find_crossings(int y, int z, int axis) const;
  /// Returns the bounding box of the centers of the inside voxels.
  [[nodiscard]] Eigen::AlignedBox3f compute_bounds() const;

 private:
  std::vector<VoxelRow> rows_;
};

}  // namespace whittle
