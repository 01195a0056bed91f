#pragma once

#include "core/geometry/volume.h"
#include "models/layers.h"
#include "models/network_inputs.h"

namespace whittle {

/// The decoder outputs occupancy logits. Where it is confident, the logit decreases by this amount per voxel outward,
/// so one value encodes both a signed distance and a probability.
inline constexpr float kLogitPerVoxel = 2.5F;

/// A block is the 4x4x4 voxels between the centers of eight lattice cells, and is indexed by the lowest of those cells.
inline constexpr int kVoxelsPerBlock = kVoxelsPerCellSide * kVoxelsPerCellSide * kVoxelsPerCellSide;
using BlockList = std::vector<Eigen::Vector3i>;

[[nodiscard]] inline Eigen::Vector3i get_first_block_voxel(const Eigen::Vector3i& block) {
  return kVoxelsPerCellSide * block.array() + kVoxelsPerCellSide / 2;
}

[[nodiscard]] std::array<int, 8> get_corner_cell_indices(const Eigen::Vector3i& block);

/// Returns the blocks that may contain the surface. `lattice_distances` is the signed distance in voxels per cell.
[[nodiscard]] BlockList find_near_surface_blocks(const float* lattice_distances);

/// Decodes lattice features to a full-resolution SDF by applying an MLP to the features interpolated at each voxel.
/// All voxels of a cell share the weights, which avoids grid artifacts on flat faces. It runs only near the surface.
/// `features` is [z, y, x, channel]. Cell indices may run through the concatenated features of several shapes.
class SdfDecoder {
 public:
  static constexpr int kChannelCount = 24;

  explicit SdfDecoder(ParameterStore& parameters);

  /// Returns the logits at the lattice cell centers, flattened.
  [[nodiscard]] Tensor decode_lattice_logits(const Tensor& features) const;
  /// Returns the logits [block, voxel] of the blocks whose corner cells are `corner_indices`, [8, block].
  [[nodiscard]] Tensor decode_interpolated_logits(const Tensor& features, const Tensor& corner_indices) const;
  [[nodiscard]] SdfVolume decode_volume(const Tensor& features) const;

 private:
  [[nodiscard]] Tensor decode_block_logits(const Tensor& features, const BlockList& blocks) const;
  [[nodiscard]] Tensor compute_logits(Tensor features) const;  // May overwrite `features`.

  Linear hidden_layer_;
  Linear output_layer_;
  Tensor interpolation_weights_;  // [voxel of a block, corner]
};

}  // namespace whittle
