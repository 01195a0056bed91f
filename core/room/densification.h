#pragma once

#include "core/geometry/point_cloud.h"

namespace whittle {

/// Returns `cloud` with points added on the triangles between near neighbors, if its spacing relative to its extent is
/// so large that the networks would predict separate fragments. Otherwise returns `cloud` unchanged.
[[nodiscard]] PointCloud densify_sparse_cloud(PointCloud cloud);

}  // namespace whittle
