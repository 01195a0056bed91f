#pragma once

// Implemented here because it accepts self-overlapping meshes; Manifold requires manifold input.

#include "core/geometry/mesh.h"
#include "core/geometry/volume.h"

namespace whittle {

/// Returns the SDF of the closed, outward-facing `mesh`, given in voxels. Overlapping components are merged.
/// Much faster than `compute_soup_sdf` on a dense mesh, but exact only for planar surfaces.
[[nodiscard]] SdfVolume compute_closed_mesh_sdf(const Mesh& mesh);

}  // namespace whittle
