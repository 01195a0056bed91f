#pragma once

#include "core/finishing/detail/segmentation.h"

namespace whittle::finishing {

/// Returns vertex positions at which the planar faces of `surface` lie on their planes, and the free-form faces have
/// approximately the `normals`. The resulting mesh may have flipped or intersecting faces.
[[nodiscard]] Points compute_target_positions(const Surface& surface, const Segmentation& segmentation, Points normals);

/// Returns `mesh`, which has no self-intersections, with each vertex as near to its `target_positions` as is possible
/// without creating any.
[[nodiscard]] Mesh move_vertices_safely(const Mesh& mesh, const Points& target_positions, const Points& target_normals);

}  // namespace whittle::finishing
