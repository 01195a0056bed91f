#include "models/dinov2.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/upsample_bicubic2d.h>
#include <c10/core/GradMode.h>

namespace whittle {
namespace {

constexpr int kDinoPatchSize = 14;
constexpr int kDinoPretrainedPatchesPerSide = 37;
constexpr int kDinoLayerCount = 12;
constexpr int kDinoHeadCount = 6;
constexpr double kDinoEpsilon = 1e-6;

void apply_dino_layer(const PretrainedWeights& layer, const Tensor& tokens) {
  const PretrainedWeights qkv_weights = layer / "attention.attention";
  const Tensor normalized = layer.apply_layer_norm("norm1", tokens, kDinoEpsilon);
  const Tensor attention_output =
      compute_attention(qkv_weights.apply_linear("query", normalized), qkv_weights.apply_linear("key", normalized),
                        qkv_weights.apply_linear("value", normalized), kDinoHeadCount);
  tokens.addcmul_(layer.apply_linear("attention.output.dense", attention_output), layer["layer_scale1.lambda1"]);
  Tensor hidden = layer.apply_linear("mlp.fc1", layer.apply_layer_norm("norm2", tokens, kDinoEpsilon));
  tokens.addcmul_(layer.apply_linear("mlp.fc2", at::gelu_(hidden)), layer["layer_scale2.lambda1"]);
}

}  // namespace

Dinov2::Dinov2(const std::filesystem::path& weights_path, const at::TensorOptions& options)
    : weights_(weights_path, {""}, options) {
  const Tensor pretrained_embeddings = weights_["embeddings.position_embeddings"].to(at::kFloat);
  class_token_ = (weights_["embeddings.cls_token"] + pretrained_embeddings.narrow(1, 0, 1)).to(options);
  const Tensor embedding_grid =
      pretrained_embeddings.slice(1, 1)
          .reshape({1, kDinoPretrainedPatchesPerSide, kDinoPretrainedPatchesPerSide, kEmbeddingWidth})
          .movedim(-1, 1);
  position_embeddings_ = at::upsample_bicubic2d(embedding_grid, {kPatchesPerSide, kPatchesPerSide}, false)
                             .flatten(2)
                             .mT()
                             .to(options)
                             .contiguous();
}

Tensor Dinov2::operator()(const Tensor& rgb) const {
  const c10::NoGradGuard no_gradients;
  const Tensor patches = preprocess_imagenet_input(rgb, kPatchesPerSide * kDinoPatchSize)
                             .to(position_embeddings_.dtype())
                             .reshape({-1, 3, kPatchesPerSide, kDinoPatchSize, kPatchesPerSide, kDinoPatchSize})
                             .permute({0, 2, 4, 1, 3, 5})
                             .flatten(3)
                             .flatten(1, 2);
  const Tensor tokens =
      at::cat({class_token_.expand({rgb.size(0), 1, kEmbeddingWidth}),
               weights_.apply_linear("embeddings.patch_embeddings.projection", patches) + position_embeddings_},
              1);
  std::vector<Tensor> layer_outputs;
  for (int layer_index = 0; layer_index < kDinoLayerCount; ++layer_index) {
    apply_dino_layer(weights_ / "encoder.layer" / layer_index, tokens);
    if ((layer_index + 1) % (kDinoLayerCount / kOutputLayerCount) == 0)
      layer_outputs.push_back(weights_.apply_layer_norm("layernorm", tokens, kDinoEpsilon));
  }
  return at::cat(layer_outputs, -1);
}

}  // namespace whittle
