#pragma once

#include "core/annotation/drag_solver.h"

namespace whittle {

/// Projects `corner_displacements` onto the view ray wherever they would uncover an earlier add stroke. A stroke region
/// that the dragged vertex itself uncovers conflicts with the drag, and is not preserved.
void preserve_add_strokes(const StrokeConstraints& constraints, const DragProblem& problem,
                          Points& corner_displacements);

/// Scales down the small vertex `displacements` of `mesh`, in voxels, wherever they would uncover more than the
/// boundary of an add stroke.
void preserve_add_strokes(const ShapeState& state, const Mesh& mesh, Points& displacements);

/// Returns `constraint` with only the pixels that `mesh`, in voxels, covers.
[[nodiscard]] AddStrokeConstraint restrict_to_covered_pixels(AddStrokeConstraint constraint, const Mesh& mesh);

/// Returns the fraction of `displacement` that a point at `position` can travel before it enters erased space.
/// Returns 1 if `position` is already in erased space.
[[nodiscard]] double compute_max_step_fraction(const StrokeConstraints& constraints, const Eigen::Vector3d& position,
                                               const Eigen::Vector3d& displacement);

/// Scales down `corner_displacements` around each vertex that would enter erased space, so that the surface does not
/// fold at its boundary.
void clamp_to_erased_region(const StrokeConstraints& constraints, const DragProblem& problem,
                            Points& corner_displacements);

}  // namespace whittle
