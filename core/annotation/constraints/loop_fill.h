#pragma once

// Users often outline a region instead of filling it. A loop may also denote a frame, or an erasure around the whole
// object, so the enclosed region is only a hint to the network.

#include "core/annotation/shape_state.h"

namespace whittle {

/// Returns the signed distance to the regions that the strokes in `stroke_distance` enclose, tolerating small gaps.
/// Returns `std::nullopt` if there are none.
[[nodiscard]] std::optional<Image<float>> find_enclosed_regions(const Image<float>& stroke_distance);

[[nodiscard]] StrokeDistanceMaps fill_enclosed_regions(StrokeDistanceMaps stroke_distances);

/// Adds material to `prediction` in the regions that the last scribble's add strokes enclose, within `silhouette`, a
/// mask in `frustum`. A network can predict the silhouette confidently and still output no material of uncertain depth.
void fill_stroke_loops(const ShapeState& state, const ViewFrustum& frustum, const Mask& silhouette,
                       SdfVolume& prediction);

}  // namespace whittle
