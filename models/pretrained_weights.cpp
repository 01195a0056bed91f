#include "models/pretrained_weights.h"

#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/upsample_bilinear2d.h>

#include <format>

#include "core/base/errors.h"
#include "models/safetensors.h"

namespace whittle {

PretrainedWeights::PretrainedWeights(const std::filesystem::path& path, const std::vector<std::string>& prefixes,
                                     const at::TensorOptions& options)
    : tensors_(std::make_shared<NamedTensors>()) {
  for_each_tensor(
      path,
      [&](const std::string& name) {
        return std::ranges::any_of(prefixes, [&](const std::string& prefix) { return name.starts_with(prefix); });
      },
      [&](const std::string& name, const Tensor& tensor) { (*tensors_)[name] = tensor.to(options); });
}

PretrainedWeights PretrainedWeights::operator/(const std::string& module) const {
  PretrainedWeights submodule = *this;
  submodule.prefix_ += module + ".";
  return submodule;
}

const Tensor& PretrainedWeights::operator[](const std::string& name) const {
  if (!has_tensor(name)) {
    throw InputError(
        std::format("the pretrained weights are for another model: tensor {}{} is missing", prefix_, name));
  }
  return tensors_->at(prefix_ + name);
}

Tensor PretrainedWeights::apply_linear(const std::string& module, const Tensor& input) const {
  const Tensor& weight = (*this)[module + ".weight"];
  return at::linear(input.to(weight.dtype()).contiguous(), weight.flatten(1), (*this)[module + ".bias"]);
}

Tensor PretrainedWeights::apply_layer_norm(const std::string& module, const Tensor& input, double epsilon) const {
  return at::layer_norm(input, {input.size(-1)}, (*this)[module + ".weight"], (*this)[module + ".bias"], epsilon);
}

Tensor preprocess_imagenet_input(const Tensor& rgb, int image_size) {
  static const std::vector<float> kMeans{123.675F, 116.28F, 103.53F};
  static const std::vector<float> kStandardDeviations{58.395F, 57.12F, 57.375F};
  Tensor channels_first = rgb.to(at::kFloat).movedim(-1, 1);
  if (channels_first.size(2) != image_size || channels_first.size(3) != image_size)
    channels_first = at::upsample_bilinear2d(channels_first, {image_size, image_size}, false);
  const auto make_channel_tensor = [&](const std::vector<float>& values) {
    return make_tensor_view(values, {3, 1, 1}).to(rgb.device());
  };
  return (channels_first - make_channel_tensor(kMeans)) / make_channel_tensor(kStandardDeviations);
}

}  // namespace whittle
