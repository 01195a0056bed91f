#pragma once

#include "core/geometry/point_cloud.h"

namespace whittle {

/// Returns `decimated_mesh` extended to touch `floor` wherever `original_mesh`, its source, is within `2 * voxel_m` of
/// `floor`. Decimation shortens thin legs, which would otherwise leave a gap.
[[nodiscard]] Mesh restore_floor_contact(Mesh decimated_mesh, const Mesh& original_mesh, const Plane& floor,
                                         double voxel_m);

}  // namespace whittle
