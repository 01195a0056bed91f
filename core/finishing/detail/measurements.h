#pragma once

#include "core/finishing/detail/surface.h"

namespace whittle::finishing {

struct MeasurementFit {
  std::vector<int> nearest_vertices;  ///< Per measured point; -1 if the point is not on the surface.
  double noise = 0;                   ///< The standard deviation of the points along the normal, in voxels.
};

/// Sets `surface.confidences` from the measured `points`, and moves the surface onto their local mean.
MeasurementFit fit_to_measurements(Surface& surface, const Points& points);

}  // namespace whittle::finishing
