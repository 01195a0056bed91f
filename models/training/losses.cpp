#include "models/training/losses.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/binary_cross_entropy_with_logits.h>

namespace whittle {
namespace {

// Returns the cross-entropy against a soft occupancy target derived from `distances`, minus the target's entropy.
// Voxels near the surface have a higher weight, so that thin structures with an uncertain position are not dropped.
Tensor compute_sdf_loss(const Tensor& logits, const Tensor& distances) {
  const Tensor target_logits = distances * -kLogitPerVoxel;
  const Tensor target_occupancy = target_logits.sigmoid();
  const Tensor weights = (distances.square() * -0.5).exp() * 2 + 1;
  return at::binary_cross_entropy_with_logits(logits, target_occupancy, weights) -
         at::binary_cross_entropy_with_logits(target_logits, target_occupancy, weights);
}

// Returns the finite-difference operator for each 2x2x2 stencil of a block: [voxel, 27 stencils x 3 axes].
Tensor make_block_gradient_matrix() {
  std::vector<float> matrix;
  for_each_voxel(make_index_box(kVoxelsPerCellSide), [&](const Eigen::Vector3i& voxel) {
    for (int axis = 0; axis < 3; ++axis) {
      for_each_voxel(make_index_box(kVoxelsPerCellSide - 1), [&](const Eigen::Vector3i& stencil_origin) {
        const bool is_in_stencil = make_index_box(2).contains(voxel - stencil_origin);
        matrix.push_back(is_in_stencil ? static_cast<float>((2 * (voxel - stencil_origin)[axis]) - 1) / 4 : 0);
      });
    }
  });
  return make_tensor_view(matrix, {kVoxelsPerBlock, -1}).clone();
}

Tensor compute_normal_loss(const Tensor& logits, const Tensor& distances) {
  static const Tensor kGradientMatrix = make_block_gradient_matrix();
  const Tensor gradient_operator = kGradientMatrix.to(logits.device(), at::kFloat, true);
  const auto compute_gradients = [&](const Tensor& values) {
    return values.flatten(1).mm(gradient_operator).unflatten(1, {3, -1});
  };
  const auto normalize_vectors = [](const Tensor& vectors) {
    return vectors * (vectors.square().sum(1, true) + 0.01).rsqrt();
  };
  const Tensor target_gradients = compute_gradients(distances);
  const Tensor center_distances =
      distances.flatten(1).mm(gradient_operator.narrow(1, 0, target_gradients.size(2)).abs() / 2);
  const Tensor weights = (center_distances.square() * -1).exp() * (target_gradients.square().sum(1) > 0.4);
  const Tensor errors =
      ((normalize_vectors(compute_gradients(logits) / -kLogitPerVoxel) - normalize_vectors(target_gradients))
           .square()
           .sum(1) +
       1e-3)
          .sqrt();
  return (errors * weights).sum() / (weights.sum() + 1);
}

Tensor compute_sphere_loss(const Tensor& completed_map, const Tensor& target_map) {
  const Tensor surface_mask = (target_map > 0).to(at::kFloat);
  return ((completed_map.select(-1, 0) - target_map).abs() * surface_mask).mean() +
         0.2 * at::binary_cross_entropy_with_logits(completed_map.select(-1, 1), surface_mask);
}

}  // namespace

NamedTensors compute_losses(const ShapeNetwork& network, const TrainingSample& sample) {
  const ShapeNetwork::Output output = network.forward(sample.input);
  const Tensor& corner_indices = sample.corner_indices;
  const Tensor batch_offsets =
      (at::arange(corner_indices.size(0), corner_indices.options()) * kLatticeCellCount).view({-1, 1, 1});
  const Tensor logits =
      network.decoder().decode_interpolated_logits(output.features, (corner_indices + batch_offsets).flatten(0, 1).t());
  const Tensor target_distances = sample.block_distances.flatten(0, 1);
  const Tensor lattice_loss =
      compute_sdf_loss(network.decoder().decode_lattice_logits(output.features), sample.lattice_distances.flatten());
  NamedTensors losses{{output.views ? "shape" : "guess", compute_sdf_loss(logits, target_distances) + lattice_loss},
                      {"normals", 0.15 * compute_normal_loss(logits, target_distances)}};
  const auto compute_mask_loss = [](const Tensor& predicted, const Tensor& mask) {
    return at::binary_cross_entropy_with_logits(predicted, mask.to(at::kFloat));
  };
  if (output.views) {
    losses["silhouette"] = 2 * compute_mask_loss(output.views->silhouette, sample.silhouette);
    losses["sides"] = 0.3 * compute_mask_loss(output.views->side_silhouettes, sample.side_silhouettes);
  } else {
    losses["sphere"] = compute_sphere_loss(output.sphere, sample.spherical_map);
  }
  return losses;
}

}  // namespace whittle
