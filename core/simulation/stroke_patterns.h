#pragma once

// Stroke patterns that imitate how users mark an image region.

#include "core/base/random.h"
#include "core/geometry/morphology.h"

namespace whittle {

/// A brush path and its radius, in pixels.
struct BrushPath {
  std::vector<Eigen::Vector2f> path;
  float radius = 0.5F;
};

/// Each returns a brush path inside `component`. `distance_transform` is that of the mask that contains `component`.
[[nodiscard]] BrushPath make_centerline_path(const PixelComponent& component, const Image<float>& distance_transform,
                                             Random& random);
[[nodiscard]] BrushPath make_outline_path(const PixelComponent& component, const Image<float>& distance_transform,
                                          Random& random);
[[nodiscard]] BrushPath make_zigzag_path(const PixelComponent& component, const Image<float>& distance_transform,
                                         Random& random);
[[nodiscard]] BrushPath make_dot_path(const PixelComponent& component, const Image<float>& distance_transform,
                                      Random& random);

}  // namespace whittle
