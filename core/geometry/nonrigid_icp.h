#pragma once

#include "core/geometry/metrics.h"

namespace whittle {

/// Returns the vertices of the closed `mesh` deformed onto `target` by non-rigid ICP with decreasing stiffness (after
/// Amberg et al. 2007). `mesh` and `target` must be coarsely aligned and of about unit size.
[[nodiscard]] Points register_nonrigid(const Mesh& mesh, const SurfaceSample& target);

}  // namespace whittle
