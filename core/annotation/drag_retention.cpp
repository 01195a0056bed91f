#include "core/annotation/drag_retention.h"

#include <map>

#include "core/annotation/constraints/edit_lock.h"
#include "core/annotation/inference.h"
#include "core/geometry/self_intersections.h"

namespace whittle {
namespace {

constexpr double kMaxDiscardedDisplacement = 0.15;  // In voxels. Baking also discards a smaller one.

// Returns `edited_shape` with the values of `previous` in its dragged region, or nothing if the edit changed any there.
std::optional<SdfVolume> unbake_drags(const Snapshot& previous, const SdfVolume& baked_shape, SdfVolume edited_shape) {
  const Eigen::Affine3d voxel_from_world = previous.state.grid.voxel_from_world();
  const HalfResolutionVolume dragged_mask =
      compute_swept_lock_mask(transform_mesh(*previous.base_mesh, voxel_from_world).vertices,
                              transform_mesh(*previous.mesh, voxel_from_world).vertices);
  bool has_conflict = false;
  for_each_voxel(make_index_box(kGridSize), [&](const Eigen::Vector3i& voxel) {
    if (dragged_mask(voxel / 2) == 0) return;
    if (edited_shape(voxel) != baked_shape(voxel)) has_conflict = true;
    edited_shape(voxel) = (*previous.state.shape)(voxel);
  });
  return has_conflict ? std::nullopt : std::optional(std::move(edited_shape));
}

// Returns, for each of `points`, the index of the equal element of `candidates`, or -1.
std::vector<int> find_equal_points(const Points& points, const Points& candidates) {
  const auto make_key = [](const Eigen::Vector3d& point) { return std::array{point.x(), point.y(), point.z()}; };
  std::map<std::array<double, 3>, int> candidate_indices;
  for (int i = 0; i < std::ssize(candidates); ++i) candidate_indices.emplace(make_key(candidates[i]), i);
  std::vector<int> indices(points.size(), -1);
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (const auto match = candidate_indices.find(make_key(points[i])); match != candidate_indices.end())
      indices[i] = match->second;
  }
  return indices;
}

}  // namespace

std::optional<Snapshot> try_retain_drags(const Snapshot& previous, const ShapeState& baked_state,
                                         ShapeState edited_state, const EditContext& context) {
  const GridTransform& grid = previous.state.grid;
  if (previous.mesh == previous.base_mesh || baked_state.grid != grid || edited_state.grid != grid) return std::nullopt;
  std::optional<SdfVolume> shape = unbake_drags(previous, *baked_state.shape, *edited_state.shape);
  if (!shape) return std::nullopt;
  edited_state.shape = std::make_shared<SdfVolume>(*std::move(shape));
  Snapshot undragged = previous;
  undragged.mesh = previous.base_mesh;
  Mesh mesh = update_refined_mesh(&undragged, edited_state, *context.predictor, context.obstacles);
  Snapshot snapshot = make_unedited_snapshot(std::move(edited_state), mesh);

  const std::vector<int> new_indices = find_equal_points(previous.base_mesh->vertices, mesh.vertices);
  std::vector<bool> is_new(mesh.vertices.size(), true);
  for (std::size_t i = 0; i < new_indices.size(); ++i) {
    const Eigen::Vector3d& position_m = previous.mesh->vertices[i];
    if (new_indices[i] >= 0) {
      mesh.vertices[new_indices[i]] = position_m;
      is_new[new_indices[i]] = false;
    } else if ((position_m - previous.base_mesh->vertices[i]).norm() > kMaxDiscardedDisplacement * grid.voxel_m) {
      return std::nullopt;
    }
  }
  if (!find_intersecting_faces(transform_mesh(mesh, grid.voxel_from_world()), is_new).empty()) return std::nullopt;
  for (const int pin_index : previous.pin_indices) {
    if (new_indices[pin_index] >= 0) snapshot.pin_indices.push_back(new_indices[pin_index]);
  }
  snapshot.mesh = std::make_shared<Mesh>(std::move(mesh));
  return snapshot;
}

}  // namespace whittle
