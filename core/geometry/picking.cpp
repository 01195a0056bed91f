#include "core/geometry/picking.h"

#include <algorithm>

namespace whittle {

std::optional<int> pick_mesh_vertex(const Mesh& mesh, const View& view, const Eigen::Vector2d& point,
                                    double tolerance) {
  Points projected_vertices = view.project(mesh.vertices);
  for (Eigen::Vector3d& projected_vertex : projected_vertices) projected_vertex.head<2>() -= point;
  const auto compute_squared_offset = [&](int vertex) { return projected_vertices[vertex].head<2>().squaredNorm(); };
  std::optional<int> picked_vertex;
  for (const Eigen::Vector3i& face : mesh.faces) {
    const auto compute_edge_function = [&](int i) {
      return projected_vertices[face[i]].head<2>().cross(projected_vertices[face[(i + 1) % 3]].head<2>());
    };
    const Eigen::Array3d edge_functions(compute_edge_function(0), compute_edge_function(1), compute_edge_function(2));
    if (!(edge_functions >= 0).all() && !(edge_functions <= 0).all()) continue;
    const int vertex = std::ranges::min(face, {}, compute_squared_offset);
    if (edge_functions.sum() != 0 &&
        (!picked_vertex || projected_vertices[vertex].z() < projected_vertices[*picked_vertex].z()))
      picked_vertex = vertex;
  }
  if (picked_vertex) return picked_vertex;
  for (int vertex = 0; vertex < std::ssize(projected_vertices); ++vertex) {
    if (compute_squared_offset(vertex) <
        (picked_vertex ? compute_squared_offset(*picked_vertex) : tolerance * tolerance))
      picked_vertex = vertex;
  }
  return picked_vertex;
}

}  // namespace whittle
