#include "core/annotation/constraints/pin_constraints.h"

#include "core/annotation/constraints/displacement_constraints.h"
#include "core/geometry/cage.h"
#include "core/geometry/face_flips.h"
#include "core/geometry/point_cloud.h"
#include "core/geometry/self_intersections.h"

namespace whittle {
namespace {

// In voxels.
constexpr float kPinReleaseThreshold = 1;  // A larger distance change at a pin shows that a stroke targeted it.
constexpr double kMaxPinDistance = 6;
constexpr double kMinPinFalloffRadius = 2;

// Returns the vertices with `is_displaced` set that belong to intersecting faces of `mesh`.
std::vector<int> find_intersecting_vertices(const Mesh& mesh, const std::vector<bool>& is_displaced) {
  std::vector<int> vertex_indices;
  for (const int face_index : find_intersecting_faces(mesh, is_displaced)) {
    for (const int vertex_index : mesh.faces[face_index]) {
      if (is_displaced[vertex_index] && !std::ranges::contains(vertex_indices, vertex_index))
        vertex_indices.push_back(vertex_index);
    }
  }
  return vertex_indices;
}

// Zeroes the `displacements` that no pin explains. `repair_flipped_faces` can diverge.
void discard_diverged_displacements(Points& displacements) {
  for (Eigen::Vector3d& displacement : displacements) {
    if (!(displacement.norm() < 3 * kMaxPinDistance)) displacement.setZero();
  }
}

// Reduces the `displacements` of intersecting faces until there are none. `mesh` must not intersect itself. A vertex
// that is not `is_free` is a pin; it becomes free, and loses its displacement, only if nothing else resolves one.
void revert_intersecting_faces(const Mesh& mesh, std::vector<bool>& is_free, Points& displacements) {
  constexpr int kHalvingCount = 2;  // Later iterations zero a displacement, so the loop terminates.
  Mesh displaced_mesh = mesh;
  for (int iteration = 0;; ++iteration) {
    std::vector<bool> is_displaced(displacements.size());
    for (std::size_t i = 0; i < displacements.size(); ++i) {
      is_displaced[i] = !displacements[i].isZero(0);
      displaced_mesh.vertices[i] = mesh.vertices[i] + displacements[i];
    }
    if (!std::ranges::contains(is_displaced, true)) return;
    const std::vector<int> vertex_indices = find_intersecting_vertices(displaced_mesh, is_displaced);
    if (vertex_indices.empty()) return;
    const bool has_free_vertex = std::ranges::any_of(vertex_indices, [&](int i) -> bool { return is_free[i]; });
    for (const int vertex_index : vertex_indices) {
      if (!has_free_vertex) is_free[vertex_index] = true;
      if (is_free[vertex_index]) displacements[vertex_index] *= iteration < kHalvingCount ? 0.5 : 0;
    }
  }
}

}  // namespace

Points filter_unaffected_pins(Points positions_m, const ShapeState& state_before, const ShapeState& state_after) {
  const Eigen::Affine3d voxel_from_world = state_after.grid.voxel_from_world();
  std::erase_if(positions_m, [&](const Eigen::Vector3d& position_m) {
    const Eigen::Vector3f voxel = (voxel_from_world * position_m).cast<float>();
    return is_erased(state_after.constraints, voxel.cast<double>()) ||
           std::abs(sample_sdf(*state_after.shape, voxel) - sample_sdf(*state_before.shape, voxel)) >
               kPinReleaseThreshold;
  });
  return positions_m;
}

std::vector<int> apply_pin_constraints(const Points& positions_m, const ShapeState& state, Mesh& mesh) {
  if (positions_m.empty() || mesh.empty()) return {};
  const MeshGraph graph(mesh);
  const Eigen::Affine3d voxel_from_world = state.grid.voxel_from_world();
  const Mesh voxel_mesh = transform_mesh(mesh, voxel_from_world);
  const Points& vertices = voxel_mesh.vertices;
  std::vector<int> pin_indices;
  Points targets_m;
  std::vector<bool> is_free(vertices.size(), true);
  Points displacements(vertices.size(), Eigen::Vector3d::Zero());
  for (const Eigen::Vector3d& position_m : positions_m) {
    int pin_index = find_nearest_point_index(mesh.vertices, position_m);
    // A retained vertex is already at its pin, and must not be displaced by rounding error.
    const Eigen::Vector3d position =
        mesh.vertices[pin_index] == position_m ? vertices[pin_index] : voxel_from_world * position_m;
    if (!is_free[pin_index]) {
      pin_index = std::ranges::min(graph.get_neighbors(pin_index), {}, [&](int neighbor_index) {
        return std::pair(!is_free[neighbor_index], (vertices[neighbor_index] - position).norm());
      });
    }
    const Eigen::Vector3d residual = position - vertices[pin_index] - displacements[pin_index];
    if (!is_free[pin_index] || residual.norm() > kMaxPinDistance) continue;
    if (compute_max_step_fraction(state.constraints, vertices[pin_index], position - vertices[pin_index]) < 1) continue;
    const double radius = std::max(kFalloffRadiusPerDisplacement * residual.norm(), kMinPinFalloffRadius);
    for (std::size_t vertex_index = 0; vertex_index < displacements.size(); ++vertex_index) {
      const double squared_distance = (vertices[vertex_index] - vertices[pin_index]).squaredNorm();
      if (squared_distance >= radius * radius || !is_free[vertex_index]) continue;
      displacements[vertex_index] += compute_falloff(std::sqrt(squared_distance) / radius) * residual;
      displacements[vertex_index] *=
          compute_max_step_fraction(state.constraints, vertices[vertex_index], displacements[vertex_index]);
    }
    is_free[pin_index] = false;
    pin_indices.push_back(pin_index);
    targets_m.push_back(position_m);
  }
  preserve_add_strokes(state, voxel_mesh, displacements);
  for (std::size_t i = 0; i < pin_indices.size(); ++i)
    displacements[pin_indices[i]] = voxel_from_world.linear() * (targets_m[i] - mesh.vertices[pin_indices[i]]);
  repair_flipped_faces(voxel_mesh, graph, is_free, find_flipped_faces(voxel_mesh, displacements), displacements);
  discard_diverged_displacements(displacements);
  revert_intersecting_faces(voxel_mesh, is_free, displacements);
  const Eigen::Matrix3d world_from_voxel = state.grid.world_from_voxel().linear();
  for (std::size_t vertex_index = 0; vertex_index < displacements.size(); ++vertex_index)
    mesh.vertices[vertex_index] += world_from_voxel * displacements[vertex_index];
  for (std::size_t i = 0; i < pin_indices.size(); ++i) {
    if (!is_free[pin_indices[i]]) mesh.vertices[pin_indices[i]] = targets_m[i];
  }
  std::erase_if(pin_indices, [&](int pin_index) -> bool { return is_free[pin_index]; });
  return pin_indices;
}

}  // namespace whittle
