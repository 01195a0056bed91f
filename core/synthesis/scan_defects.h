#pragma once

// Defects of fused room scans, for point clouds of an object that stands on z = 0 and is about 1 m in size.

#include "core/base/random.h"
#include "core/geometry/point_cloud.h"

namespace whittle {

/// Returns `cloud` with a random mix of missing regions, missing thin parts, warping, inflation and fragments of
/// neighboring objects. At least a quarter of its points remain.
[[nodiscard]] PointCloud add_scan_defects(PointCloud cloud, Random& random);

/// Returns `cloud` without most points below a random height, which simulates an unobserved table pedestal. At least a
/// quarter of the points remain.
[[nodiscard]] PointCloud remove_lower_points(const PointCloud& cloud, Random& random);

}  // namespace whittle
