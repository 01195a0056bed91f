#pragma once

// Legs and bases of procedural furniture. `top_corner` is the corner, with positive x and y, of the horizontal
// rectangle that a base supports.

#include "core/base/random.h"
#include "core/synthesis/primitives.h"

namespace whittle {

/// Returns a square or round cross section whose radius is log-uniform in [`min_radius`, `max_radius`].
[[nodiscard]] CrossSection sample_cross_section(Random& random, double min_radius, double max_radius);

[[nodiscard]] Mesh make_four_legs(Random& random, const Eigen::Vector3d& top_corner, CrossSection section);
[[nodiscard]] Mesh make_short_feet(Random& random, const Eigen::Vector3d& top_corner);
[[nodiscard]] Mesh make_pedestal_base(Random& random, const Eigen::Vector3d& top_corner);
/// Returns a frame or panel at each end in x.
[[nodiscard]] Mesh make_end_frames(Random& random, const Eigen::Vector3d& top_corner);
/// Returns a pedestal, end frames or four legs.
[[nodiscard]] Mesh make_random_base(Random& random, const Eigen::Vector3d& top_corner);

/// Returns a panel, a ladder or a row of spindles between two posts, in the plane y = 0 and centered in x.
[[nodiscard]] Mesh make_railing(Random& random, double half_width, double bottom_z, double top_z);

}  // namespace whittle
