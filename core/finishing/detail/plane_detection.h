#pragma once

#include <optional>

#include "core/finishing/detail/segmentation.h"

namespace whittle::finishing {

struct PlaneDetectionOptions {
  std::vector<double> tolerances;  ///< Per face: its maximum distance from its plane, in voxels. Zero excludes it.
  double rectilinearity = 0;       ///< In [0, 1]. Higher values accept smaller and less distinct planes.
};

/// Returns the planar regions of `surface`, whose filtered face normals are `normals`, without their rounded borders.
/// Planes that are nearly parallel to an axis, or nearly coplanar, are made exactly so.
[[nodiscard]] Segmentation detect_planes(const Surface& surface, const Points& normals,
                                         const PlaneDetectionOptions& options);

}  // namespace whittle::finishing
