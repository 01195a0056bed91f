#pragma once

#include <ATen/core/Tensor.h>

// This convolution exists only because it is faster than LibTorch's. Benchmark it at each LibTorch upgrade, and delete
// it once it is not.

namespace whittle {

/// Returns whether `convolve_winograd` supports `volume` and `weight`, and is faster than direct convolution.
[[nodiscard]] bool should_use_winograd(const at::Tensor& volume, const at::Tensor& weight);

/// Computes a zero-padded 3x3x3 convolution with half the multiplications: Winograd's F(4, 3) along z (Lavin and Gray
/// 2016) needs six 2D convolutions per four planes. All tensors are channels-last. Autograd is not supported.
[[nodiscard]] at::Tensor convolve_winograd(const at::Tensor& volume, const at::Tensor& weight, const at::Tensor& bias);

}  // namespace whittle
