#pragma once

#include "core/annotation/snapshot.h"
#include "core/geometry/metrics.h"
#include "models/network_predictor.h"
#include "models/shape_network.h"
#include "models/training/training_task.h"

namespace whittle {

/// Accumulates the Vox2Mesh gradients for a random spherical region of `surface`. `ground_truth` is in the voxel
/// coordinates of `state`.
LossValues train_vox2mesh(const ShapeNetwork& network, const ShapeState& state, const SurfaceMesh& surface,
                          const SurfaceSample& ground_truth, Random& random);

/// Accumulates the point module gradients for one simulated drag, and then applies the drag to `snapshot`.
LossValues train_point_module(const ShapeNetwork& network, Snapshot& snapshot, const SurfaceSample& ground_truth,
                              Random& random);

/// Trains Vox2Mesh and the point module on the outputs of the frozen volume networks. Generating a shape costs as much
/// as many training samples, so the worker keeps a pool of shapes and reuses each several times.
class SurfaceWorker final : public TrainingWorker {
 public:
  SurfaceWorker(std::shared_ptr<const ShapeNetwork> network, const EpisodeSource& source, int batch_size,
                std::uint64_t seed);

  LossValues train_batch() override;

 private:
  struct SurfaceSampleState {
    ShapeState state;
    SurfaceMesh surface;
    SurfaceSample ground_truth;
    std::optional<SurfaceSample> drag_target;  ///< If set, drags target this surface instead of `ground_truth`.
    Snapshot dragged_snapshot;
    int remaining_drag_count;
  };

  [[nodiscard]] ShapeState simulate_next_state();
  [[nodiscard]] SurfaceSampleState make_sample_state();
  [[nodiscard]] SurfaceSampleState& select_sample_state();

  std::shared_ptr<const ShapeNetwork> network_;
  std::shared_ptr<const ShapePredictor> predictor_;
  const EpisodeSource& source_;
  int batch_size_;
  Random random_;
  Episode episode_;
  int remaining_round_count_ = 0;
  std::vector<SurfaceSampleState> sample_pool_;
};

}  // namespace whittle
