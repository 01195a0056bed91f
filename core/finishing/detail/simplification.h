#pragma once

#include "core/finishing/detail/segmentation.h"

namespace whittle::finishing {

/// The surface that a simplified mesh approximates. It has the faces of the dense mesh.
struct SimplificationTarget {
  Segmentation segmentation;
  Points positions;             ///< Per vertex.
  Points normals;               ///< Per face.
  std::vector<double> weights;  ///< Per face: the importance of the distance from it.
};

/// Returns the closed `mesh` with the edges collapsed whose removal changes `target` by little, and with the vertices
/// of planar faces on their planes. Creates no self-intersection, and preserves the components and the genus.
///
/// `max_error` limits the quadric error (Garland and Heckbert 1997) of a collapse, in voxels to the fourth power.
[[nodiscard]] Mesh simplify_mesh(Mesh mesh, const SimplificationTarget& target, double max_error);

}  // namespace whittle::finishing
