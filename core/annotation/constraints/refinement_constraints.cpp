#include "core/annotation/constraints/refinement_constraints.h"

#include "core/annotation/constraints/displacement_constraints.h"
#include "core/base/parallel.h"
#include "core/geometry/denoising.h"
#include "core/geometry/face_flips.h"
#include "core/geometry/self_intersections.h"

namespace whittle {
namespace {

constexpr int kMaxBacktrackCount = 4;  // A displacement that is infeasible after this many reductions is set to zero.
constexpr float kClearanceFactor = 2.4F;  // The opposite side of a thin structure or a gap may move equally far.
constexpr double kNegligibleDisplacement = 0.12;

bool is_displacement_feasible(const ShapeState& state, const Eigen::Vector3d& position, const Eigen::Vector3d& normal,
                              const Eigen::Vector3d& displacement) {
  if (compute_max_step_fraction(state.constraints, position, displacement) < 1) return false;
  const double normal_offset = displacement.dot(normal);
  if (std::abs(normal_offset) < kNegligibleDisplacement) return true;
  const float probe_distance =
      sample_sdf(*state.shape, (position + (kClearanceFactor * normal_offset) * normal).cast<float>());
  return normal_offset < 0 ? probe_distance < 0 : probe_distance > 0;
}

}  // namespace

void smooth_displacements(const SurfaceMesh& surface, int iteration_count, Points& displacements) {
  Mesh displaced_mesh = surface.mesh;
  std::ranges::transform(displaced_mesh.vertices, displacements, displaced_mesh.vertices.begin(), std::plus());
  std::ranges::transform(denoise_vertices(displaced_mesh, surface.graph, iteration_count), surface.mesh.vertices,
                         displacements.begin(), std::minus());
}

void prevent_face_flips(const SurfaceMesh& surface, Points& displacements) {
  std::vector<bool> is_free(displacements.size(), true);
  for (;;) {
    const std::vector<int> unrepaired_faces = repair_flipped_faces(
        surface.mesh, surface.graph, is_free, find_flipped_faces(surface.mesh, displacements), displacements);
    if (unrepaired_faces.empty()) return;
    for (const int face_index : unrepaired_faces) {
      for (const int vertex_index : surface.mesh.faces[face_index]) {
        displacements[vertex_index].setZero();
        is_free[vertex_index] = false;
      }
    }
  }
}

void prevent_component_inversion(const Mesh& mesh, const std::vector<Faces>& small_components, Points& displacements) {
  for (const Faces& component : small_components) {
    if (!inverts_component(mesh, component, displacements)) continue;
    for (const Eigen::Vector3i& face : component) {
      for (const int vertex_index : face) displacements[vertex_index].setZero();
    }
  }
}

void limit_to_feasible_displacements(const ShapeState& state, const SurfaceMesh& surface, Points& displacements) {
  const Points& vertices = surface.mesh.vertices;
  for_each_index(vertices.size(), [&](std::size_t vertex_index) {
    if (state.lock_mask)
      displacements[vertex_index] *= 1 - sample_fraction(*state.lock_mask, vertices[vertex_index].cast<float>());
    for (int attempt = 0; attempt <= kMaxBacktrackCount; ++attempt) {
      if (is_displacement_feasible(state, vertices[vertex_index], surface.normals[vertex_index],
                                   displacements[vertex_index]))
        break;
      displacements[vertex_index] *= attempt < kMaxBacktrackCount ? 0.6 : 0;
    }
  });
}

void prevent_self_intersections(const SurfaceMesh& surface, std::vector<RetainedVertex>& retained_vertices,
                                Points& displacements) {
  constexpr int kPartialStepCount = 2;  // Later steps restore a vertex completely, so the loop terminates.
  Mesh mesh = surface.mesh;
  std::vector<bool> is_modified(displacements.size());
  for (std::size_t i = 0; i < displacements.size(); ++i) {
    mesh.vertices[i] += displacements[i];
    is_modified[i] = retained_vertices[i].weight < 1;
  }
  for (int step = 0; std::ranges::count(is_modified, true) > 0; ++step) {
    const std::vector<int> face_indices = find_intersecting_faces(mesh, is_modified);
    is_modified.assign(is_modified.size(), false);
    for (const int face_index : face_indices) {
      for (const int i : mesh.faces[face_index]) {
        const Eigen::Vector3d& target = surface.unrelaxed_vertices[i];
        if (is_modified[i] || mesh.vertices[i] == target) continue;
        mesh.vertices[i] = step < kPartialStepCount ? Eigen::Vector3d((mesh.vertices[i] + target) / 2) : target;
        displacements[i] = mesh.vertices[i] - surface.mesh.vertices[i];
        retained_vertices[i].weight = 0;
        is_modified[i] = true;
      }
    }
  }
}

}  // namespace whittle
