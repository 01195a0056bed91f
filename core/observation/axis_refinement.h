#pragma once

#include "core/observation/sketch.h"

namespace whittle {

/// Returns the object's `axes` in the camera frame, rotated slightly to align with the straight edges of `masked_crop`.
/// Edges give more precise directions than the sketch network, but only the network can assign edges to axes.
[[nodiscard]] Eigen::Matrix3d align_axes_to_edges(const Eigen::Matrix3d& axes, const MaskedCrop& masked_crop,
                                                  const Intrinsics& camera);

}  // namespace whittle
