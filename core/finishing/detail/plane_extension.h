#pragma once

#include "core/finishing/detail/plane_detection.h"

namespace whittle::finishing {

/// Extends the regions of `segmentation` over rounded edges and small bumps, so that adjacent regions meet. Afterwards
/// the planes at each vertex intersect near it.
void extend_planes(const Surface& surface, const Points& normals, const PlaneDetectionOptions& options,
                   Segmentation& segmentation);

}  // namespace whittle::finishing
