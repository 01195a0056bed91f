#pragma once

#include "core/geometry/graph.h"

namespace whittle {

/// Returns the vertices of `mesh` denoised without shrinkage, preserving sharp edges. Filters the normals, then fits
/// the vertices to them (after Sun et al. 2007). `graph` must be the vertex adjacency of `mesh`.
[[nodiscard]] Points denoise_vertices(const Mesh& mesh, const Graph& graph, int iteration_count);

}  // namespace whittle
