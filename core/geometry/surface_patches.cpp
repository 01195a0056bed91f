#include "core/geometry/surface_patches.h"

#include <utility>

namespace whittle {
namespace {

constexpr int kPatchSizeVoxels = 4;
using PatchLattice = VoxelGrid<kGridSize / kPatchSizeVoxels>;
constexpr int kNoPatch = -1;

int compute_patch_key(const Eigen::Vector3d& position, const Eigen::Vector3d& normal) {
  const Eigen::Vector3i cell = (position.cast<int>() / kPatchSizeVoxels).cwiseMax(0).cwiseMin(PatchLattice::kSize - 1);
  int axis = 0;
  normal.cwiseAbs().maxCoeff(&axis);
  return (6 * PatchLattice::to_index(cell.x(), cell.y(), cell.z())) + (2 * axis) + (normal[axis] < 0 ? 1 : 0);
}

Graph build_patch_adjacency(const SurfacePatches& patches, const Graph& vertex_graph) {
  Graph adjacency;
  std::vector<int> last_source_patch(patches.patch_vertices.size(), kNoPatch);
  for (int patch = 0; patch < patches.patch_vertices.size(); ++patch) {
    last_source_patch[patch] = patch;
    for (const int vertex : patches.patch_vertices.get_neighbors(patch)) {
      for (const int neighbor : vertex_graph.get_neighbors(vertex)) {
        const int neighbor_patch = patches.vertex_patch_indices[neighbor];
        if (std::exchange(last_source_patch[neighbor_patch], patch) != patch)
          adjacency.neighbors.push_back(neighbor_patch);
      }
    }
    // A patch that covers an entire connected component gets a self-loop.
    if (std::ssize(adjacency.neighbors) == adjacency.offsets.back()) adjacency.neighbors.push_back(patch);
    adjacency.offsets.push_back(static_cast<int>(adjacency.neighbors.size()));
  }
  return adjacency;
}

}  // namespace

SurfacePatches make_patches(const SurfaceMesh& surface) {
  SurfacePatches patches;
  std::vector<int> patch_by_key(6UL * PatchLattice::to_index(0, 0, PatchLattice::kSize), kNoPatch);
  int patch_count = 0;
  for (int vertex = 0; vertex < surface.graph.size(); ++vertex) {
    int& patch = patch_by_key[compute_patch_key(surface.mesh.vertices[vertex], surface.normals[vertex])];
    if (patch == kNoPatch) patch = patch_count++;
    patches.vertex_patch_indices.push_back(patch);
  }
  patches.patch_vertices = group_indices_by_label(patches.vertex_patch_indices, patch_count);
  patches.adjacency = build_patch_adjacency(patches, surface.graph);
  for (int patch = 0; patch < patch_count; ++patch) {
    patches.centers.push_back(compute_neighbor_mean(patches.patch_vertices, surface.mesh.vertices, patch));
    patches.normals.push_back(compute_neighbor_mean(patches.patch_vertices, surface.normals, patch).normalized());
  }
  return patches;
}

}  // namespace whittle
