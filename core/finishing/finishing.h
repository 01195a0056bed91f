#pragma once

#include <optional>

#include "core/geometry/mesh.h"

namespace whittle {

inline constexpr double kDefaultFinishStrength = 0.5;

/// What limits the changes of `finish_mesh`, in the voxel coordinates of the mesh.
struct FinishConstraints {
  Points measured_points = {};  ///< Sensor samples of the surface. Predicted depth does not belong here.
  /// For each vertex, whether an edit determined its position. May be empty.
  std::vector<bool> is_vertex_edited = {};
  std::optional<Eigen::Hyperplane<double, 3>> floor = std::nullopt;  ///< With an upward normal.
};

/// Returns `mesh` with flat panels, sharp edges, straight rods and few faces. Free-form regions are only smoothed.
///
/// `mesh` must be closed and free of self-intersections, and is in voxel coordinates with z up. The result has the same
/// properties and components. `strength` scales the size of the irregularities that are removed. Throws
/// `InputError` unless it is in [0, 1].
[[nodiscard]] Mesh finish_mesh(const Mesh& mesh, const FinishConstraints& constraints = {},
                               double strength = kDefaultFinishStrength);

}  // namespace whittle
