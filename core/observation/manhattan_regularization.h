#pragma once

// Manufactured objects are mostly planar and axis-aligned. A sketch's normals capture that better than its depth.

#include "core/observation/sketch.h"

namespace whittle {

/// Returns `sketch` with its normals attracted to the object's `axes`, given in the crop camera frame, and its relative
/// depth fitted to those normals within `object_mask`, except at discontinuities. `angular_size` is the `CropCamera`'s.
[[nodiscard]] Sketch regularize_sketch(Sketch sketch, const Mask& object_mask, const Eigen::Matrix3d& axes,
                                       double angular_size);

}  // namespace whittle
