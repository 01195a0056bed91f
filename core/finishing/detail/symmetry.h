#pragma once

#include "core/finishing/detail/surface.h"

namespace whittle::finishing {

/// If `surface` is nearly symmetric about a plane normal to x or to y, moves its corresponding parts to their mean
/// position. Measured parts count more than predicted ones, and parts without a counterpart stay as they are.
void enforce_mirror_symmetry(Surface& surface, double max_distance);

/// Moves the parts of `surface` that nearly are surfaces of revolution about one vertical axis onto their mean profile.
/// Returns for each vertex whether it belongs to such a part.
[[nodiscard]] std::vector<bool> enforce_rotational_symmetry(Surface& surface, double max_distance);

}  // namespace whittle::finishing
