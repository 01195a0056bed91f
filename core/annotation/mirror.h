#pragma once

#include "core/annotation/drag_solver.h"
#include "core/geometry/point_cloud.h"

namespace whittle {

/// Returns the vertical plane, in world meters, that minimizes the reflection error of `state.shape`.
[[nodiscard]] Plane estimate_symmetry_plane(const ShapeState& state);

[[nodiscard]] Eigen::Vector3d reflect_across_plane(const Eigen::Vector3d& point, const Plane& plane);
[[nodiscard]] Scribble reflect_across_plane(Scribble scribble, const Plane& plane);

/// Returns the reflection of `drag` and the index of the vertex at which it starts. Returns `std::nullopt` if the mesh
/// has no vertex near the reflected start, or if the start or the target is too close to `plane`.
[[nodiscard]] std::optional<std::pair<Drag, int>> reflect_across_plane(Drag drag, const Plane& plane,
                                                                       const Snapshot& snapshot);

}  // namespace whittle
