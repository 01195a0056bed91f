#pragma once

// Network layers. All tensors that pass between them are channels-last: [batch, y, x, channel] or
// [batch, z, y, x, channel]. The layers are thin wrappers over ATen, because `torch::nn` would add its headers to every
// translation unit.

#include <ATen/TensorOperators.h>
#include <ATen/core/Generator.h>
#include <ATen/core/Tensor.h>

#include <map>
#include <string>
#include <vector>

#include "models/device.h"

namespace whittle {

using at::Tensor;
using NamedTensors = std::map<std::string, Tensor>;

/// Returns the device for `choice`, with bfloat16 if the hardware supports it and single precision otherwise.
/// Throws `InputError` if `choice` is `kCuda` and CUDA is unavailable.
[[nodiscard]] at::TensorOptions make_tensor_options(DeviceChoice choice);

/// Creates and names a network's parameters. The layers share the tensors, so an in-place update changes the network.
class ParameterStore {
 public:
  ParameterStore(const at::TensorOptions& options, std::uint64_t seed);

  /// Registers and returns a parameter that is initialized from a zero-mean normal distribution.
  Tensor add_parameter(const std::string& name, at::IntArrayRef shape, double standard_deviation);

  [[nodiscard]] const NamedTensors& named_tensors() const { return named_tensors_; }
  [[nodiscard]] const at::TensorOptions& options() const { return options_; }
  /// Copies `values` into the parameters. Throws `InputError` if a parameter is missing or has a different shape.
  void assign_values(const NamedTensors& values) const;

 private:
  at::TensorOptions options_;
  at::Generator generator_;
  NamedTensors named_tensors_;
};

/// A linear map of the channels.
class Linear {
 public:
  Linear(ParameterStore& parameters, const std::string& name, int in_channels, int out_channels, double gain = 1);
  [[nodiscard]] Tensor operator()(const Tensor& input) const;

 private:
  Tensor weight_;
  Tensor bias_;
};

enum class ConvolutionDomain : std::uint8_t {
  kImage,
  kSphere,  ///< An image with circular horizontal padding.
  kVolume,
};

class Convolution {
 public:
  struct Options {
    ConvolutionDomain domain;
    int in_channels;
    int out_channels;
    bool should_downsample = false;  ///< Kernel size 2 and stride 2, instead of kernel size 3 and stride 1.
    double gain = 1;
  };

  Convolution(ParameterStore& parameters, const std::string& name, const Options& options);
  [[nodiscard]] Tensor operator()(const Tensor& input) const;

 private:
  Options options_;
  Tensor weight_;
  Tensor bias_;
};

/// Returns the ReLU of `input`, which may be overwritten.
[[nodiscard]] Tensor relu_inplace(Tensor input);

/// Upsamples `input` by 2 along each spatial axis.
[[nodiscard]] Tensor upsample_nearest(const Tensor& input);

/// Gathers from `table`, [batch, ..., channel], at `indices`, [batch, n], which index its flattened spatial axes.
/// The index one past the end yields zeros. Returns [batch, n, channel].
[[nodiscard]] Tensor gather_spatial(const Tensor& table, const Tensor& indices);

/// Returns scaled dot-product attention. Each tensor is [batch, token, channel], with the heads concatenated.
[[nodiscard]] Tensor compute_attention(const Tensor& queries, const Tensor& keys, const Tensor& values, int head_count);

[[nodiscard]] Tensor concatenate_batch(const std::vector<Tensor>& tensors);

/// Returns a non-owning view of `values`, which must outlive the view.
template <typename Value>
[[nodiscard]] Tensor make_tensor_view(const std::vector<Value>& values, at::IntArrayRef shape);

template <typename Value>
[[nodiscard]] Tensor copy_to_tensor(const std::vector<Value>& values, at::IntArrayRef shape, at::Device device) {
  const Tensor view = make_tensor_view(values, shape);
  return view.to(device, view.scalar_type(), false, true);
}

}  // namespace whittle
