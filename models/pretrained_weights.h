#pragma once

#include <filesystem>
#include <memory>

#include "models/layers.h"

namespace whittle {

/// A view of a pretrained checkpoint that is scoped to one module. Tensors keep their upstream names.
class PretrainedWeights {
 public:
  /// Reads the tensors of `path` whose names start with one of `prefixes`. Throws `InputError` if the file is invalid.
  PretrainedWeights(const std::filesystem::path& path, const std::vector<std::string>& prefixes,
                    const at::TensorOptions& options);

  [[nodiscard]] PretrainedWeights operator/(const std::string& module) const;
  [[nodiscard]] PretrainedWeights operator/(int index) const { return *this / std::to_string(index); }

  [[nodiscard]] bool has_tensor(const std::string& name) const { return tensors_->contains(prefix_ + name); }
  /// Throws `InputError` if the module has no tensor `name`.
  [[nodiscard]] const Tensor& operator[](const std::string& name) const;

  /// Applies the linear layer `module`, or a convolution if `input` consists of flattened patches.
  [[nodiscard]] Tensor apply_linear(const std::string& module, const Tensor& input) const;
  [[nodiscard]] Tensor apply_layer_norm(const std::string& module, const Tensor& input, double epsilon) const;

 private:
  std::shared_ptr<NamedTensors> tensors_;
  std::string prefix_;
};

/// Resizes the 8-bit images `rgb`, [batch, y, x, 3], and applies ImageNet normalization. Returns
/// [batch, 3, `image_size`, `image_size`].
[[nodiscard]] Tensor preprocess_imagenet_input(const Tensor& rgb, int image_size);

}  // namespace whittle
