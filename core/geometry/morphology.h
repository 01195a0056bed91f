#pragma once

// Implemented here because the trainer builds without OpenCV, and because the add-stroke solver needs each component's
// breadth-first search tree, which OpenCV does not return.

#include <Eigen/Geometry>
#include <vector>

#include "core/geometry/image.h"

namespace whittle {

/// Returns the bounding box of the nonzero pixels of `mask`.
[[nodiscard]] Eigen::AlignedBox2i compute_bounds(const Mask& mask);

/// Returns `mask` dilated by a 3x3 kernel.
[[nodiscard]] Mask dilate_mask(const Mask& mask);

/// Returns the chamfer distance from each nonzero pixel of `mask` to the nearest zero pixel; zero elsewhere.
[[nodiscard]] Image<float> compute_distance_transform(const Mask& mask);

/// An 8-connected component in breadth-first order, stored as a tree rooted at its first pixel.
struct PixelComponent {
  std::vector<Eigen::Vector2i> pixels;
  std::vector<int> parent_indices;  ///< Into `pixels`; -1 for the root.
};

[[nodiscard]] std::vector<PixelComponent> find_pixel_components(Mask mask);

}  // namespace whittle
