#include "core/finishing/detail/surface.h"

#include "core/base/parallel.h"

namespace whittle::finishing {

Surface::Surface(Mesh source_mesh)
    : mesh(std::move(source_mesh)), graph(mesh), adjacent_faces(mesh.faces.size()), confidences(mesh.vertices.size()) {
  for (int face = 0; face < get_face_count(); ++face) {
    for (int side = 0; side < 3; ++side) {
      const int end_vertex = mesh.faces[face][(side + 1) % 3];
      const std::span<const int> neighbors = graph.get_neighbors(end_vertex);
      const auto twin = std::ranges::find(neighbors, mesh.faces[face][side]);
      adjacent_faces[face][side] =
          twin == neighbors.end() ? face : graph.get_incident_faces(end_vertex)[twin - neighbors.begin()];
    }
  }
  update_faces();
}

void Surface::update_faces() {
  normals.clear();
  centroids.clear();
  areas.clear();
  for (const Eigen::Vector3i& face : mesh.faces) {
    const Eigen::Vector3d area_normal = compute_area_normal(mesh, face);
    normals.push_back(area_normal.normalized());
    centroids.emplace_back((mesh.vertices[face[0]] + mesh.vertices[face[1]] + mesh.vertices[face[2]]) / 3);
    areas.push_back((area_normal.norm() / 2) + 1e-12);
  }
}

Points filter_face_normals(const Surface& surface, int iteration_count) {
  const double kMinSimilarity = 0.6;  // Normals with a smaller cosine do not influence each other.
  Points normals = surface.normals;
  Points next_normals = normals;
  for (int iteration = 0; iteration < iteration_count; ++iteration) {
    // The first round has no threshold, because the normals of sliver faces are arbitrary.
    const double min_similarity = iteration == 0 ? -1 : kMinSimilarity;
    for_each_index(normals.size(), [&](std::size_t face) {
      Eigen::Vector3d sum = Eigen::Vector3d::Zero();
      for (const int vertex : surface.mesh.faces[face]) {
        for (const int other : surface.graph.get_incident_faces(vertex)) {
          const double similarity = std::max(normals[face].dot(normals[other]) - min_similarity, 0.0);
          sum += similarity * similarity * surface.areas[other] * normals[other];
        }
      }
      next_normals[face] = sum.normalized();
    });
    normals.swap(next_normals);
  }
  return normals;
}

}  // namespace whittle::finishing
