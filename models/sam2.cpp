#include "models/sam2.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/stack.h>
#include <c10/core/GradMode.h>

#include <format>
#include <numbers>

#include "models/hiera.h"
#include "models/lazy.h"

namespace whittle {
namespace {

constexpr int kSamHeadCount = 8;
constexpr int kSamMaskCount = 4;
constexpr double kSamEpsilon = 1e-5;

// Row indices of the prompt encoder's point embedding table.
enum PromptLabel : std::uint8_t { kBackground, kObject, kTopLeft, kBottomRight };

// Returns the random Fourier features of `coordinates`, [..., 2], which lie in the unit square.
Tensor encode_fourier_positions(const Tensor& frequencies, const Tensor& coordinates) {
  const Tensor angles =
      (coordinates.to(frequencies.device()) * 2 - 1).matmul(frequencies.to(at::kFloat)) * (2 * std::numbers::pi);
  return at::cat({angles.sin(), angles.cos()}, -1).to(frequencies.dtype());
}

Tensor apply_sam_attention(const PretrainedWeights& module, const Tensor& queries, const Tensor& keys,
                           const Tensor& values) {
  return module.apply_linear(
      "o_proj", compute_attention(module.apply_linear("q_proj", queries), module.apply_linear("k_proj", keys),
                                  module.apply_linear("v_proj", values), kSamHeadCount));
}

Tensor apply_sam_mlp(const PretrainedWeights& module, const Tensor& input) {
  Tensor hidden = module.apply_linear("proj_in", input).relu_();
  if (module.has_tensor("layers.0.weight")) hidden = module.apply_linear("layers.0", hidden).relu_();
  return module.apply_linear("proj_out", hidden);
}

// A transposed convolution with kernel size 2 and stride 2 is a linear map from one pixel to four.
Tensor apply_transposed_convolution(const PretrainedWeights& module, const Tensor& features) {
  const Tensor& weight = module["weight"];
  const std::int64_t map_size = features.size(1);
  const Tensor subpixels = features.matmul(weight.movedim(1, -1).flatten(1));
  return subpixels.view({map_size, map_size, 2, 2, -1}).transpose(1, 2).reshape({1, 2 * map_size, 2 * map_size, -1}) +
         module["bias"];
}

class Sam2Embedding final : public Segmenter::ImageEmbedding {
 public:
  Sam2Embedding(const PretrainedWeights& weights, const Tensor& rgb)
      : prompt_encoder_(weights / "prompt_encoder"),
        mask_decoder_(weights / "mask_decoder"),
        image_size_(static_cast<float>(rgb.size(1))) {
    const PretrainedWeights encoder = weights / "vision_encoder";
    const std::array stage_features = compute_hiera_features(encoder / "backbone", rgb);
    const auto project_lateral = [&](int stage_index) {
      return encoder.apply_linear(std::format("neck.convs.{}", 3 - stage_index), stage_features[stage_index]);
    };
    stride4_features_ = mask_decoder_.apply_linear("conv_s0", project_lateral(0));
    stride8_features_ = mask_decoder_.apply_linear("conv_s1", project_lateral(1));
    stride16_features_ = project_lateral(2) + upsample_nearest(project_lateral(3)) + weights["no_memory_embedding"] +
                         prompt_encoder_["no_mask_embed.weight"];
    const std::int64_t map_size = stride16_features_.size(1);
    const Tensor x_coordinates = ((at::arange(map_size, at::kFloat) + 0.5) / map_size).expand({map_size, map_size});
    position_embeddings_ = encode_fourier_positions(weights["shared_image_embedding.positional_embedding"],
                                                    at::stack({x_coordinates, x_coordinates.t()}, -1))
                               .view({1, map_size * map_size, -1});
  }

  [[nodiscard]] std::vector<Segmenter::Candidate> predict_masks(const Prompt& prompt) const override {
    const c10::NoGradGuard no_gradients;
    const auto [tokens, image_features] = run_two_way_transformer(encode_prompt(prompt));
    Tensor features =
        apply_transposed_convolution(mask_decoder_ / "upscale_conv1", image_features.view_as(stride16_features_)) +
        stride8_features_;
    features = at::gelu(mask_decoder_.apply_layer_norm("upscale_layer_norm", features, 1e-6));
    features = at::gelu(apply_transposed_convolution(mask_decoder_ / "upscale_conv2", features) + stride4_features_)
                   .to(at::kFloat);
    const Tensor predicted_ious =
        apply_sam_mlp(mask_decoder_ / "iou_prediction_head", tokens[0][1]).to(at::kFloat).sigmoid().cpu();
    const auto map_size = static_cast<int>(features.size(1));
    std::vector<Segmenter::Candidate> candidates;
    for (int mask_index = 0; mask_index < kSamMaskCount; ++mask_index) {
      const Tensor mask_weights =
          apply_sam_mlp(mask_decoder_ / "output_hypernetworks_mlps" / mask_index, tokens[0][2 + mask_index]);
      candidates.push_back({.logits = {map_size, map_size}, .predicted_iou = predicted_ious[mask_index].item<float>()});
      make_tensor_view(candidates.back().logits.pixels, {1, map_size, map_size})
          .copy_(features.matmul(mask_weights.to(at::kFloat)));
    }
    return candidates;
  }

