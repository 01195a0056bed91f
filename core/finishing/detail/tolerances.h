#pragma once

#include "core/finishing/detail/surface.h"

namespace whittle::finishing {

/// How far the faces of a surface may be from the planes that replace them.
struct PlaneDetectionOptions {
  std::vector<double> tolerances;        ///< Per face, in voxels. Zero excludes the face.
  std::vector<double> loose_tolerances;  ///< Used instead if only they let a region reach the edges of its panel.
  /// 1 for a shape of axis-aligned panels, and 0 for a free-form or round one. Higher values accept smaller and less
  /// distinct planes.
  double rectilinearity = 0;
};

/// Returns tolerances that are near the sensor's `noise` where `surface` is measured, and larger where it is predicted.
/// `normals` are the filtered face normals, and `scale` multiplies the part of a tolerance that is not due to noise.
[[nodiscard]] PlaneDetectionOptions compute_plane_tolerances(const Surface& surface, const Points& normals,
                                                             double noise, double scale);

}  // namespace whittle::finishing
