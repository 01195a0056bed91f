#pragma once

#include "core/geometry/graph.h"
#include "core/geometry/metrics.h"

namespace whittle {

/// The Mesh R-CNN losses, and their gradient with respect to each vertex displacement. All lengths are in voxels.
struct SurfaceLoss {
  double distance = 0;    ///< The unsquared Chamfer distance.
  double normals = 0;     ///< Bidirectional; the main term is 1 - |cos| of the angle between normals.
  double face_flips = 0;  ///< The penalty on faces that are close to flipping.
  /// The dihedral angle penalty. A sharp edge costs as much as a rounded edge, and a staircase costs more.
  double creases = 0;
  Points gradient;
};

struct SurfaceLossOptions {
  Eigen::Vector3d center;  ///< The loss is evaluated only within `radius` of this point.
  double radius = 0;
  double normal_weight = 1;
  const MeshGraph* mesh_graph = nullptr;  ///< If null, the crease loss is omitted.
};

/// Compares a random subset of the faces of `mesh`, displaced by `displacements`, with `ground_truth`.
[[nodiscard]] SurfaceLoss compute_surface_loss(const Mesh& mesh, const Points& displacements,
                                               const SurfaceSample& ground_truth, const SurfaceLossOptions& options,
                                               Random& random);

}  // namespace whittle
