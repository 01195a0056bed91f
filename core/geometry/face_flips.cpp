#include "core/geometry/face_flips.h"

#include "core/base/parallel.h"
#include "core/geometry/connected_components.h"

namespace whittle {
namespace {

// A face's projected area ratio is its displaced area, projected onto its original plane, over its original area.
constexpr double kMinProjectedAreaRatio = 0.02;
constexpr double kRepairedAreaRatio = 0.12;
constexpr double kSliverAspectRatio = 0.01;  // Width over length below which a face has no reliable normal.
constexpr int kMaxRepairStepCount = 8000;
constexpr double kFlattenedVolumeRatio = 0.05;  // Relative to the component's original volume.

bool is_flipped(const Mesh& mesh, const Points& displacements, const Eigen::Vector3i& face) {
  const Eigen::Vector3d first_edge = mesh.vertices[face[1]] - mesh.vertices[face[0]];
  const Eigen::Vector3d second_edge = mesh.vertices[face[2]] - mesh.vertices[face[0]];
  const Eigen::Vector3d old_normal = first_edge.cross(second_edge);
  const Eigen::Vector3d new_normal = (first_edge + displacements[face[1]] - displacements[face[0]])
                                         .cross(second_edge + displacements[face[2]] - displacements[face[0]]);
  return new_normal.dot(old_normal) < kMinProjectedAreaRatio * old_normal.squaredNorm() &&
         old_normal.norm() > kSliverAspectRatio * std::max(first_edge.squaredNorm(), second_edge.squaredNorm());
}

// Performs one Newton step on the projected area of `face`, which moves each free vertex away from its opposite edge.
void increase_projected_area(const Mesh& mesh, const Eigen::Vector3i& face, const std::vector<bool>& is_free,
                             Points& displacements) {
  const Eigen::Vector3d old_normal = compute_area_normal(mesh, face);
  const auto get_displaced_corner = [&](int i) -> Eigen::Vector3d {
    return mesh.vertices[face[i % 3]] + displacements[face[i % 3]];
  };
  const double area_deficit =
      (kRepairedAreaRatio * old_normal.squaredNorm()) -
      old_normal.dot(
          (get_displaced_corner(1) - get_displaced_corner(0)).cross(get_displaced_corner(2) - get_displaced_corner(0)));
  Eigen::Matrix3d gradients;
  for (int i = 0; i < 3; ++i) {
    gradients.col(i) =
        old_normal.cross(get_displaced_corner(i + 2) - get_displaced_corner(i + 1)) * (is_free[face[i]] ? 1 : 0);
  }
  if (gradients.squaredNorm() == 0) return;
  const double step_size =
      std::min(area_deficit / gradients.squaredNorm(), std::sqrt(old_normal.norm() / gradients.squaredNorm()));
  for (int i = 0; i < 3; ++i) displacements[face[i]] += step_size * gradients.col(i);
}

}  // namespace

std::vector<int> find_flipped_faces(const Mesh& mesh, const Points& displacements) {
  std::vector<std::uint8_t> is_displaced(displacements.size());
  std::ranges::transform(displacements, is_displaced.begin(),
                         [](const Eigen::Vector3d& displacement) { return displacement.squaredNorm() > 0; });
  std::vector<std::uint8_t> flip_flags(mesh.faces.size());
  for_each_index(flip_flags.size(), [&](std::size_t face_index) {
    const Eigen::Vector3i& face = mesh.faces[face_index];
    if ((is_displaced[face[0]] | is_displaced[face[1]] | is_displaced[face[2]]) != 0 &&
        is_flipped(mesh, displacements, face))
      flip_flags[face_index] = 1;
  });
  std::vector<int> flipped_indices;
  for (int face_index = 0; face_index < std::ssize(flip_flags); ++face_index) {
    if (flip_flags[face_index] != 0) flipped_indices.push_back(face_index);
  }
  return flipped_indices;
}

std::vector<int> repair_flipped_faces(const Mesh& mesh, const MeshGraph& graph, const std::vector<bool>& is_free,
                                      std::vector<int> flipped_indices, Points& displacements) {
  std::vector<bool> is_queued(mesh.faces.size());
  std::vector<int> affected_faces;
  for (int step_count = 0; !flipped_indices.empty() && step_count < kMaxRepairStepCount;) {
    step_count += static_cast<int>(flipped_indices.size());
    affected_faces.clear();
    for (const int face : flipped_indices) {
      if (is_flipped(mesh, displacements, mesh.faces[face]))
        increase_projected_area(mesh, mesh.faces[face], is_free, displacements);
      for (const int vertex : mesh.faces[face]) {
        for (const int adjacent_face : graph.get_incident_faces(vertex)) {
          if (!is_queued[adjacent_face]) affected_faces.push_back(adjacent_face);
          is_queued[adjacent_face] = true;
        }
      }
    }
    for (const int face : affected_faces) is_queued[face] = false;
    std::erase_if(affected_faces, [&](int face) { return !is_flipped(mesh, displacements, mesh.faces[face]); });
    flipped_indices.swap(affected_faces);
  }
  return flipped_indices;
}

std::vector<Faces> find_small_components(const Mesh& mesh, int max_vertex_count) {
  if (mesh.empty()) return {};
  const std::vector<int> labels = label_mesh_components(mesh);
  std::vector<int> vertex_counts(std::ranges::max(labels) + 1);
  for (const int label : labels) ++vertex_counts[label];
  std::vector<Faces> components(vertex_counts.size());
  for (const Eigen::Vector3i& face : mesh.faces) {
    if (vertex_counts[labels[face[0]]] <= max_vertex_count) components[labels[face[0]]].push_back(face);
  }
  std::erase(components, Faces());
  return components;
}

bool inverts_component(const Mesh& mesh, const Faces& component, const Points& displacements) {
  double old_volume = 0;
  double new_volume = 0;
  for (const Eigen::Vector3i& face : component) {
    const auto get_displaced_corner = [&](int i) -> Eigen::Vector3d {
      return mesh.vertices[face[i]] + displacements[face[i]];
    };
    old_volume += mesh.vertices[face[0]].dot(compute_area_normal(mesh, face));
    new_volume += get_displaced_corner(0).dot(get_displaced_corner(1).cross(get_displaced_corner(2)));
  }
  return old_volume > 0 && new_volume < kFlattenedVolumeRatio * old_volume;
}

}  // namespace whittle
