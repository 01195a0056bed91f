#pragma once

#include "core/observation/observation.h"

namespace whittle {

/// The side length of a silhouette observation's grid, as a multiple of the object's diagonal.
inline constexpr double kSilhouetteGridPaddingFactor = 1.05;

/// Returns candidate bounding boxes for the silhouette-only `observation`, as half extents in meters along the grid
/// axes. They have the known center and diagonal, and cover the silhouette best among the sampled boxes.
[[nodiscard]] Points sample_candidate_boxes(const Observation& observation);

}  // namespace whittle
