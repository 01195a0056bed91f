#pragma once

#include <array>

#include "models/shape_network.h"
#include "models/training/episodes.h"

namespace whittle {

/// The input and targets of the volume networks at one step of an episode. The first axis of every tensor is the batch.
struct TrainingSample {
  ShapeNetwork::Input input;
  Tensor lattice_distances;  ///< The ground-truth signed distance per lattice cell.
  Tensor corner_indices;     ///< The corner cells of the sampled near-surface blocks, [batch, block, 8].
  Tensor block_distances;    ///< The ground-truth signed distances in the sampled blocks, [batch, block, voxel].
  Tensor spherical_map;      ///< Defined only for an initial prediction.
  Tensor silhouette;         ///< Defined only for a scribble round.
  Tensor side_silhouettes;   ///< Defined only for a scribble round.

  [[nodiscard]] bool get_batch_key() const { return spherical_map.defined(); }
  [[nodiscard]] std::array<Tensor*, 12> get_tensors() {
    ViewBatch& views = input.views;
    return {&input.volume,
            &input.sphere,
            &views.image,
            &views.grid_cell_indices,
            &views.view_cell_indices,
            &views.half_cell_pixel_indices,
            &lattice_distances,
            &corner_indices,
            &block_distances,
            &spherical_map,
            &silhouette,
            &side_silhouettes};
  }
};

/// `input` must be built from `episode.state`. Blocks are sampled near the surfaces of the ground truth and
/// `prediction`.
[[nodiscard]] TrainingSample make_training_sample(const Episode& episode, ShapeNetwork::Input input,
                                                  const SdfVolume& prediction, Random& random);

/// Augments a sample by a rotation or reflection of the grid that preserves the z axis.
class SymmetryAugmentation {
 public:
  static constexpr int kSymmetryCount = 8;

  /// Bit 0 of `symmetry_index` reflects x, bit 1 reflects y, and bit 2 swaps x and y.
  SymmetryAugmentation(int symmetry_index, at::Device device);
  [[nodiscard]] TrainingSample operator()(TrainingSample sample) const;

 private:
  // The `source_` tables map a transformed index to the original index.
  Tensor source_cell_indices_;
  Tensor source_half_cell_indices_;
  Tensor source_channel_indices_;
  Tensor source_sphere_columns_;
  Tensor target_cell_indices_;  // Maps an original index to the transformed index.
};

}  // namespace whittle
