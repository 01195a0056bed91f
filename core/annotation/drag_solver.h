#pragma once

#include "core/annotation/predictor.h"
#include "core/annotation/snapshot.h"

namespace whittle {

/// The default influence radius of a drag, and the range to which a given one is clamped, in voxels.
inline constexpr double kDefaultInfluenceRadius = 80;
inline constexpr double kMinInfluenceRadius = 3;
inline constexpr double kMaxInfluenceRadius = 1024;

/// A drag prepared for the predictor, in voxels. The handle is the dragged vertex.
struct DragProblem {
  Mesh mesh;
  std::vector<Faces> small_components;  ///< The components that a drag could invert.
  Cage cage;
  Eigen::Vector3d handle_displacement;
  Eigen::Vector3d target_m;
};

/// Builds the cage for `drag`. Throws `InputError` if the mesh is empty, `drag.reach_m` is not positive, or either
/// endpoint is far from the object.
[[nodiscard]] DragProblem prepare_drag(const Snapshot& snapshot, const Drag& drag);

/// Returns `snapshot` with the handle exactly at `problem.target_m` and pinned there. The cage follows
/// `corner_displacements` as far as that flips no face, inverts no small component, moves no pinned vertex, and
/// violates no stroke that the handle itself does not. A pin is released only if the drag is infeasible with it.
/// Parts that collide still intersect in the result.
[[nodiscard]] Snapshot apply_drag(Snapshot snapshot, DragProblem problem, Points corner_displacements);

/// Runs `prepare_drag`, predicts the cage displacements, and applies them to `snapshot`. The result has no
/// self-intersection: parts that collide are fused in the volume, and the result then has a new `base_mesh`.
[[nodiscard]] Snapshot apply_drag(const Snapshot& snapshot, const Drag& drag, const ShapePredictor& predictor);

}  // namespace whittle
