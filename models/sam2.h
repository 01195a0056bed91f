#pragma once

#include "core/input/prompt_segmentation.h"
#include "models/device.h"

namespace c10 {
struct TensorOptions;
}

namespace whittle {

/// Returns SAM 2.1 with the tiny Hiera backbone (Ravi et al. 2024), as published in `facebook/sam2.1-hiera-tiny`, for
/// single images. The weights are read on first use. The model was trained at 1024x1024; it runs at 672x672, which its
/// attention windows tile exactly and which takes a third of the time.
[[nodiscard]] std::shared_ptr<const Segmenter> load_segmenter(PathResolver resolve_weights_path, DeviceChoice device);
/// Returns SAM 2.1 with the device and precision of `options`. `image_size` must be a multiple of 32.
[[nodiscard]] std::shared_ptr<const Segmenter> load_segmenter(PathResolver resolve_weights_path,
                                                              const c10::TensorOptions& options, int image_size);

}  // namespace whittle
