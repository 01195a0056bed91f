#pragma once

#include "models/layers.h"

namespace whittle {

/// Muon (orthogonalized momentum) for the weights of wide layers, and Adam for all other parameters. The C++ API of
/// LibTorch 2.10 has no Muon. Master weights are kept in single precision, so the network may use bfloat16.
class Optimizer {
 public:
  /// Enables gradients for `parameters`.
  explicit Optimizer(const ParameterStore& parameters);

  /// Applies and clears the gradients. Parameters without a gradient are skipped.
  void step(double learning_rate) { step_shard(learning_rate, 0, 1); }
  /// Runs `step` on shard `shard_index` of `shard_count` of the parameters, so that threads can update in parallel.
  void step_shard(double learning_rate, int shard_index, int shard_count);

  /// Returns the master weights by parameter name.
  [[nodiscard]] NamedTensors get_weights() const;
  /// Returns the master weights and the moving averages.
  [[nodiscard]] NamedTensors get_state() const;
  /// Loads the weights, and any moving averages, from `saved_state`.
  void restore_state(const NamedTensors& saved_state);
  /// Sets the parameters of `layer_name` to zero and excludes them from training.
  void freeze_at_zero(const std::string& layer_name);

 private:
  struct ParameterState {
    std::string name;
    Tensor parameter;
    Tensor master_weight;
    Tensor momentum;
    Tensor variance;  // Undefined for Muon parameters.
  };

  static void update_parameter(ParameterState& parameter_state, double learning_rate);

  const ParameterStore& parameters_;
  std::vector<ParameterState> parameter_states_;
};

}  // namespace whittle
