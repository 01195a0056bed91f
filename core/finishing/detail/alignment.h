#pragma once

#include "core/finishing/detail/surface.h"

namespace whittle::finishing {

/// Returns the rotation whose columns are the three perpendicular directions that most faces of `surface` have. Its z
/// axis is within a few degrees of the grid's.
[[nodiscard]] Eigen::Matrix3d estimate_dominant_axes(const Surface& surface);

/// Returns 1 for a shape that consists of axis-aligned panels, 0 for a free-form or round one, or a value in between.
[[nodiscard]] double estimate_rectilinearity(const Surface& surface);

}  // namespace whittle::finishing
