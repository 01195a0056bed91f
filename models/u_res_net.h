#pragma once

#include <functional>

#include "models/layers.h"

namespace whittle {

/// A U-Net of residual blocks that preserves the size and channel count of its input. It has no normalization layers:
/// the optimizer bounds the growth of the weights instead.
class UResNet {
 public:
  /// One resolution level. Each level has half the resolution of the previous level.
  struct Level {
    int channel_count;
    int encoder_block_count;
    int decoder_block_count;
  };

  /// Returns the levels of the 3D U-ResNet that is stored in `weights` under `name`, or an empty vector if there is
  /// none. Throws `InputError` if a convolution weight has an invalid shape.
  [[nodiscard]] static std::vector<Level> read_levels(const NamedTensors& weights, const std::string& name);

  UResNet(ParameterStore& parameters, const std::string& name, ConvolutionDomain domain,
          const std::vector<Level>& levels);
  /// `bottleneck` is optional, and is applied at the coarsest level between the encoder and the decoder.
  [[nodiscard]] Tensor operator()(Tensor features, const std::function<Tensor(const Tensor&)>& bottleneck = {}) const;

 private:
  struct Block {
    Convolution first_convolution;
    Convolution second_convolution;
  };
  using BlockSequence = std::vector<Block>;

  static Tensor apply_blocks(const BlockSequence& blocks, Tensor features);

  std::vector<BlockSequence> encoder_blocks_;
  std::vector<BlockSequence> decoder_blocks_;
  std::vector<Convolution> downsample_layers_;
  std::vector<Linear> upsample_projections_;
  Linear
      global_context_;  // Projects the globally pooled features, which are added to every cell of the coarsest level.
};

}  // namespace whittle
