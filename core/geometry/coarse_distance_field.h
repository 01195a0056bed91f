#pragma once

#include "core/geometry/volume.h"

namespace whittle {

/// The approximate distance to a shape over the entire grid, including beyond the truncation of its SDF.
class CoarseDistanceField {
 public:
  explicit CoarseDistanceField(const SdfVolume& shape);

  /// Returns the distance from `point` to the shape, in voxels, with an error of a few voxels. If the shape is empty,
  /// returns the distance to the grid center.
  [[nodiscard]] float sample_distance(const Eigen::Vector3f& point) const;

 private:
  static constexpr int kCellSizeVoxels = 4;
  using CellGrid = VoxelGrid<kGridSize / kCellSizeVoxels>;

  CellGrid manhattan_distances_;  // In cells.
};

}  // namespace whittle
