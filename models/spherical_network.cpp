#include "models/spherical_network.h"

#include <ATen/ops/cat.h>

#include "models/network_inputs.h"

namespace whittle {

SphericalNetwork::SphericalNetwork(ParameterStore& parameters)
    : stem_(parameters, "sphere.stem", kSphereChannelCount, 16),
      body_(parameters, "sphere.body", ConvolutionDomain::kSphere,
            {{16, 1, 1}, {32, 1, 1}, {48, 1, 1}, {64, 1, 0}, {64, 1, 1}}),
      head_(parameters, "sphere.head", 16, 2, 0.1) {
  const SphereLookup lookup = make_sphere_lookup();
  cell_pixel_indices_ = make_tensor_view(lookup.pixel_indices, {1, -1}).clone().to(parameters.options().device());
  cell_radii_ = make_tensor_view(lookup.radii, {1, -1}).clone().to(parameters.options().device());
}

Tensor SphericalNetwork::inpaint_map(const Tensor& partial_map) const {
  return head_(body_(stem_(partial_map))).to(at::kFloat);
}

Tensor SphericalNetwork::back_project_map(const Tensor& completed_map) const {
  const Tensor cell_samples = gather_spatial(completed_map, cell_pixel_indices_.expand({completed_map.size(0), -1}));
  const Tensor probability = cell_samples.select(2, 1).sigmoid();
  const Tensor signed_depth = ((cell_samples.select(2, 0) - cell_radii_) * 8).clamp(-1, 1) * probability;
  return at::cat({signed_depth.unsqueeze(2), probability.unsqueeze(2)}, 2)
      .view({-1, kLatticeSize, kLatticeSize, kLatticeSize, kOutputChannelCount});
}

}  // namespace whittle
