#pragma once

#include "core/annotation/shape_state.h"

namespace whittle {

/// Returns the upright orthographic view, centered on the shape, with the highest silhouette uncertainty. Views nearly
/// parallel or antiparallel to `excluded_view` are skipped.
[[nodiscard]] View suggest_view(const ShapeState& state, const std::optional<View>& excluded_view = std::nullopt);

}  // namespace whittle
