#pragma once

#include "core/base/random.h"
#include "core/geometry/point_cloud.h"

namespace whittle {

/// Returns `point_count` uniformly distributed points of `mesh` with normals, in face order; empty if `mesh` has no
/// area. `colors` is empty or has one color per vertex.
[[nodiscard]] PointCloud sample_surface(const Mesh& mesh, int point_count, Random& random,
                                        const std::vector<Rgb>& colors = {});

}  // namespace whittle
