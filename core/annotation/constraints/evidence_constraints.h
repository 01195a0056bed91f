#pragma once

#include "core/annotation/shape_state.h"

namespace whittle {

/// Adds material to `prediction` where it omits observed structure: the measured points, or, in an initial prediction
/// without measured depth, the photo's mask.
void enforce_evidence_coverage(const ShapeState& state, SdfVolume& prediction);

}  // namespace whittle
