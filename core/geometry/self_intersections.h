#pragma once

#include "core/geometry/mesh.h"

namespace whittle {

/// Returns the indices of the faces of `mesh` that intersect another face, where at least one of the two has a vertex
/// with `is_modified` set. `mesh` is in voxel coordinates, and its edges are a few voxels long at most. Each two
/// consecutive indices are a pair that intersects. An index or a pair may repeat.
[[nodiscard]] std::vector<int> find_intersecting_faces(const Mesh& mesh, const std::vector<bool>& is_modified);

}  // namespace whittle
