#pragma once

#include <span>

#include "core/geometry/mesh.h"

namespace whittle {

/// Adjacency lists in compressed sparse row format.
struct Graph {
  std::vector<int> offsets = {0};  ///< Into `neighbors`; one per node, plus the end offset.
  std::vector<int> neighbors;

  [[nodiscard]] int size() const { return static_cast<int>(offsets.size()) - 1; }
  [[nodiscard]] std::span<const int> get_neighbors(int node) const {
    return {neighbors.begin() + offsets[node], neighbors.begin() + offsets[node + 1]};
  }
};

/// The directed edges of a mesh, in face winding order. A closed mesh has each edge in both directions.
struct MeshGraph : Graph {
  std::vector<int> face_indices;  ///< For each entry of `neighbors`, the face that contains the edge.

  explicit MeshGraph(const Mesh& mesh);

  [[nodiscard]] std::span<const int> get_incident_faces(int vertex) const {
    return {face_indices.begin() + offsets[vertex], face_indices.begin() + offsets[vertex + 1]};
  }
};

/// Returns a graph that maps each label in [0, `label_count`) to its indices in `labels`.
[[nodiscard]] Graph group_indices_by_label(const std::vector<int>& labels, int label_count);

/// Returns the mean of `values` over the neighbors of `node`, which must have at least one.
[[nodiscard]] inline Eigen::Vector3d compute_neighbor_mean(const Graph& graph, const Points& values, int node) {
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  for (const int neighbor : graph.get_neighbors(node)) sum += values[neighbor];
  return sum / static_cast<double>(graph.get_neighbors(node).size());
}

}  // namespace whittle
