#include "models/training/optimizer.h"

#include <ATen/ops/addmm.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/GradMode.h>

namespace whittle {
namespace {

constexpr double kMomentum = 0.92;
constexpr double kVarianceDecay = 0.99;
constexpr double kWeightDecay = 0.04;
constexpr double kAdamLearningRateScale = 0.35;

// Approximates the nearest semi-orthogonal matrix to `matrix` by Newton-Schulz iteration (Jordan et al. 2024).
Tensor orthogonalize_matrix(const Tensor& matrix, at::ScalarType type) {
  const bool is_tall = matrix.size(0) > matrix.size(1);
  Tensor x = (matrix / (matrix.norm() + 1e-12)).to(type);
  if (is_tall) x = x.t();
  for (int i = 0; i < 5; ++i) {
    const Tensor gram = x.mm(x.t());
    x = at::addmm(x, at::addmm(gram, gram, gram, -4.7750, 2.0315), x, 3.4445);
  }
  return is_tall ? x.t() : x;
}

}  // namespace

Optimizer::Optimizer(const ParameterStore& parameters) : parameters_(parameters) {
  for (const auto& [name, parameter] : parameters.named_tensors()) {
    const Tensor master_weight = parameter.detach().to(at::kFloat, false, true);
    const bool is_wide =
        master_weight.dim() > 1 && master_weight.size(0) >= 16 && master_weight.numel() / master_weight.size(0) >= 16;
    parameter_states_.push_back({.name = name,
                                 .parameter = parameter.requires_grad_(),
                                 .master_weight = master_weight,
                                 .momentum = at::zeros_like(master_weight),
                                 .variance = is_wide ? Tensor() : at::zeros_like(master_weight)});
  }
  std::ranges::stable_sort(parameter_states_, {},
                           [](const ParameterState& parameter_state) { return parameter_state.master_weight.numel(); });
}

void Optimizer::update_parameter(ParameterState& parameter_state, double learning_rate) {
  const Tensor gradient = parameter_state.parameter.grad().to(at::kFloat).nan_to_num_(0, 0, 0);
  parameter_state.momentum.lerp_(gradient, 1 - kMomentum);
  if (parameter_state.variance.defined()) {
    parameter_state.variance.lerp_(gradient.square(), 1 - kVarianceDecay);
    parameter_state.master_weight.addcdiv_(parameter_state.momentum, parameter_state.variance.sqrt() + 1e-8,
                                           -learning_rate * kAdamLearningRateScale);
  } else {
    const Tensor nesterov_momentum = gradient.lerp_(parameter_state.momentum, kMomentum).flatten(1);
    const Tensor direction = orthogonalize_matrix(nesterov_momentum, parameter_state.parameter.scalar_type())
                                 .reshape_as(parameter_state.master_weight);
    parameter_state.master_weight.mul_(1 - (learning_rate * kWeightDecay))
        .add_(direction.to(at::kFloat), -learning_rate);
  }
  parameter_state.parameter.copy_(parameter_state.master_weight);
  parameter_state.parameter.mutable_grad().reset();
}

void Optimizer::step_shard(double learning_rate, int shard_index, int shard_count) {
  const c10::NoGradGuard no_gradients;
  for (int i = shard_index; i < std::ssize(parameter_states_); i += shard_count) {
    if (parameter_states_[i].parameter.grad().defined()) update_parameter(parameter_states_[i], learning_rate);
  }
}

NamedTensors Optimizer::get_weights() const {
  NamedTensors weights;
  for (const ParameterState& parameter_state : parameter_states_)
    weights[parameter_state.name] = parameter_state.master_weight;
  return weights;
}

NamedTensors Optimizer::get_state() const {
  NamedTensors tensors = get_weights();
  for (const ParameterState& parameter_state : parameter_states_) {
    tensors[parameter_state.name + ":momentum"] = parameter_state.momentum;
    if (parameter_state.variance.defined()) tensors[parameter_state.name + ":variance"] = parameter_state.variance;
  }
  return tensors;
}

void Optimizer::restore_state(const NamedTensors& saved_state) {
  parameters_.assign_values(saved_state);
  for (const auto& [name, tensor] : this->get_state()) {
    if (saved_state.contains(name)) tensor.copy_(saved_state.at(name));
  }
}

void Optimizer::freeze_at_zero(const std::string& layer_name) {
  for (const ParameterState& parameter_state : parameter_states_) {
    if (parameter_state.name.starts_with(layer_name + "."))
      parameter_state.parameter.requires_grad_(false).copy_(parameter_state.master_weight.zero_());
  }
}

}  // namespace whittle
