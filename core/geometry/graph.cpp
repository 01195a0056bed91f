#include "core/geometry/graph.h"

#include <numeric>

namespace whittle {

MeshGraph::MeshGraph(const Mesh& mesh) : face_indices(3 * mesh.faces.size()) {
  offsets = std::vector<int>(mesh.vertices.size() + 1);
  neighbors.resize(face_indices.size());
  for (const Eigen::Vector3i& face : mesh.faces) {
    for (int i = 0; i < 3; ++i) ++offsets[face[i]];
  }
  // Each list is filled from its end, which leaves `offsets` pointing to its start.
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  for (int face_index = 0; face_index < std::ssize(mesh.faces); ++face_index) {
    const Eigen::Vector3i& face = mesh.faces[face_index];
    for (int i = 0; i < 3; ++i) {
      const int edge_index = --offsets[face[i]];
      neighbors[edge_index] = face[(i + 1) % 3];
      face_indices[edge_index] = face_index;
    }
  }
}

Graph group_indices_by_label(const std::vector<int>& labels, int label_count) {
  Graph graph{.offsets = std::vector<int>(label_count + 1), .neighbors = std::vector<int>(labels.size())};
  for (const int label : labels) ++graph.offsets[label];
  std::partial_sum(graph.offsets.begin(), graph.offsets.end(), graph.offsets.begin());
  for (int i = 0; i < std::ssize(labels); ++i) graph.neighbors[--graph.offsets[labels[i]]] = i;
  return graph;
}

}  // namespace whittle
