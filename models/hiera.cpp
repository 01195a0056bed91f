#include "models/hiera.h"

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/max_pool2d.h>
#include <ATen/ops/upsample_bicubic2d.h>

namespace whittle {
namespace {

constexpr double kHieraEpsilon = 1e-6;
constexpr int kHieraHeadWidth = 96;
constexpr int kGlobalAttentionWindow = 0;

// Returns each block's attention window size, by stage. The first block of every stage after the first downsamples
// by 2.
const std::array<std::vector<int>, 4>& get_hiera_window_sizes() {
  static const std::array<std::vector<int>, 4> kWindowSizes{
      {{8}, {8, 4}, {4, 14, kGlobalAttentionWindow, 14, kGlobalAttentionWindow, 14, kGlobalAttentionWindow}, {14, 7}}};
  return kWindowSizes;
}

Tensor max_pool_2x2(const Tensor& features) { return at::max_pool2d(features.movedim(-1, 1), 2).movedim(1, -1); }

Tensor compute_window_attention(const PretrainedWeights& attention, const Tensor& features, std::int64_t window_size,
                                bool should_downsample) {
  const std::int64_t map_size = features.size(1);
  if (window_size == kGlobalAttentionWindow) window_size = map_size;
  const std::int64_t windows_per_side = (map_size + window_size - 1) / window_size;
  const std::int64_t padding = (windows_per_side * window_size) - map_size;
  const Tensor padded = padding > 0 ? at::constant_pad_nd(features, {0, 0, 0, padding, 0, padding}) : features;
  const Tensor windows =
      padded.view({windows_per_side, window_size, windows_per_side, window_size, -1}).transpose(1, 2).flatten(0, 1);
  const std::vector<Tensor> qkv = attention.apply_linear("qkv", windows).chunk(3, -1);
  const Tensor queries = should_downsample ? max_pool_2x2(qkv[0]) : qkv[0];
  const std::int64_t query_window_size = queries.size(1);
  const Tensor attention_output = compute_attention(queries.flatten(1, 2), qkv[1].flatten(1, 2), qkv[2].flatten(1, 2),
                                                    static_cast<int>(queries.size(3) / kHieraHeadWidth));
  const std::int64_t output_size = should_downsample ? map_size / 2 : map_size;
  const Tensor merged =
      attention_output.reshape({windows_per_side, windows_per_side, query_window_size, query_window_size, -1})
          .transpose(1, 2)
          .reshape({1, windows_per_side * query_window_size, windows_per_side * query_window_size, -1});
  return attention.apply_linear("proj", merged.narrow(1, 0, output_size).narrow(2, 0, output_size));
}

Tensor apply_hiera_block(const PretrainedWeights& block, const Tensor& input, int window_size) {
  const bool should_downsample = block.has_tensor("proj.weight");
  const Tensor normalized = block.apply_layer_norm("layer_norm1", input, kHieraEpsilon);
  const Tensor features = compute_window_attention(block / "attn", normalized, window_size, should_downsample)
                              .add_(should_downsample ? max_pool_2x2(block.apply_linear("proj", normalized)) : input);
  Tensor hidden = block.apply_linear("mlp.proj_in", block.apply_layer_norm("layer_norm2", features, kHieraEpsilon));
  return block.apply_linear("mlp.proj_out", at::gelu_(hidden)).add_(features);
}

Tensor embed_hiera_patches(const PretrainedWeights& backbone, const Tensor& rgb) {
  const Tensor& weight = backbone["patch_embed.projection.weight"];
  const Tensor image = preprocess_imagenet_input(rgb, static_cast<int>(rgb.size(1))).to(weight.dtype());
  const Tensor patches = at::conv2d(image, weight, backbone["patch_embed.projection.bias"], 4, 3);
  const std::int64_t map_size = patches.size(2);
  const Tensor& window_embedding = backbone["pos_embed_window"];
  const Tensor global_embedding =
      at::upsample_bicubic2d(backbone["pos_embed"].to(at::kFloat), {map_size, map_size}, false);
  return patches
      .add_(global_embedding.add_(
          window_embedding.repeat({1, 1, map_size / window_embedding.size(2), map_size / window_embedding.size(3)})))
      .movedim(1, -1)
      .contiguous();
}

}  // namespace

std::array<Tensor, 4> compute_hiera_features(const PretrainedWeights& backbone, const Tensor& rgb) {
  std::array<Tensor, 4> stage_features;
  Tensor features = embed_hiera_patches(backbone, rgb);
  for (int stage_index = 0, block_index = 0; stage_index < std::ssize(stage_features); ++stage_index) {
    for (const int window_size : get_hiera_window_sizes()[stage_index])
      features = apply_hiera_block(backbone / "blocks" / block_index++, features, window_size);
    stage_features[stage_index] = features;
  }
  return stage_features;
}

}  // namespace whittle
