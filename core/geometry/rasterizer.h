#pragma once

// Implemented here because the trainer must render without a display or a compiled dependency such as Embree.

#include "core/geometry/view_frustum.h"

namespace whittle {

/// The depth and index of the nearest face at each pixel.
struct RasterBuffers {
  Image<float> depth;     ///< Infinity for background pixels.
  Image<int> face_index;  ///< -1 for background pixels.
};

/// Rasterizes `mesh` with a pinhole camera, with depth in meters along the optical axis. Faces that extend behind the
/// camera are skipped.
[[nodiscard]] RasterBuffers rasterize_mesh(const Mesh& mesh, const Eigen::Isometry3d& world_from_camera,
                                           const Intrinsics& intrinsics, const Eigen::Vector2i& size);

/// Rasterizes `mesh` into `frustum`, which was constructed for `grid`, with depth in frustum units.
[[nodiscard]] RasterBuffers rasterize_mesh(const Mesh& mesh, const GridTransform& grid, const ViewFrustum& frustum);

}  // namespace whittle
