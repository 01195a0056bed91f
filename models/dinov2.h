#pragma once

#include "models/pretrained_weights.h"

namespace whittle {

/// DINOv2 ViT-S/14 (Oquab et al. 2023), as published in `facebook/dinov2-small`. Its weights are frozen.
class Dinov2 {
 public:
  static constexpr int kPatchesPerSide = 24;
  static constexpr int kEmbeddingWidth = 384;
  static constexpr int kOutputLayerCount = 4;

  Dinov2(const std::filesystem::path& weights_path, const at::TensorOptions& options);

  /// Encodes the square 8-bit images `rgb`, [batch, y, x, 3]. Returns the class token followed by the patch tokens,
  /// each the concatenated normalized features of every third layer. The last `kEmbeddingWidth` channels are the model
  /// output.
  [[nodiscard]] Tensor operator()(const Tensor& rgb) const;

 private:
  PretrainedWeights weights_;
  Tensor class_token_;
  Tensor position_embeddings_;
};

}  // namespace whittle
