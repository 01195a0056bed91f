#include "core/geometry/occupancy.h"

#include <cstring>

namespace whittle {
namespace {

std::uint64_t pack_64_sign_bits(const std::int8_t* codes) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t bits = 0;
  for (int i = 0; i < 64; i += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, codes + i, sizeof word);
    // The product gathers the top bit of each byte in its top byte.
    bits |= ((word & 0x8080808080808080ULL) * 0x0002040810204081ULL >> 56) << i;
  }
  return bits;
}

}  // namespace

OccupancyBitmap::OccupancyBitmap(const SdfVolume& volume) : rows_(static_cast<std::size_t>(kGridSize) * kGridSize) {
  const std::int8_t* codes = volume.cells.data();
  for (VoxelRow& row : rows_) {
    row = VoxelRow(pack_64_sign_bits(codes + 64)) << 64 | VoxelRow(pack_64_sign_bits(codes));
    codes += kGridSize;
  }
}

VoxelRow OccupancyBitmap::find_crossings(int y, int z, int axis) const {
  const VoxelRow& current_row = row(y, z);
  if (axis == 0) return (current_row ^ (current_row >> 1)).reset(kGridSize - 1);
  if (axis == 1) return current_row ^ row(std::min(y + 1, kGridSize - 1), z);
  return current_row ^ row(y, std::min(z + 1, kGridSize - 1));
}

Eigen::AlignedBox3f OccupancyBitmap::compute_bounds() const {
  Eigen::AlignedBox2i row_bounds;
  VoxelRow occupied_columns;
  for (int z = 0; z < kGridSize; ++z) {
    for (int y = 0; y < kGridSize; ++y) {
      if (row(y, z).none()) continue;
      row_bounds.extend(Eigen::Vector2i(y, z));
      occupied_columns |= row(y, z);
    }
  }
  Eigen::AlignedBox3f box;
  for_each_set_bit(occupied_columns, [&](int x) {
    box.extend(Eigen::Vector3i(x, row_bounds.min().x(), row_bounds.min().y()).cast<float>());
    box.extend(Eigen::Vector3i(x, row_bounds.max().x(), row_bounds.max().y()).cast<float>());
  });
  return box;
}

}  // namespace whittle
