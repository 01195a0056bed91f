#include "core/geometry/coarse_distance_field.h"

#include "core/geometry/occupancy.h"

namespace whittle {
namespace {

constexpr std::int8_t kInfiniteCellDistance = 120;

}  // namespace

CoarseDistanceField::CoarseDistanceField(const SdfVolume& shape) : manhattan_distances_(kInfiniteCellDistance) {
  constexpr int kSize = CellGrid::kSize;
  const OccupancyBitmap occupancy(shape);
  for (int z = 0; z < kSize; ++z) {
    for (int y = 0; y < kSize; ++y) {
      VoxelRow row_union;
      for (int row_index = 0; row_index < kCellSizeVoxels * kCellSizeVoxels; ++row_index) {
        row_union |= occupancy.row((kCellSizeVoxels * y) + (row_index % kCellSizeVoxels),
                                   (kCellSizeVoxels * z) + (row_index / kCellSizeVoxels));
      }
      for_each_set_bit(row_union, [&](int x) { manhattan_distances_(x / kCellSizeVoxels, y, z) = 0; });
    }
  }
  if (std::ranges::min(manhattan_distances_.cells) > 0) manhattan_distances_(Eigen::Vector3i::Constant(kSize / 2)) = 0;
  // A forward and a backward sweep; the backward sweep is a forward sweep over the reversed array.
  for (int pass = 0; pass < 2; ++pass) {
    for_each_voxel(make_index_box(kSize), [&](const Eigen::Vector3i& cell) {
      for (int axis = 0; axis < 3; ++axis) {
        if (cell[axis] == 0) continue;
        manhattan_distances_(cell) =
            std::min(manhattan_distances_(cell),
                     static_cast<std::int8_t>(manhattan_distances_(cell - Eigen::Vector3i::Unit(axis)) + 1));
      }
    });
    std::ranges::reverse(manhattan_distances_.cells);
  }
}

float CoarseDistanceField::sample_distance(const Eigen::Vector3f& point) const {
  const Eigen::Array3f cell = ((point.array() + 0.5F) / kCellSizeVoxels) - 0.5F;
  return kCellSizeVoxels *
         sample_trilinear(manhattan_distances_, cell.max(0.0F).min(CellGrid::kSize - 1.001F), kInfiniteCellDistance);
}

}  // namespace whittle
