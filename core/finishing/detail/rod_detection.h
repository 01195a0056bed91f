#pragma once

#include "core/finishing/detail/surface.h"

namespace whittle::finishing {

/// A straight, slender part of a surface, between its ends or junctions.
struct Rod {
  Eigen::Vector3d center;
  Eigen::Vector3d direction;
  double radius = 0;  ///< The mean distance of the faces from the axis.
  double taper = 0;   ///< The relative change of the radius per voxel along `direction`.
  double length = 0;
  std::vector<int> faces;
};

/// Returns the disjoint rods of `surface` whose center lines are straight to within `tolerance` voxels.
[[nodiscard]] std::vector<Rod> detect_rods(const Surface& surface, double tolerance);

}  // namespace whittle::finishing
