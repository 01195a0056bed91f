#pragma once

#include <array>

#include "models/pretrained_weights.h"

namespace whittle {

/// Runs the SAM 2 image encoder `backbone` on the 8-bit image `rgb`, [1, y, x, 3]. Returns the channels-last features
/// of the four stages, at 1/4, 1/8, 1/16 and 1/32 of the image size.
[[nodiscard]] std::array<Tensor, 4> compute_hiera_features(const PretrainedWeights& backbone, const Tensor& rgb);

}  // namespace whittle
