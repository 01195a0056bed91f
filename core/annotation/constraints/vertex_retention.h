#pragma once

// Vox2Mesh has a large receptive field, so refining a mesh again would move every vertex slightly. Vertices away from
// an edit keep their previous positions instead.

#include "core/annotation/snapshot.h"
#include "core/geometry/marching_cubes.h"

namespace whittle {

/// The previous position of one vertex of a new surface.
struct RetainedVertex {
  Eigen::Vector3d position_m = Eigen::Vector3d::Zero();
  double weight = 0;  ///< Rises from 0, where the surface changed, to 1 a few edges away.
};

/// Returns an element for each vertex of `surface`, which is in `grid`. All weights are zero if `previous` is null, has
/// another grid, or has a mesh that was not extracted from its volume.
[[nodiscard]] std::vector<RetainedVertex> find_retained_vertices(const SurfaceMesh& surface, const GridTransform& grid,
                                                                 const Snapshot* previous);

/// Interpolates `displacements`, in voxels of `grid`, toward the positions in `retained_vertices`.
void blend_retained_vertices(const std::vector<RetainedVertex>& retained_vertices, const SurfaceMesh& surface,
                             const GridTransform& grid, Points& displacements);

}  // namespace whittle
