#pragma once

#include "core/annotation/drag_solver.h"
#include "core/geometry/metrics.h"

namespace whittle {

/// Returns a drag from the sampled vertex of `mesh` with the largest error to the nearest point of `ground_truth`.
/// Both must be non-empty.
[[nodiscard]] Drag find_max_error_drag(const Mesh& mesh, const SurfaceSample& ground_truth, Random& random);

/// Returns a randomized drag that imitates a user. It usually corrects the largest error, and sometimes a smaller error
/// or a missing structure, with target noise and varying influence radii.
[[nodiscard]] Drag simulate_drag(const Snapshot& snapshot, const SurfaceSample& ground_truth, Random& random);

}  // namespace whittle
