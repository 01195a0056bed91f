#include "models/layers.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/Context.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/convolution.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/mkldnn_convolution.h>
#include <ATen/ops/randn.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <ATen/ops/upsample_nearest2d.h>
#include <ATen/ops/upsample_nearest3d.h>
#include <ATen/ops/zeros.h>

#include <format>

#include "core/base/errors.h"
#include "core/base/strings.h"
#include "models/winograd.h"

namespace whittle {
namespace {

// LibTorch's own check for bfloat16 support has a different name in each release.
bool has_bfloat16() {
#if defined(__x86_64__) && defined(__GNUC__)
  return __builtin_cpu_supports("avx512bf16");
#else
  return false;
#endif
}

}  // namespace

bool has_cuda() { return at::hasCUDA() && at::detail::getCUDAHooks().deviceCount() > 0; }

at::TensorOptions make_tensor_options(DeviceChoice choice) {
  if (choice == DeviceChoice::kCuda && !has_cuda()) {
    throw InputError("--device cuda requires a CUDA build and a CUDA device; use --device auto or cpu");
  }
  if (choice != DeviceChoice::kCpu && has_cuda()) return at::TensorOptions(at::kCUDA).dtype(at::kBFloat16);
  return at::TensorOptions(at::kCPU).dtype(has_bfloat16() ? at::kBFloat16 : at::kFloat);
}

ParameterStore::ParameterStore(const at::TensorOptions& options, std::uint64_t seed)
    : options_(options), generator_(at::detail::createCPUGenerator(seed)) {}

Tensor ParameterStore::add_parameter(const std::string& name, at::IntArrayRef shape, double standard_deviation) {
  return named_tensors_[name] = (at::randn(shape, generator_) * standard_deviation).to(options_);
}

void ParameterStore::assign_values(const NamedTensors& values) const {
  for (const auto& [name, parameter] : named_tensors_) {
    const auto value = values.find(name);
    if (value == values.end() || value->second.sizes() != parameter.sizes()) {
      throw InputError(std::format("the weights are for another network: expected a tensor {} of shape [{}]", name,
                                   join_values(parameter.sizes(), ", ")));
    }
    parameter.detach().copy_(value->second);
  }
}

Linear::Linear(ParameterStore& parameters, const std::string& name, int in_channels, int out_channels, double gain)
    : weight_(parameters.add_parameter(name + ".weight", {out_channels, in_channels}, gain / std::sqrt(in_channels))),
      bias_(parameters.add_parameter(name + ".bias", {out_channels}, 0)) {}

Tensor Linear::operator()(const Tensor& input) const { return at::linear(input.to(weight_.dtype()), weight_, bias_); }

Convolution::Convolution(ParameterStore& parameters, const std::string& name, const Options& options)
    : options_(options) {
  const int spatial_axis_count = options.domain == ConvolutionDomain::kVolume ? 3 : 2;
  const int kernel_size = options.should_downsample ? 2 : 3;
  std::vector<std::int64_t> weight_shape(spatial_axis_count + 2, kernel_size);
  weight_shape.front() = options.out_channels;
  weight_shape.back() = options.in_channels;
  weight_ = parameters.add_parameter(
      name + ".weight", weight_shape,
      options.gain / std::sqrt(options.in_channels * std::pow(kernel_size, spatial_axis_count)));
  bias_ = parameters.add_parameter(name + ".bias", {options.out_channels}, 0);
}

Tensor Convolution::operator()(const Tensor& input) const {
  if (options_.domain == ConvolutionDomain::kVolume && !options_.should_downsample &&
      should_use_winograd(input, weight_)) {
    return convolve_winograd(input, weight_, bias_);
  }
  const std::vector<std::int64_t> ones(input.dim() - 2, 1);
  const std::vector<std::int64_t> zeros(ones.size(), 0);
  const std::vector<std::int64_t> stride(ones.size(), options_.should_downsample ? 2 : 1);
  std::vector<std::int64_t> padding = options_.should_downsample ? zeros : ones;
  Tensor source = input;
  if (options_.domain == ConvolutionDomain::kSphere && !options_.should_downsample) {
    source = at::cat({input.narrow(2, -1, 1), input, input.narrow(2, 0, 1)}, 2);
    padding.back() = 0;
  }
  source = source.movedim(-1, 1);
  const Tensor weight = weight_.movedim(-1, 1);
  // For a small volume with batch size 1, LibTorch's dispatcher selects a kernel 20 times slower than oneDNN's.
  const Tensor output = source.is_cpu() && at::hasMKLDNN()
                            ? at::mkldnn_convolution(source, weight, bias_, padding, stride, ones, 1)
                            : at::convolution(source, weight, bias_, stride, padding, ones, false, zeros, 1);
  return output.movedim(1, -1);
}

Tensor relu_inplace(Tensor input) {
  if (input.requires_grad()) return input.relu();
  if (input.scalar_type() != at::kBFloat16) return input.relu_();
  // LibTorch would convert each value to float and back. Reinterpreting as int16 preserves the sign.
  input.view(at::kShort).clamp_min_(0);
  return input;
}

Tensor upsample_nearest(const Tensor& input) {
  const Tensor source = input.movedim(-1, 1);
  const std::vector<double> scale_factors(input.dim() - 2, 2);
  const Tensor output = input.dim() == 5 ? at::upsample_nearest3d(source, std::nullopt, scale_factors)
                                         : at::upsample_nearest2d(source, std::nullopt, scale_factors);
  return output.movedim(1, -1);
}

Tensor gather_spatial(const Tensor& table, const Tensor& indices) {
  const std::int64_t batch_size = table.size(0);
  const std::int64_t channel_count = table.size(-1);
  const Tensor rows = at::cat(
      {table.reshape({batch_size, -1, channel_count}), at::zeros({batch_size, 1, channel_count}, table.options())}, 1);
  const Tensor flat_indices =
      batch_size == 1 ? indices : indices + at::arange(batch_size, indices.options()).unsqueeze(1) * rows.size(1);
  // `index_select` of scalars is much faster on a one-dimensional tensor.
  const Tensor flat_table = channel_count == 1 ? rows.flatten() : rows.flatten(0, 1);
  return flat_table.index_select(0, flat_indices.flatten()).view({batch_size, -1, channel_count});
}

Tensor compute_attention(const Tensor& queries, const Tensor& keys, const Tensor& values, int head_count) {
  const auto split_heads = [&](const Tensor& tokens) { return tokens.unflatten(2, {head_count, -1}).transpose(1, 2); };
  return at::scaled_dot_product_attention(split_heads(queries), split_heads(keys), split_heads(values))
      .transpose(1, 2)
      .flatten(2);
}

Tensor concatenate_batch(const std::vector<Tensor>& tensors) {
  return tensors.size() == 1 ? tensors.front() : at::cat(tensors);
}

template <typename Value>
Tensor make_tensor_view(const std::vector<Value>& values, at::IntArrayRef shape) {
  const auto type = c10::CppTypeToScalarType<Value>::value;
  return at::from_blob(const_cast<Value*>(values.data()), {std::ssize(values)}, type).view(shape);
}

template Tensor make_tensor_view(const std::vector<float>&, at::IntArrayRef);
template Tensor make_tensor_view(const std::vector<int>&, at::IntArrayRef);
template Tensor make_tensor_view(const std::vector<std::int8_t>&, at::IntArrayRef);
template Tensor make_tensor_view(const std::vector<std::uint8_t>&, at::IntArrayRef);
template Tensor make_tensor_view(const std::vector<std::int64_t>&, at::IntArrayRef);

}  // namespace whittle
