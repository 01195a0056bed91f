#include "models/u_res_net.h"

#include <format>
#include <numbers>

#include "core/base/errors.h"

namespace whittle {

std::vector<UResNet::Level> UResNet::read_levels(const NamedTensors& weights, const std::string& name) {
  std::vector<Level> levels;
  const auto format_key = [&](std::string_view direction, int block_index) {
    return std::format("{}.{}.{}{}.first.weight", name, levels.size(), direction, block_index);
  };
  while (weights.contains(format_key("down", 0))) {
    const Tensor& first_weight = weights.at(format_key("down", 0));
    const std::int64_t channel_count = first_weight.dim() > 0 ? first_weight.size(0) : 0;
    // Each shape is checked before anything is allocated, so memory use is bounded by the size of the file.
    const auto count_blocks = [&](std::string_view direction) {
      int block_count = 0;
      for (; weights.contains(format_key(direction, block_count)); ++block_count) {
        if (channel_count == 0 ||
            !weights.at(format_key(direction, block_count)).sizes().equals({channel_count, 3, 3, 3, channel_count})) {
          throw InputError(std::format("the weights are for another network: {} must have the shape [{}, 3, 3, 3, {}]",
                                       format_key(direction, block_count), channel_count, channel_count));
        }
      }
      return block_count;
    };
    levels.push_back({.channel_count = static_cast<int>(channel_count),
                      .encoder_block_count = count_blocks("down"),
                      .decoder_block_count = count_blocks("up")});
  }
  return levels;
}

UResNet::UResNet(ParameterStore& parameters, const std::string& name, ConvolutionDomain domain,
                 const std::vector<Level>& levels)
    : global_context_(parameters, name + ".overview", levels.back().channel_count, levels.back().channel_count, 0.3) {
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const int channel_count = levels[i].channel_count;
    const std::string level_name = std::format("{}.{}", name, i);
    const auto make_blocks = [&](const std::string& direction, int block_count) {
      BlockSequence blocks;
      for (int block_index = 0; block_index < block_count; ++block_index) {
        const std::string prefix = std::format("{}{}{}", level_name, direction, block_index);
        Convolution::Options layer_options{
            .domain = domain, .in_channels = channel_count, .out_channels = channel_count, .gain = std::numbers::sqrt2};
        const Convolution first_convolution(parameters, prefix + ".first", layer_options);
        layer_options.gain = 0.3;  // Initializes the block close to the identity.
        blocks.push_back({.first_convolution = first_convolution,
                          .second_convolution = Convolution(parameters, prefix + ".second", layer_options)});
      }
      return blocks;
    };
    encoder_blocks_.push_back(make_blocks(".down", levels[i].encoder_block_count));
    decoder_blocks_.push_back(make_blocks(".up", levels[i].decoder_block_count));
    if (i + 1 == levels.size()) break;
    const int next_channel_count = levels[i + 1].channel_count;
    downsample_layers_.emplace_back(parameters, level_name + ".shrink",
                                    Convolution::Options{.domain = domain,
                                                         .in_channels = channel_count,
                                                         .out_channels = next_channel_count,
                                                         .should_downsample = true});
    upsample_projections_.emplace_back(parameters, level_name + ".lift", next_channel_count, channel_count, 0.7);
  }
}

Tensor UResNet::apply_blocks(const BlockSequence& blocks, Tensor features) {
  for (const Block& block : blocks)
    features = features + block.second_convolution(relu_inplace(block.first_convolution(features)));
  return features;
}

Tensor UResNet::operator()(Tensor features, const std::function<Tensor(const Tensor&)>& bottleneck) const {
  std::vector<Tensor> skip_connections;
  for (std::size_t i = 0; i < downsample_layers_.size(); ++i) {
    skip_connections.push_back(apply_blocks(encoder_blocks_[i], features));
    features = downsample_layers_[i](skip_connections.back());
  }
  features = apply_blocks(encoder_blocks_.back(), features);
  const Tensor global_context = global_context_(features.flatten(1, -2).relu().mean(1, true));
  features = (features.flatten(1, -2) + global_context).view_as(features);
  features = apply_blocks(decoder_blocks_.back(), bottleneck ? bottleneck(features) : features);
  for (std::size_t i = skip_connections.size(); i-- > 0;) {
    features =
        apply_blocks(decoder_blocks_[i], skip_connections[i] + upsample_nearest(upsample_projections_[i](features)));
  }
  return features;
}

}  // namespace whittle