 private:
  [[nodiscard]] Tensor encode_prompt(const Prompt& prompt) const {
    std::vector<Tensor> tokens{mask_decoder_["obj_score_token.weight"], mask_decoder_["iou_token.weight"],
                               mask_decoder_["mask_tokens.weight"]};
    const auto append_point_token = [&](const Eigen::Vector2d& pixel, PromptLabel label) {
      Eigen::Vector2f normalized_position = (pixel.cast<float>().array() + 0.5F) / image_size_;
      tokens.push_back(encode_fourier_positions(prompt_encoder_["shared_embedding.positional_embedding"],
                                                at::from_blob(normalized_position.data(), {1, 2})) +
                       prompt_encoder_["point_embed.weight"][label]);
    };
    for (const Click& click : prompt.clicks) append_point_token(click.pixel, click.is_object ? kObject : kBackground);
    if (prompt.box) {
      append_point_token(prompt.box->min(), kTopLeft);
      append_point_token(prompt.box->max(), kBottomRight);
    }
    tokens.push_back(prompt_encoder_["not_a_point_embed.weight"]);
    return at::cat(tokens).unsqueeze(0);
  }

  // Returns the tokens and the image features after cross-attention in both directions.
  [[nodiscard]] std::pair<Tensor, Tensor> run_two_way_transformer(const Tensor& prompt_tokens) const {
    const PretrainedWeights transformer = mask_decoder_ / "transformer";
    Tensor tokens = prompt_tokens;
    Tensor image_features = stride16_features_.flatten(1, 2);
    const auto attend_to_image = [&](const PretrainedWeights& module) {
      return tokens +
             apply_sam_attention(module, tokens + prompt_tokens, image_features + position_embeddings_, image_features);
    };
    for (int layer_index = 0; layer_index < 2; ++layer_index) {
      const PretrainedWeights layer = transformer / "layers" / layer_index;
      tokens = layer_index == 0 ? apply_sam_attention(layer / "self_attn", tokens, tokens, tokens)
                                : tokens + apply_sam_attention(layer / "self_attn", tokens + prompt_tokens,
                                                               tokens + prompt_tokens, tokens);
      tokens = layer.apply_layer_norm("layer_norm1", tokens, kSamEpsilon);
      tokens = layer.apply_layer_norm("layer_norm2", attend_to_image(layer / "cross_attn_token_to_image"), kSamEpsilon);
      tokens = layer.apply_layer_norm("layer_norm3", tokens + apply_sam_mlp(layer / "mlp", tokens), kSamEpsilon);
      image_features =
          image_features + apply_sam_attention(layer / "cross_attn_image_to_token",
                                               image_features + position_embeddings_, tokens + prompt_tokens, tokens);
      image_features = layer.apply_layer_norm("layer_norm4", image_features, kSamEpsilon);
    }
    return {transformer.apply_layer_norm("layer_norm_final_attn",
                                         attend_to_image(transformer / "final_attn_token_to_image"), kSamEpsilon),
            image_features};
  }

  PretrainedWeights prompt_encoder_;
  PretrainedWeights mask_decoder_;
  float image_size_;
  Tensor stride4_features_;
  Tensor stride8_features_;
  Tensor stride16_features_;
  Tensor position_embeddings_;
};

class Sam2 final : public Segmenter {
 public:
  Sam2(PathResolver resolve_weights_path, const at::TensorOptions& options, int size)
      : weights_([file = std::move(resolve_weights_path), options] {
          return PretrainedWeights(
              file(), {"vision_encoder.", "prompt_encoder.", "mask_decoder.", "no_memory_embedding", "shared_image"},
              options);
        }),
        image_size_(size) {}

  [[nodiscard]] int get_input_size_px() const override { return image_size_; }

  [[nodiscard]] std::unique_ptr<const ImageEmbedding> compute_embedding(const Image<Rgb>& image) const override {
    const c10::NoGradGuard no_gradients;
    const PretrainedWeights& weights = *weights_;
    const Tensor rgb =
        at::from_blob(const_cast<Rgb*>(image.pixels.data()), {1, image_size_, image_size_, 3}, at::kByte);
    return std::make_unique<Sam2Embedding>(weights, rgb.to(weights["no_memory_embedding"].device()));
  }

 private:
  Lazy<PretrainedWeights> weights_;
  int image_size_;
};

}  // namespace

std::shared_ptr<const Segmenter> load_segmenter(PathResolver resolve_weights_path, DeviceChoice device) {
  return load_segmenter(std::move(resolve_weights_path), make_tensor_options(device), 672);
}

std::shared_ptr<const Segmenter> load_segmenter(PathResolver resolve_weights_path, const at::TensorOptions& options,
                                                int image_size) {
  return std::make_shared<Sam2>(std::move(resolve_weights_path), options, image_size);
}

}  // namespace whittle
