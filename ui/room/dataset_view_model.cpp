#include "ui/room/dataset_view_model.h"

#include "core/base/errors.h"

namespace whittle::ui {

DatasetViewState DatasetViewModel::update_state(const Session& session) {
  if (state_.dataset != session.dataset()) {
    state_ = {};
    state_.dataset = session.dataset();
    if (state_.dataset && state_.dataset->room() != nullptr) state_.room = std::make_shared<RoomScene>(state_.dataset);
  }
  state_.is_comparison_enabled = session.compares();
  state_.room_objects.clear();
  state_.annotated_item_keys.clear();
  if (!state_.is_comparison_enabled) state_.ground_truth_meshes.reset();
  if (!state_.room) return state_;
  try {
    if (session.project() != nullptr) collect_room_objects(session);
    if (state_.is_comparison_enabled && !state_.ground_truth_meshes)
      state_.ground_truth_meshes = std::make_shared<std::vector<Mesh>>(state_.dataset->load_all_ground_truth());
  } catch (const InputError&) {
    state_.ground_truth_meshes = std::make_shared<std::vector<Mesh>>();
  }
  return state_;
}

void DatasetViewModel::collect_room_objects(const Session& session) {
  const Project& project = *session.project();
  const auto previous_cache = std::exchange(mesh_cache_, {});
  const std::string dataset_name = session.get_dataset_name();
  index_.update(project, state_.dataset, dataset_name);
  state_.annotated_item_keys = index_.annotated_item_keys();
  for (const ObjectInfo& object : project.objects()) {
    if (!object.dataset_location || object.dataset_location->dataset_name != dataset_name) continue;
    const auto cache_entry = previous_cache.find(object.thumbnail);
    const std::shared_ptr<const Mesh> mesh = mesh_cache_[object.thumbnail] =
        cache_entry != previous_cache.end() ? cache_entry->second : project.load_mesh(object.id);
    state_.room_objects.push_back({.object_id = object.id,
                                   .item_key = object.dataset_location->item_key,
                                   .status = object.status,
                                   .mesh = mesh,
                                   .surface_points = index_.get_surface(object)});
  }
}

}  // namespace whittle::ui
