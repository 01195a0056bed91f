#pragma once

#include "core/geometry/graph.h"

namespace whittle {

/// Returns the indices of the faces that the per-vertex `displacements` would rotate by 90 degrees or more, or
/// collapse.
[[nodiscard]] std::vector<int> find_flipped_faces(const Mesh& mesh, const Points& displacements);

/// Minimally adjusts the `displacements` of the `is_free` vertices until no face is flipped, starting from
/// `flipped_indices`. The step count is bounded; returns the faces that remain flipped.
std::vector<int> repair_flipped_faces(const Mesh& mesh, const MeshGraph& graph, const std::vector<bool>& is_free,
                                      std::vector<int> flipped_indices, Points& displacements);

/// Returns the faces of each connected component that has at most `max_vertex_count` vertices.
[[nodiscard]] std::vector<Faces> find_small_components(const Mesh& mesh, int max_vertex_count);

/// Returns whether `displacements` would invert or flatten `component`. A component can invert through its center
/// without flipping any face.
[[nodiscard]] bool inverts_component(const Mesh& mesh, const Faces& component, const Points& displacements);

}  // namespace whittle
