#include "core/io/detail/room_handlers.h"

#include <format>

#include "core/annotation/edit_partition.h"
#include "core/annotation/replay.h"
#include "core/base/errors.h"
#include "core/formats/notices.h"
#include "core/room/membership.h"
#include "core/room/splitting.h"

namespace whittle {
namespace {

// Applies each of `edits`, which come from another object, as a new step of `annotation`.
void transfer_edits(const Edits& edits, Annotation& annotation) {
  for (const std::shared_ptr<const EditRecord>& edit : edits) {
    const bool replaces_shape =
        std::holds_alternative<Adopt>(edit->change) || std::holds_alternative<Move>(edit->change);
    const bool is_redundant =
        std::holds_alternative<Predict>(edit->change) && find_pending_scribbles(annotation.current().edits).empty();
    if (replaces_shape || is_redundant) continue;
    annotation.set_mirror(edit->mirror);
    try {
      if (std::get_if<Symmetrize>(std::get_if<ToolEdit>(&edit->change)) != nullptr)
        throw InputError("a symmetry applies to a whole object");
      if (!is_anchor_on_surface(*edit, annotation.current(), kReselectToleranceVoxels))
        throw InputError("the surface at the edit's anchor point no longer exists");
      std::visit([&](const auto& change) { annotation.apply(change); }, edit->change);
    } catch (const InputError& error) {
      report_notice(
          std::format("the edit of step {} stays only in its original object's history: {}", edit->step, error.what()));
    }
  }
}

// Returns the point indices of `entries` in `room`. Throws `InputError` if an object is locked or from another room.
std::vector<int> find_entry_points(const Room& room, const RoomEntries& entries, Workspace& workspace,
                                   const DatasetContext& datasets) {
  Points surface;
  for (const int object_id : entries.objects) {
    const DatasetLocation* location = workspace.get_or_create_project().get_object(object_id).dataset_location.get();
    if (location == nullptr || location->dataset_name != datasets.get_dataset_name(workspace))
      throw InputError(std::format("object {} is not from the open room; open its room first", object_id));
    workspace.project()->check_unlocked(object_id);
    surface.append_range(workspace.project()->load_geometry(object_id).observation->surface.points);
  }
  std::vector<Gesture> gestures;
  gestures.reserve(entries.items.size());
  for (const std::string& item_key : entries.items)
    gestures.push_back({.view = {}, .points = {}, .instance = std::stoi(datasets.dataset()->get_item(item_key).key)});
  return select_room_points(room, gestures, find_room_points(room, surface));
}

// Replaces the observation of `object_id`, replays `edits`, and makes it the current object.
void replace_observation(int object_id, Observation observation, Edits edits, Workspace& workspace,
                         const Progress& progress) {
  workspace.open_annotation(object_id)->apply(
      Reobserve{.observation = std::make_shared<Observation>(std::move(observation)), .edits = std::move(edits)},
      progress);
  workspace.activate_object(object_id);
}

// Transfers the edits and the label of `object_id` to `target_id`, and then removes or empties `object_id`.
void merge_object(int object_id, int target_id, Workspace& workspace) {
  Project& project = *workspace.project();
  const ObjectInfo object = project.get_object(object_id);
  const Snapshot snapshot = project.load_current_snapshot(object_id);
  transfer_edits(snapshot.edits, *workspace.open_annotation(target_id));
  if (const ObjectInfo target_object = project.get_object(target_id); target_object.label.empty())
    project.set_description(target_id, object.label, target_object.note, target_object.status);
  const bool is_unedited = project.load_timeline(object_id).steps.size() == 1 && object.note.empty() &&
                           (object.label.empty() || object.label == project.get_object(target_id).label);
  if (is_unedited) {
    project.remove_object(object_id);
    return;
  }
  const GridTransform& grid = snapshot.state.grid;
  workspace.open_annotation(object_id)->apply(Reobserve{
      .observation = std::make_shared<Observation>(make_blank_observation(grid.center, grid.side_m())), .edits = {}});
  report_notice(
      std::format("object {} is now empty and keeps its history; undo its last step to restore it", object_id));
}

}  // namespace

void handle_edit_points(const EditPoints& request, Workspace& workspace, DatasetContext& datasets,
                        const Progress& progress) {
  const int object_id = request.object ? *request.object : workspace.get_current_object().id;
  const Room& room = datasets.get_open_room(workspace, progress);
  Observation observation = observe_room_points(
      room, select_room_points(room, request.gestures,
                               find_entry_points(room, {.objects = {object_id}}, workspace, datasets)));
  replace_observation(object_id, std::move(observation), workspace.project()->load_current_snapshot(object_id).edits,
                      workspace, progress);
}

Answer handle_split_entry(const SplitEntry& request, Workspace& workspace, DatasetContext& datasets,
                          const Progress& progress) {
  RoomEntries entries = request.entries;
  if (entries.size() == 0 && workspace.annotation() != nullptr) entries.objects = {workspace.get_current_object().id};
  if (entries.size() != 1) throw InputError(std::format("a split needs one object or item, got {}", entries.size()));
  const Room& room = datasets.get_open_room(workspace, progress);
  std::vector<Observation> observations;
  std::vector<Points> surfaces;
  for (const std::vector<int>& point_indices :
       split_points(room, find_entry_points(room, entries, workspace, datasets))) {
    progress(0);
    surfaces.push_back(observations.emplace_back(observe_room_points(room, point_indices)).surface.points);
  }
  if (observations.size() < 2) throw InputError("the selection has too few points to be split");

  const bool is_item = entries.objects.empty();
  const DatasetItem item = is_item ? datasets.dataset()->get_item(entries.items.front()) : DatasetItem();
  Answer response;
  workspace.run_atomically([&] {
    const int original_id =
        is_item ? datasets.add_item(workspace, item, observations.front(), ignore_progress) : entries.objects.front();
    response.objects = {original_id};
    const std::vector<Edits> edits =
        partition_edits(workspace.project()->load_current_snapshot(original_id).edits, surfaces);
    for (std::size_t component_index = 1; component_index < observations.size(); ++component_index) {
      response.objects.push_back(
          datasets.add_item(workspace, {.key = {}, .label = workspace.project()->get_object(original_id).label},
                            std::move(observations[component_index]), ignore_progress));
      transfer_edits(edits[component_index], *workspace.open_annotation(response.objects.back()));
    }
    if (is_item) {
      workspace.activate_object(original_id);
    } else {
      replace_observation(original_id, std::move(observations.front()), edits.front(), workspace, ignore_progress);
    }
  });
  return response;
}

Answer handle_merge_entries(const MergeEntries& request, Workspace& workspace, DatasetContext& datasets,
                            const Progress& progress) {
  RoomEntries entries = request.entries;
  std::ranges::sort(entries.objects);
  entries.objects.erase(std::ranges::unique(entries.objects).begin(), entries.objects.end());
  if (entries.size() < 2)
    throw InputError(std::format("a merge needs at least two objects or items, got {}", entries.size()));
  const Room& room = datasets.get_open_room(workspace, progress);
  Observation observation = observe_room_points(room, find_entry_points(room, entries, workspace, datasets));
  if (entries.objects.empty()) {
    workspace.activate_object(datasets.add_item(workspace, datasets.dataset()->get_item(entries.items.front()),
                                                std::move(observation), progress));
    return {.objects = {workspace.get_current_object().id}};
  }
  const int target_id = std::ranges::max(
      entries.objects, {}, [&](int object_id) { return workspace.project()->load_timeline(object_id).steps.size(); });
  workspace.run_atomically([&] {
    replace_observation(target_id, std::move(observation), workspace.project()->load_current_snapshot(target_id).edits,
                        workspace, progress);
    for (const int object_id : entries.objects) {
      if (object_id == target_id) continue;
      merge_object(object_id, target_id, workspace);
      workspace.activate_object(target_id);
    }
  });
  return {.objects = {target_id}};
}

}  // namespace whittle
