#pragma once

#include "core/geometry/camera.h"
#include "core/geometry/mesh.h"

namespace whittle {

/// Returns the vertex nearest to the visible surface of `mesh` at `point` on the view plane. If `point` misses the
/// mesh, returns the nearest projected vertex within `tolerance`, if there is one.
[[nodiscard]] std::optional<int> pick_mesh_vertex(const Mesh& mesh, const View& view, const Eigen::Vector2d& point,
                                                  double tolerance);

}  // namespace whittle
