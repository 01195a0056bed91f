#pragma once

#include "models/layers.h"
#include "models/training/episodes.h"
#include "models/training/trainer.h"

namespace whittle {

/// Losses by name.
using LossValues = std::map<std::string, double>;

/// Accumulates the gradients of the sum of `losses` in the parameters, and returns the loss values.
LossValues backpropagate(const NamedTensors& losses);

/// The per-thread state of a training run.
class TrainingWorker {
 public:
  virtual ~TrainingWorker() = default;

  /// Accumulates the gradients of one batch in the network's parameters, and returns the batch's losses.
  virtual LossValues train_batch() = 0;
};
using TrainingWorkerList = std::vector<std::unique_ptr<TrainingWorker>>;

/// A network with its training and validation procedures.
class TrainingTask {
 public:
  virtual ~TrainingTask() = default;

  [[nodiscard]] virtual const ParameterStore& parameters() const = 0;
  /// Returns one worker per thread. Precondition: the parameters are initialized.
  [[nodiscard]] virtual TrainingWorkerList create_workers(Random& seed_generator) = 0;
  virtual void on_step_finished(int /*step*/) {}
  /// Returns the number of samples that the simulator threads have produced; zero if the workers generate their own.
  [[nodiscard]] virtual std::int64_t get_produced_sample_count() const = 0;
  [[nodiscard]] virtual std::string run_validation() const = 0;
};

struct DatasetSplit {
  EpisodeSource training;
  EpisodeSource validation;
};

/// Returns the task for the volume or surface networks, with the level sizes of `initial_weights`, which may be empty.
[[nodiscard]] std::unique_ptr<TrainingTask> make_shape_training_task(DatasetSplit datasets,
                                                                     const TrainingOptions& options,
                                                                     const NamedTensors& initial_weights);
[[nodiscard]] std::unique_ptr<TrainingTask> make_sketch_training_task(DatasetSplit datasets,
                                                                      const TrainingOptions& options);

}  // namespace whittle
