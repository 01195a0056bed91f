#pragma once

#include "core/annotation/constraints/stroke_constraints.h"
#include "core/annotation/shape_state.h"

namespace whittle {

/// Returns the pixels at which `stroke_distance` is not positive.
[[nodiscard]] std::vector<Eigen::Vector2i> find_stroke_pixels(const Image<float>& stroke_distance);

/// Returns the mask of the pixels of `constraint` whose view rays do not intersect `shape`.
[[nodiscard]] Mask find_uncovered_pixels(const AddStrokeConstraint& constraint, const SdfVolume& shape);

/// Adds material to `shape` on the view ray of each uncovered pixel of `constraint`, outside `erased_sdf`. Each
/// connected component of such pixels stays connected in 3D. Its depths minimize a cost that sums the distance in
/// `prediction`, a penalty for observed `free_space`, and the distance to `shape`.
void satisfy_add_constraint(const AddStrokeConstraint& constraint, const SdfVolume& prediction,
                            const HalfResolutionVolume& free_space, const SdfVolume& erased_sdf, SdfVolume& shape);

/// Returns the constraint of the add strokes of the last scribble of `state`, or null if it has none.
[[nodiscard]] const AddStrokeConstraint* find_newest_add_constraint(const ShapeState& state);

/// Adds material to `shape` for the earlier add strokes of `state` that it leaves uncovered, preferably where other add
/// strokes cross their view rays. It is a proposal, which `confine_to_strokes` accepts only where the newest stroke
/// touches it.
void propose_earlier_add_strokes(const ShapeState& state, const SdfVolume& prediction, SdfVolume& shape);

/// Returns the erased space of `constraints` without its imprecise margin, which a later add stroke may enter.
[[nodiscard]] SdfVolume compute_erased_core(const StrokeConstraints& constraints);

/// Satisfies `constraint`, the newest of `state`, with a smooth rod or panel for each large uncovered region. In
/// addition to the costs of `satisfy_add_constraint`, it prefers the depths at which earlier add strokes cross the view
/// rays.
void satisfy_add_stroke(const ShapeState& state, const AddStrokeConstraint& constraint, const SdfVolume& prediction,
                        SdfVolume& shape);

}  // namespace whittle
