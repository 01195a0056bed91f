#include "core/annotation/tools/refined_volume.h"
#include "core/annotation/constraints/edit_lock.h"
#include "core/annotation/constraints/volume_constraints.h"
#include "core/annotation/tools/tool_geometry.h"
#include "core/geometry/closed_mesh_sdf.h"
#include "core/geometry/connected_components.h"

namespace whittle {
namespace {

// In voxels.
constexpr int kMaxSquaredShellThickness = 3;  // A solid voxel that is farther from the interior belongs to a thin part.

// Returns `refined_shape` united with `shape` around the fragments that voxelization split off. Returns `shape` if
// that does not reconnect them.
SdfVolume reconnect_fragments(const SdfVolume& shape, SdfVolume refined_shape) {
  constexpr int kMaxPassCount = 3;
  constexpr int kSquaredReconnectionRadius = 16;
  const int component_count = ConnectedComponents(shape, VoxelClass::kInside).count();
  for (int pass = 0; pass <= kMaxPassCount; ++pass) {
    remove_isolated_voxels(refined_shape);
    const ConnectedComponents components(refined_shape, VoxelClass::kInside);
    if (components.count() <= component_count) return refined_shape;
    int max_size = 0;
    for (int index = 0; index < components.count(); ++index)
      max_size = std::max(max_size, components.get_voxel_count(index));
    SdfVolume fragments(kFarOutside);
    for (const ConnectedComponents::Run& run : components.runs()) {
      if (components.get_voxel_count(run.component_index) < max_size)
        std::fill_n(&fragments(run.begin, run.y, run.z), run.end - run.begin, kFarInside);
    }
    const VoxelGrid<kGridSize> squared_fragment_distances = compute_squared_seed_distances(fragments);
    for (std::size_t i = 0; i < shape.cells.size(); ++i) {
      if (squared_fragment_distances.cells[i] <= kSquaredReconnectionRadius)
        refined_shape.cells[i] = std::min(refined_shape.cells[i], shape.cells[i]);
    }
  }
  return shape;
}

}  // namespace

SdfVolume voxelize_refined_surface(const ShapeState& state, const Mesh& mesh) {
  const SdfVolume& shape = *state.shape;
  SdfVolume refined_shape = compute_closed_mesh_sdf(transform_mesh(mesh, state.grid.voxel_from_world()));
  if (state.lock_mask) refined_shape = blend_locked_region(shape, *state.lock_mask, refined_shape);
  const VoxelGrid<kGridSize> to_outside = compute_squared_seed_distances(subtract_volume(SdfVolume(kFarInside), shape));
  SdfVolume interior;
  std::ranges::transform(to_outside.cells, interior.cells.begin(),
                         [](std::int8_t squared_distance) { return squared_distance > 1 ? kFarInside : kFarOutside; });
  const VoxelGrid<kGridSize> to_interior = compute_squared_seed_distances(interior);
  for (std::size_t i = 0; i < shape.cells.size(); ++i) {
    if (shape.cells[i] < 0 && to_interior.cells[i] > kMaxSquaredShellThickness)
      refined_shape.cells[i] = std::min(refined_shape.cells[i], shape.cells[i]);
  }
  return reconnect_fragments(shape, std::move(refined_shape));
}

}  // namespace whittle
