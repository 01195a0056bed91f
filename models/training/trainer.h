#pragma once

#include <filesystem>
#include <functional>

#include "core/synthesis/shape_pack.h"
#include "models/device.h"

namespace whittle {

/// The networks that a run trains. All other networks are frozen.
enum class TrainingTarget : std::uint8_t {
  kVolume,   ///< The initial prediction and the scribble module.
  kSurface,  ///< Vox2Mesh and the point module, on the outputs of the volume networks.
  kSketch,   ///< The 2.5D sketch of a photo.
};

struct TrainingOptions {
  std::filesystem::path run_directory;         ///< Receives checkpoints and weights. An existing run is resumed.
  std::filesystem::path initial_weights_path;  ///< Optional, for a new run. It may omit some networks.
  std::filesystem::path dinov2_path = {};      ///< If empty, no photo captures are generated.
  std::filesystem::path sketch_weights_path = {};
  TrainingTarget target = TrainingTarget::kVolume;
  std::string ablated_layer = {};  ///< A layer to freeze at zero, which disables the branch that feeds it.
  DeviceChoice device = DeviceChoice::kAuto;
  int step_count = 20'000;
  double learning_rate = 0.0025;
  double decay_fraction = 0.7;  ///< The final fraction of the steps, over which the learning rate decays to zero.
  int thread_count = 2;
  int batches_per_step = 2;
  /// In single precision, LibTorch's CPU backward pass is slow for a batch size of 1.
  int batch_size = 2;
  int simulator_count = 1;      ///< The number of threads that generate samples.
  int replay_capacity = 96;     ///< The number of samples stored on the device, at 5 MB each.
  double max_sample_reuse = 2;  ///< The upper bound on the mean number of uses of a sample.
  double procedural_fraction = 0.55;
  double photo_fraction = 0.33;
  double time_limit_minutes = 0;  ///< If positive, the run saves a checkpoint and stops after this time.
  double schedule_minutes = 0;    ///< If positive, the schedule is compressed to end within this time.
  int checkpoint_interval = 250;
  int validation_interval = 2000;
  int validation_shape_count = 32;
  std::uint64_t seed = 0;
};

[[nodiscard]] inline std::filesystem::path get_output_weights_path(const TrainingOptions& options) {
  return options.run_directory /
         (options.target == TrainingTarget::kSketch ? "sketch.safetensors" : "whittle.safetensors");
}

/// Trains the networks on `shapes` and on procedural shapes, holding out every 20th of `shapes` for validation.
/// Calls `report_progress` periodically.
void train_networks(const ShapePack& shapes, const TrainingOptions& options,
                    const std::function<void(const std::string&)>& report_progress);

}  // namespace whittle
