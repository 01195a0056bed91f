#pragma once

#include "core/geometry/point_cloud.h"
#include "core/project/object_info.h"

namespace whittle::ui {

/// Renders `cloud` from an elevated three-quarter view. The z column of `axes` is up.
[[nodiscard]] Thumbnail render_cloud_thumbnail(const PointCloud& cloud, const Eigen::Matrix3d& axes);

}  // namespace whittle::ui
