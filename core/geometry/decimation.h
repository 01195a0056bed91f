#pragma once

#include "core/geometry/mesh.h"

namespace whittle {

/// Returns the closed `mesh` reduced to at most `max_face_count` faces by quadric edge collapses (Garland and Heckbert
/// 1997), preserving components and genus. Throws `InputError` with the minimum face count if that is not possible.
[[nodiscard]] Mesh decimate_mesh(Mesh mesh, std::size_t max_face_count);

/// Returns `mesh` with the vertices in each cell of size `spacing` merged. Fast, but suitable only as a distant LOD.
[[nodiscard]] Mesh simplify_by_vertex_clustering(const Mesh& mesh, double spacing);

}  // namespace whittle
