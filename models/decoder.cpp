#include "models/decoder.h"

#include <ATen/Parallel.h>
#include <c10/core/GradMode.h>

#include <span>

namespace whittle {
namespace {

// A thin structure through the center of a block is about two voxels from the block's corners.
constexpr float kNearSurfaceMaxDistance = 2.3F;
constexpr float kNearSurfaceMinDistance = -1.5F;
constexpr std::size_t kCpuBlockBatchSize = 256;  // The activations of this many blocks fit in the CPU cache.

using CornerValues = Eigen::Matrix<float, 8, 1>;
using TrilinearWeightMatrix = Eigen::Matrix<float, kVoxelsPerBlock, 8>;

CornerValues get_block_corner_values(const float* lattice_distances, const Eigen::Vector3i& block) {
  return Eigen::Map<const Eigen::VectorXf>(lattice_distances, kLatticeCellCount)(get_corner_cell_indices(block));
}

const TrilinearWeightMatrix& get_trilinear_weights() {
  static const TrilinearWeightMatrix kWeights =
      TrilinearWeightMatrix::NullaryExpr([](Eigen::Index voxel, Eigen::Index corner) {
        float weight = 1;
        for (int axis = 0; axis < 3; ++axis) {
          const float fraction =
              (static_cast<float>((voxel >> (2 * axis)) % kVoxelsPerCellSide) + 0.5F) / kVoxelsPerCellSide;
          weight *= (corner >> axis) % 2 == 1 ? fraction : 1 - fraction;
        }
        return weight;
      });
  return kWeights;
}

void write_block_distances(const Eigen::Vector3i& block, const float* distances, SdfVolume& volume) {
  std::array<std::int8_t, kVoxelsPerBlock> encoded_distances{};
  std::ranges::transform(std::span(distances, kVoxelsPerBlock), encoded_distances.begin(), encode_distance);
  const Eigen::Vector3i first_voxel = get_first_block_voxel(block);
  for (int row = 0; row < kVoxelsPerCellSide * kVoxelsPerCellSide; ++row) {
    std::copy_n(encoded_distances.begin() + static_cast<std::ptrdiff_t>(row) * kVoxelsPerCellSide, kVoxelsPerCellSide,
                &volume(first_voxel.x(), first_voxel.y() + (row % kVoxelsPerCellSide),
                        first_voxel.z() + (row / kVoxelsPerCellSide)));
  }
}

bool is_block_near_surface(const CornerValues& corners) {
  return corners.minCoeff() < kNearSurfaceMaxDistance && corners.maxCoeff() > kNearSurfaceMinDistance;
}

SdfVolume interpolate_far_field(const float* lattice_distances) {
  SdfVolume volume(kFarOutside);
  for_each_voxel(make_index_box(kLatticeSize - 1), [&](const Eigen::Vector3i& block) {
    const CornerValues corners = get_block_corner_values(lattice_distances, block);
    if (corners.minCoeff() >= kTruncation || is_block_near_surface(corners)) return;
    const Eigen::Matrix<float, kVoxelsPerBlock, 1> distances = get_trilinear_weights().lazyProduct(corners);
    write_block_distances(block, distances.data(), volume);
  });
  return volume;
}

Tensor convert_logits_to_distances(const Tensor& logits) {
  return (logits / -kLogitPerVoxel).nan_to_num(kTruncation).cpu().contiguous();
}

}  // namespace

std::array<int, 8> get_corner_cell_indices(const Eigen::Vector3i& block) {
  std::array<int, 8> cell_indices{};
  for (int i = 0; i < 8; ++i) {
    cell_indices[i] =
        VoxelGrid<kLatticeSize>::to_index(block.x() + (i % 2), block.y() + (i / 2 % 2), block.z() + (i / 4));
  }
  return cell_indices;
}

BlockList find_near_surface_blocks(const float* lattice_distances) {
  BlockList blocks;
  for_each_voxel(make_index_box(kLatticeSize - 1), [&](const Eigen::Vector3i& block) {
    if (is_block_near_surface(get_block_corner_values(lattice_distances, block))) blocks.push_back(block);
  });
  return blocks;
}

SdfDecoder::SdfDecoder(ParameterStore& parameters)
    : hidden_layer_(parameters, "decoder.hidden", kChannelCount, 16, 1.4),
      output_layer_(parameters, "decoder.out", 16, 1) {
  const std::vector<float> weights(get_trilinear_weights().data(),
                                   get_trilinear_weights().data() + TrilinearWeightMatrix::SizeAtCompileTime);
  interpolation_weights_ = make_tensor_view(weights, {8, kVoxelsPerBlock}).t().contiguous().to(parameters.options());
}

Tensor SdfDecoder::compute_logits(Tensor features) const {
  // The first channel is a skip connection, so the two layers only have to learn the non-smooth residual. The output is
  // scaled so that unit-variance features span the logit range, and biased so that an untrained network predicts empty.
  const Tensor skip_channel = features.select(-1, 0).to(at::kFloat, false, true);
  const Tensor residual = output_layer_(relu_inplace(hidden_layer_(relu_inplace(std::move(features))))).squeeze(-1);
  return (skip_channel + residual.to(at::kFloat)) * 3 - 4;
}

Tensor SdfDecoder::decode_lattice_logits(const Tensor& features) const {
  return compute_logits(features.view({-1, kChannelCount}).clone());
}

Tensor SdfDecoder::decode_interpolated_logits(const Tensor& features, const Tensor& corner_indices) const {
  // The corner-major layout makes the interpolation of all blocks a single matrix product.
  const Tensor corner_features =
      features.view({-1, kChannelCount}).index_select(0, corner_indices.flatten()).view({8, -1});
  return compute_logits(interpolation_weights_.mm(corner_features).view({-1, kChannelCount}))
      .view({kVoxelsPerBlock, -1})
      .t();
}

Tensor SdfDecoder::decode_block_logits(const Tensor& features, const BlockList& blocks) const {
  // The batch is padded to one of a few sizes, because oneDNN compiles a kernel per tensor size.
  const std::size_t padded_block_count =
      (blocks.size() + kCpuBlockBatchSize - 1) / kCpuBlockBatchSize * kCpuBlockBatchSize;
  std::vector<std::int64_t> cell_indices(8 * padded_block_count);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const std::array corners = get_corner_cell_indices(blocks[i]);
    for (std::size_t corner = 0; corner < 8; ++corner)
      cell_indices[(corner * padded_block_count) + i] = corners[corner];
  }
  return decode_interpolated_logits(features, make_tensor_view(cell_indices, {8, -1}).to(features.device()))
      .narrow(0, 0, std::ssize(blocks));
}

