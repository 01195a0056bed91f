#pragma once

// The material for an add stroke that the network leaves uncovered: one smooth rod or panel.

#include "core/annotation/constraints/stroke_constraints.h"

namespace whittle {

/// A pixel of an add stroke, and the depth of its material in the stroke's frustum.
struct PixelDepth {
  Eigen::Vector2i pixel;
  float depth = 0;
};

/// Adds to `shape`, outside `erased_sdf`, a solid with the outline of the strokes of `constraint` at `samples`. It is a
/// round rod if the stroke is narrow, and otherwise a panel. Its depths are those of `samples`, made planar if they
/// nearly are, and otherwise smoothed.
void sweep_stroke(const AddStrokeConstraint& constraint, std::vector<PixelDepth> samples, const SdfVolume& erased_sdf,
                  SdfVolume& shape);

}  // namespace whittle
