#pragma once

#include "core/input/prompt_segmentation.h"

namespace whittle {

/// Segments `photo` by color with GrabCut (Rother et al. 2004). It needs no pretrained model, and is much more accurate
/// with a box than with clicks. `prompt` must have a box or a foreground click.
[[nodiscard]] Mask run_grab_cut(const Image<Rgb>& photo, const Prompt& prompt);

}  // namespace whittle