SdfVolume SdfDecoder::decode_volume(const Tensor& features) const {
  const c10::NoGradGuard no_gradients;
  const Tensor lattice_distances = convert_logits_to_distances(decode_lattice_logits(features));
  SdfVolume sdf = interpolate_far_field(lattice_distances.data_ptr<float>());
  const BlockList blocks = find_near_surface_blocks(lattice_distances.data_ptr<float>());
  const std::size_t batch_size = features.is_cpu() ? kCpuBlockBatchSize : kLatticeCellCount;
  // A batch is too small for intra-op parallelism, so each thread processes complete batches.
  at::parallel_for(
      0, static_cast<std::int64_t>((blocks.size() + batch_size - 1) / batch_size), 1,
      [&](std::size_t begin, std::size_t end) {
        const c10::NoGradGuard thread_no_gradients;
        for (std::size_t batch_begin = begin * batch_size; batch_begin < end * batch_size; batch_begin += batch_size) {
          const std::span batch_blocks =
              std::span(blocks).subspan(batch_begin, std::min(batch_size, blocks.size() - batch_begin));
          const Tensor distances =
              convert_logits_to_distances(decode_block_logits(features, {batch_blocks.begin(), batch_blocks.end()}));
          for (std::size_t i = 0; i < batch_blocks.size(); ++i)
            write_block_distances(batch_blocks[i], distances.data_ptr<float>() + (i * kVoxelsPerBlock), sdf);
        }
      });
  return sdf;
}

}  // namespace whittle
