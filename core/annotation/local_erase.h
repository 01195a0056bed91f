#pragma once

// Edits that remove only the selected geometry, without inference. They add no material, and lock the removed region.

#include "core/annotation/shape_state.h"

namespace whittle {

/// Removes material from the frontmost surface layer within the one stroke of `scribble`, down to its `scoop_depth_m`.
/// Without a depth, a layer of up to 12 voxels is cut through, and a thicker one loses 6 voxels. Geometry behind that
/// layer is unchanged.
[[nodiscard]] ShapeState erase_front_surface(const ShapeState& state, const Scribble& scribble);

/// Removes the connected component whose surface contains `point_m`. Throws `InputError` if there is none, or if it is
/// the largest component.
[[nodiscard]] ShapeState remove_component(const ShapeState& state, const Eigen::Vector3d& point_m);

}  // namespace whittle
