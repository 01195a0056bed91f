#include "core/project/room_neighbors.h"

#include <format>

#include "core/annotation/apply_edit.h"
#include "core/formats/notices.h"

namespace whittle {
namespace {

bool is_in_room(const DatasetLocation* location) { return location != nullptr && location->world_from_room; }
bool is_same_room(const DatasetLocation* a, const DatasetLocation* b) {
  return is_in_room(a) && is_in_room(b) && a->dataset_name == b->dataset_name;
}

// Returns whether the IoU of `a` and `b` exceeds 0.5, as when the same instance has been added twice.
bool is_same_instance(const Eigen::AlignedBox3d& a, const Eigen::AlignedBox3d& b) {
  const double intersection_volume = a.intersects(b) ? a.intersection(b).volume() : 0;
  return intersection_volume > 0.5 * (a.volume() + b.volume() - intersection_volume);
}

bool penetrates_shape(const Mesh& mesh, const ShapeState& state) {
  const Eigen::Affine3d voxel_from_world = state.grid.voxel_from_world();
  return std::ranges::any_of(mesh.vertices, [&](const Eigen::Vector3d& vertex) {
    return sample_sdf(*state.shape, (voxel_from_world * vertex).cast<float>()) < -0.5F;
  });
}

}  // namespace

std::vector<int> list_scene_object_ids(const Project& project, const ObjectInfo& object) {
  std::vector<int> object_ids{object.id};
  for (const ObjectInfo& other : project.objects()) {
    const bool is_in_same_scene = object.dataset_location
                                      ? is_same_room(object.dataset_location.get(), other.dataset_location.get())
                                      : !other.dataset_location;
    if (is_in_same_scene && other.id != object.id) object_ids.push_back(other.id);
  }
  return object_ids;
}

Obstacles find_room_obstacles(const Project& project, const DatasetLocation* location,
                              const Eigen::AlignedBox3d& object_bounds) {
  if (!is_in_room(location)) return {};
  std::vector<std::shared_ptr<const Mesh>> neighbor_meshes;
  for (const ObjectInfo& other : project.objects()) {
    if (!is_locked(other.status) || !is_same_room(location, other.dataset_location.get()) ||
        other.mesh_bounds.isEmpty())
      continue;
    const bool is_same_object =
        (!location->item_key.empty() && location->item_key == other.dataset_location->item_key) ||
        is_same_instance(object_bounds, other.mesh_bounds);
    const bool is_near = object_bounds.isEmpty() ||
                         object_bounds.exteriorDistance(other.mesh_bounds) < object_bounds.diagonal().norm() / 2;
    if (!is_near || is_same_object) continue;
    try {
      neighbor_meshes.push_back(project.load_mesh(other.id));
    } catch (const CorruptProjectError& error) {
      report_notice(std::format("object {} does not constrain its neighbors: {}", other.id, error.what()));
    }
  }
  return Obstacles(std::move(neighbor_meshes));
}

void update_overlapping_predictions(Project& project, int finished_object_id,
                                    const std::shared_ptr<const ShapePredictor>& predictor) {
  const ObjectInfo object = project.get_object(finished_object_id);
  if (!is_in_room(object.dataset_location.get())) return;
  const ShapeState finished_state = bake_drags(project.load_current_snapshot(finished_object_id));
  for (const int other_id : list_scene_object_ids(project, object)) {
    const ObjectInfo other = project.get_object(other_id);
    if (other.status != Status::kToDo || !other.mesh_bounds.intersects(object.mesh_bounds) ||
        project.load_timeline(other_id).steps.size() > 1)
      continue;
    try {
      const ObjectGeometry geometry = project.load_geometry(other_id);
      if (!penetrates_shape(*geometry.mesh, finished_state)) continue;
      project.replace_initial_prediction(
          other_id, predict_initial_shape(
                        geometry.observation,
                        {predictor, find_room_obstacles(project, other.dataset_location.get(), other.mesh_bounds)}));
    } catch (const CorruptProjectError& error) {
      report_notice(std::format("cannot update the prediction of object {}: {}", other_id, error.what()));
    }
  }
}

}  // namespace whittle
