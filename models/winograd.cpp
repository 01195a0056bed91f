#include "models/winograd.h"

#include <ATen/Context.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/mkldnn_convolution.h>
#include <c10/core/GradMode.h>

#include <Eigen/Core>
#include <array>

#include "core/base/parallel.h"

namespace whittle {
namespace {

constexpr int kWinogradTileSize = 4;   // Output planes per tile.
constexpr int kWinogradTermCount = 6;  // Input planes per tile.
constexpr std::int64_t kWinogradChunkSize = 1024;

template <std::size_t Rows, std::size_t Columns>
using TransformMatrix = std::array<std::array<float, Columns>, Rows>;

// Interpolation at 0, 1, -1, 2, -2 and infinity.
constexpr TransformMatrix<kWinogradTermCount, kWinogradTermCount> kInputTransform{{{4, 0, -5, 0, 1, 0},
                                                                                   {0, -4, -4, 1, 1, 0},
                                                                                   {0, 4, -4, -1, 1, 0},
                                                                                   {0, -2, -1, 2, 1, 0},
                                                                                   {0, 2, -1, -2, 1, 0},
                                                                                   {0, 4, 0, -5, 0, 1}}};
constexpr TransformMatrix<kWinogradTermCount, 3> kKernelTransform{{{1.0F / 4, 0, 0},
                                                                   {-1.0F / 6, -1.0F / 6, -1.0F / 6},
                                                                   {-1.0F / 6, 1.0F / 6, -1.0F / 6},
                                                                   {1.0F / 24, 1.0F / 12, 1.0F / 6},
                                                                   {1.0F / 24, -1.0F / 12, 1.0F / 6},
                                                                   {0, 0, 1}}};
constexpr TransformMatrix<kWinogradTileSize, kWinogradTermCount> kOutputTransform{
    {{1, 1, 1, 1, 1, 0}, {0, 1, -1, 2, -2, 0}, {0, 1, 1, 4, 4, 0}, {0, 1, -1, 8, -8, 1}}};
constexpr int kBiasTermIndex = 1;

// For each tile, sets `get_target_plane(tile, row)` to the sum over columns of `get_source_plane(tile, column)`,
// weighted by `Weights[row][column]`.
template <auto Weights>
void transform_planes(std::int64_t tile_count, std::int64_t plane_size, const auto& get_source_plane,
                      const auto& get_target_plane) {
  parallel_for(tile_count, 1 + (kWinogradChunkSize / plane_size), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t tile_index = begin; tile_index < end; ++tile_index) {
      for (std::int64_t offset = 0; offset < plane_size; offset += kWinogradChunkSize) {
        const std::int64_t chunk_size = std::min(kWinogradChunkSize, plane_size - offset);
        const auto compute_weighted_sum = [&]<std::size_t... Column>(const auto& row, std::index_sequence<Column...>) {
          return ((row[Column] * Eigen::ArrayXf::Map(get_source_plane(tile_index, Column) + offset, chunk_size)) + ...);
        };
        for (std::size_t row = 0; row < Weights.size(); ++row) {
          Eigen::ArrayXf::Map(get_target_plane(tile_index, row) + offset, chunk_size) =
              compute_weighted_sum(Weights[row], std::make_index_sequence<Weights[0].size()>());
        }
      }
    }
  });
}

// Returns a function that maps the first two indices of the contiguous `tensor` to the address of that plane.
auto make_plane_accessor(const at::Tensor& tensor) {
  return [data = tensor.data_ptr<float>(), outer = tensor.stride(0), inner = tensor.stride(1)](
             std::int64_t outer_index, std::int64_t inner_index) {
    return data + (outer_index * outer) + (inner_index * inner);
  };
}

auto transpose_accessor(const auto& get_plane) {
  return
      [get_plane](std::int64_t outer_index, std::int64_t inner_index) { return get_plane(inner_index, outer_index); };
}

}  // namespace

// bfloat16 is excluded: the rounding error would be significant, and oneDNN is twice as fast in that precision.
bool should_use_winograd(const at::Tensor& volume, const at::Tensor& weight) {
  const bool needs_gradients = c10::GradMode::is_enabled() && (volume.requires_grad() || weight.requires_grad());
  return volume.is_cpu() && at::hasMKLDNN() && volume.scalar_type() == at::kFloat && !needs_gradients &&
         volume.size(0) == 1 && volume.size(1) % kWinogradTileSize == 0 && volume.size(1) / kWinogradTileSize > 2;
}

at::Tensor convolve_winograd(const at::Tensor& volume, const at::Tensor& weight, const at::Tensor& bias) {
  const at::Tensor input = volume.contiguous();
  const std::int64_t depth = input.size(1);
  const std::int64_t tile_count = depth / kWinogradTileSize;
  const std::int64_t out_channels = weight.size(0);

  const at::Tensor kernels = at::empty({kWinogradTermCount, out_channels, 3, 3, weight.size(4)});
  transform_planes<kKernelTransform>(out_channels, kernels.stride(1), make_plane_accessor(weight),
                                     transpose_accessor(make_plane_accessor(kernels)));

  const at::Tensor transformed_input =
      at::empty({kWinogradTermCount, tile_count, input.size(2), input.size(3), input.size(4)});
  const std::vector<float> padding(transformed_input.stride(1));
  const auto get_padded_plane = [&, planes = make_plane_accessor(input)](std::int64_t tile_index,
                                                                         std::int64_t plane_index) -> const float* {
    const std::int64_t z = (kWinogradTileSize * tile_index) + plane_index - 1;
    return z < 0 || z == depth ? padding.data() : planes(0, z);
  };
  transform_planes<kInputTransform>(tile_count, transformed_input.stride(1), get_padded_plane,
                                    transpose_accessor(make_plane_accessor(transformed_input)));

  std::array<at::Tensor, kWinogradTermCount> products;
  for (int term_index = 0; term_index < kWinogradTermCount; ++term_index) {
    products[term_index] =
        at::mkldnn_convolution(transformed_input[term_index].movedim(-1, 1), kernels[term_index].movedim(-1, 1),
                               term_index == kBiasTermIndex ? bias : at::Tensor(), {1, 1}, {1, 1}, {1, 1}, 1)
            .movedim(1, -1)
            .contiguous();
  }

  const at::Tensor output = at::empty({tile_count, kWinogradTileSize, input.size(2), input.size(3), out_channels});
  const std::int64_t plane_size = output.stride(1);
  const auto get_product_plane = [&](std::int64_t tile_index, std::int64_t term_index) {
    return static_cast<const float*>(products[term_index].const_data_ptr()) + (tile_index * plane_size);
  };
  transform_planes<kOutputTransform>(tile_count, plane_size, get_product_plane, make_plane_accessor(output));
  return output.flatten(0, 1).unsqueeze(0);
}

}  // namespace whittle
