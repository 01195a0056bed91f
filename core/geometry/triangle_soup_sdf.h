#pragma once

// Implemented here because it accepts open meshes and thickens sheets; Manifold requires manifold input.

#include "core/geometry/mesh.h"
#include "core/geometry/volume.h"

namespace whittle {

/// Returns the SDF of the triangle soup `mesh`, which must lie a few voxels inside the boundary of `grid`.
/// The exterior is found by flood fill, so winding, overlaps and narrow gaps do not affect the result.
/// Sheets and rods are thickened to the minimum thickness that the grid can represent.
[[nodiscard]] SdfVolume compute_soup_sdf(const Mesh& mesh, const GridTransform& grid);

}  // namespace whittle
