#include "core/finishing/detail/deformation.h"

#include "core/base/parallel.h"
#include "core/geometry/face_flips.h"
#include "core/geometry/self_intersections.h"

namespace whittle::finishing {
namespace {

// Makes the free-form faces next to a plane perpendicular to it where they nearly are, as on a round table's rim.
void square_rim_normals(const Surface& surface, const Segmentation& segmentation, Points& normals) {
  std::vector<int> labels = segmentation.labels;
  std::vector<int> front;
  for (int face = 0; face < surface.get_face_count(); ++face) {
    if (labels[face] != kFreeForm) front.push_back(face);
  }
  for (int ring = 0; ring < 4; ++ring) {
    for (const int face : std::exchange(front, {})) {
      const Eigen::Vector3d axis = segmentation.planes[labels[face]].normal();
      for (const int other : surface.adjacent_faces[face]) {
        const double cosine = normals[other].dot(axis);
        if (labels[other] != kFreeForm || std::abs(cosine) > 0.6) continue;
        labels[other] = labels[face];
        normals[other] = (normals[other] - (cosine * axis)).normalized();
        front.push_back(other);
      }
    }
  }
}

}  // namespace

Points compute_target_positions(const Surface& surface, const Segmentation& segmentation, Points normals) {
  square_rim_normals(surface, segmentation, normals);
  const Mesh& mesh = surface.mesh;
  std::vector<PlaneIntersection> intersections;
  Points positions;
  for (int vertex = 0; vertex < surface.graph.size(); ++vertex) {
    intersections.push_back(intersect_vertex_planes(surface, segmentation, vertex));
    positions.push_back(intersections.back().project_point(mesh.vertices[vertex]));
  }
  const Points vertex_normals = compute_vertex_normals(mesh);
  Points next_positions = positions;
  const double relax = 0.3, anchor = 0.1;
  const auto update_vertex = [&](std::size_t index) {
    const auto vertex = static_cast<int>(index);
    const std::span<const int> faces = surface.graph.get_incident_faces(vertex);
    const std::span<const int> neighbors = surface.graph.get_neighbors(vertex);
    const Eigen::Vector3d& position = positions[vertex];
    Eigen::Vector3d correction = Eigen::Vector3d::Zero();
    Eigen::Vector3d relaxation = Eigen::Vector3d::Zero();
    int free_count = 0;
    int relaxation_count = 0;
    for (std::size_t i = 0; i < faces.size(); ++i) {
      // A vertex on an edge is spaced only between the other vertices on that edge.
      if (intersections[neighbors[i]].get_rank() >= intersections[vertex].get_rank()) {
        relaxation += positions[neighbors[i]] - position;
        ++relaxation_count;
      }
      if (segmentation.labels[faces[i]] != kFreeForm) continue;
      const Eigen::Vector3i& face = mesh.faces[faces[i]];
      const Eigen::Vector3d centroid = (positions[face[0]] + positions[face[1]] + positions[face[2]]) / 3;
      correction += normals[faces[i]] * normals[faces[i]].dot(centroid - position);
      ++free_count;
    }
    relaxation /= std::max(relaxation_count, 1);
    if (free_count > 0) {
      for (const int face : faces) {
        if (segmentation.labels[face] == kFreeForm) relaxation -= normals[face] * normals[face].dot(relaxation);
      }
      const Eigen::Vector3d& normal = vertex_normals[vertex];
      correction = (correction / free_count) +
                   (anchor * surface.confidences[vertex] * normal.dot(mesh.vertices[vertex] - position) * normal);
    }
    next_positions[vertex] = intersections[vertex].project_point(position + correction + (relax * relaxation));
  };
  for (int iteration = 0; iteration < 15; ++iteration) {
    for_each_index(positions.size(), update_vertex);
    positions.swap(next_positions);
  }
  return positions;
}

Mesh move_vertices_safely(const Mesh& mesh, const Points& target_positions, const Points& target_normals) {
  constexpr std::array kFractions{1.0, 0.9, 0.7, 0.4, 0.0};
  constexpr int kLastLevel = kFractions.size() - 1;
  const std::vector<Faces> small_components = find_small_components(mesh, 2000);
  Mesh moved_mesh{.vertices = target_positions, .faces = mesh.faces};
  std::vector<int> levels(mesh.vertices.size());
  std::vector<bool> is_modified(mesh.vertices.size(), true);
  Points displacements(mesh.vertices.size());
  (void)target_normals;
  while (std::ranges::contains(is_modified, true)) {
    Faces invalid_faces;
    for (const int face : find_intersecting_faces(moved_mesh, is_modified)) invalid_faces.push_back(mesh.faces[face]);
    std::ranges::transform(moved_mesh.vertices, mesh.vertices, displacements.begin(), std::minus());
    for (const Faces& component : small_components) {
      if (inverts_component(mesh, component, displacements))
        invalid_faces.insert(invalid_faces.end(), component.begin(), component.end());
    }
    for (std::size_t face = 0; face < mesh.faces.size(); ++face) {
      const Eigen::Vector3i& corners = mesh.faces[face];
      if (!is_modified[corners[0]] && !is_modified[corners[1]] && !is_modified[corners[2]]) continue;
      const Eigen::Vector3d normal = compute_area_normal(moved_mesh, corners);
      if (normal.dot(target_normals[face]) < 1e-4 && normal.dot(compute_area_normal(mesh, corners).normalized()) < 1e-4)
        invalid_faces.push_back(corners);
    }
    is_modified.assign(is_modified.size(), false);
    for (const Eigen::Vector3i& face : invalid_faces) {
      for (const int vertex : face) {
        if (is_modified[vertex] || levels[vertex] == kLastLevel) continue;
        is_modified[vertex] = true;
        moved_mesh.vertices[vertex] =
            mesh.vertices[vertex] + (kFractions[++levels[vertex]] * (target_positions[vertex] - mesh.vertices[vertex]));
      }
    }
  }
  return moved_mesh;
}

}  // namespace whittle::finishing
