#include "models/training/training_task.h"

#include <ATen/ops/stack.h>

namespace whittle {

LossValues backpropagate(const NamedTensors& losses) {
  std::vector<Tensor> loss_tensors;
  for (const auto& [name, loss] : losses) loss_tensors.push_back(loss);
  const Tensor stacked_losses = at::stack(loss_tensors);
  // The copy to the host synchronizes with the device, so it precedes the launch of the backward pass.
  const Tensor host_losses = stacked_losses.detach().cpu();
  stacked_losses.sum().backward();
  LossValues loss_values;
  for (const auto& [name, loss] : losses)
    loss_values.emplace(name, host_losses[std::ssize(loss_values)].item<double>());
  return loss_values;
}

}  // namespace whittle
