#include "core/annotation/constraints/vertex_retention.h"

#include <string_view>
#include <unordered_map>

namespace whittle {
namespace {

constexpr int kRetentionRingCount = 3;

std::string_view view_bytes(const Eigen::Vector3d& point) {
  return {reinterpret_cast<const char*>(point.data()), sizeof point};
}

}  // namespace

std::vector<RetainedVertex> find_retained_vertices(const SurfaceMesh& surface, const GridTransform& grid,
                                                   const Snapshot* previous) {
  const Points& vertices = surface.mesh.vertices;
  std::vector<RetainedVertex> retained_vertices(vertices.size());
  if (previous == nullptr || previous->state.grid != grid) return retained_vertices;
  const Mesh previous_surface = extract_surface(*previous->state.shape).mesh;
  if (previous_surface.faces != previous->mesh->faces) return retained_vertices;

  // Extraction is deterministic, so a vertex has the same bits exactly where the voxels around it are unchanged.
  std::unordered_map<std::string_view, int> previous_indices(previous_surface.vertices.size());
  for (int i = 0; i < std::ssize(previous_surface.vertices); ++i)
    previous_indices.emplace(view_bytes(previous_surface.vertices[i]), i);
  std::vector<int> ring;
  for (int i = 0; i < std::ssize(vertices); ++i) {
    if (const auto match = previous_indices.find(view_bytes(vertices[i])); match != previous_indices.end()) {
      retained_vertices[i] = {.position_m = previous->mesh->vertices[match->second], .weight = 1};
    } else {
      ring.push_back(i);
    }
  }
  for (int ring_index = 1; ring_index < kRetentionRingCount; ++ring_index) {
    for (const int vertex_index : std::exchange(ring, {})) {
      for (const int neighbor_index : surface.graph.get_neighbors(vertex_index)) {
        if (retained_vertices[neighbor_index].weight < 1) continue;
        retained_vertices[neighbor_index].weight = static_cast<double>(ring_index) / kRetentionRingCount;
        ring.push_back(neighbor_index);
      }
    }
  }
  return retained_vertices;
}

void blend_retained_vertices(const std::vector<RetainedVertex>& retained_vertices, const SurfaceMesh& surface,
                             const GridTransform& grid, Points& displacements) {
  const Eigen::Affine3d voxel_from_world = grid.voxel_from_world();
  for (std::size_t i = 0; i < displacements.size(); ++i) {
    const auto& [position_m, weight] = retained_vertices[i];
    if (weight > 0)
      displacements[i] += weight * (voxel_from_world * position_m - surface.mesh.vertices[i] - displacements[i]);
  }
}

}  // namespace whittle
