#pragma once

#include "core/geometry/marching_cubes.h"
#include "core/geometry/point_cloud.h"

namespace whittle {

/// A connected, nearly planar region of a surface mesh, in voxels.
struct FlatFace {
  Plane plane;  ///< Its normal points outward.
  std::vector<int> vertex_indices;
};

/// Returns the face that a `PushPull` at `point`, in voxels, moves. Returns `std::nullopt` if there is none.
[[nodiscard]] std::optional<FlatFace> find_flat_face(const SurfaceMesh& surface, const Eigen::Vector3d& point);

}  // namespace whittle
