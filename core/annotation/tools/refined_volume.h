#pragma once

#include "core/annotation/shape_state.h"

namespace whittle {

/// Returns the SDF of `mesh`, except in the locked and the thin parts of `state.shape`, which voxelization would erode.
[[nodiscard]] SdfVolume voxelize_refined_surface(const ShapeState& state, const Mesh& mesh);

}  // namespace whittle
