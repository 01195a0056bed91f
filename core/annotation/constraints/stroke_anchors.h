#pragma once

#include "core/annotation/shape_state.h"

namespace whittle {

/// If the scribble of `constraint` is one stroke that starts and ends on the visible surface of `state.shape`, and
/// spans a gap, it is meant to connect those two points. Unless the material that `shape` adds does so, replaces that
/// material with a rod between them.
void enforce_stroke_anchors(const ShapeState& state, const AddStrokeConstraint& constraint, SdfVolume& shape);

}  // namespace whittle
