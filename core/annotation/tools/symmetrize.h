#pragma once

#include "core/annotation/shape_state.h"
#include "core/annotation/tools/tool_edit.h"
#include "core/geometry/point_cloud.h"

namespace whittle {

/// The position and orientation of a symmetry, in world meters.
struct SymmetryFrame {
  Eigen::Vector3d point;  ///< On the mirror plane or the axis, near the center of the shape.
  /// Of the mirror plane. For `kRotation`, that of the best mirror plane. For `kRevolution`, that of the plane through
  /// the axis and the protrusions, or the grid's x axis if there is none.
  Eigen::Vector3d normal;
};

/// Returns the frame of `symmetrize` for `state`, with its unset fields estimated. `mirror` is the default plane.
/// Throws `InputError` if the shape has no surface in the height range.
[[nodiscard]] SymmetryFrame detect_symmetry_frame(const ShapeState& state, const Symmetrize& symmetrize,
                                                  const std::optional<Plane>& mirror);

/// Like `apply_tool`, but copies the surface of `mesh`, the refined mesh of `state` in world meters. The volume that a
/// network predicted is rougher, and its copies would stay rough, because they are locked against refinement.
[[nodiscard]] ShapeState symmetrize_refined_surface(const ShapeState& state, const Mesh& mesh,
                                                    const Symmetrize& symmetrize, const std::optional<Plane>& mirror);

}  // namespace whittle
