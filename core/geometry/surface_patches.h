#pragma once

#include "core/geometry/marching_cubes.h"

namespace whittle {

/// A partition of a surface's vertices into patches, by lattice cell and dominant normal direction.
struct SurfacePatches {
  std::vector<int> vertex_patch_indices;
  Graph patch_vertices;  ///< The vertex indices of each patch.
  Graph adjacency;       ///< Connects patches that share a mesh edge.
  Points centers;
  Points normals;
};

/// `surface` must lie within the grid.
[[nodiscard]] SurfacePatches make_patches(const SurfaceMesh& surface);

}  // namespace whittle
