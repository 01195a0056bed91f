#include "core/io/detail/dataset_handlers.h"

#include <spdlog/spdlog.h>

#include <format>
#include <map>
#include <set>

#include "core/annotation/apply_edit.h"
#include "core/base/errors.h"
#include "core/formats/notices.h"
#include "core/input/model_store.h"
#include "core/project/room_neighbors.h"
#include "core/room/registration.h"

namespace whittle {
namespace {

bool are_labels_compatible(const std::string& label, const std::string& other_label) {
  return label.empty() || other_label.empty() || label == other_label;
}

// Replaces the unedited outline-only prediction of `item_key`, if the pretrained model is now available.
// Returns the object's id if the prediction was replaced.
std::optional<int> upgrade_outline_prediction(const std::string& item_key, Workspace& workspace,
                                              DatasetContext& datasets) {
  if (datasets.dataset()->room() != nullptr || datasets.is_outline_fallback_active()) return std::nullopt;
  Project& project = *workspace.project();
  const auto object = std::ranges::find_if(project.objects(), [&](const ObjectInfo& candidate) {
    return candidate.dataset_location && candidate.dataset_location->item_key == item_key &&
           candidate.dataset_location->dataset_name == datasets.dataset()->name();
  });
  if (object == project.objects().end() || object->status != Status::kToDo) return std::nullopt;
  const int object_id = object->id;
  std::shared_ptr<const Observation> observation;
  try {
    if (project.load_timeline(object_id).steps.size() > 1 ||
        project.load_geometry(object_id).observation->modality() != Modality::kSilhouette)
      return std::nullopt;
    observation = std::make_shared<Observation>(datasets.observe_item(workspace, item_key));
  } catch (const MissingModelError&) {
    throw;
  } catch (const InputError& error) {
    report_notice(std::format("cannot update the prediction of object {}: {}", object_id, error.what()));
  }
  if (!observation || observation->modality() == Modality::kSilhouette) return std::nullopt;
  project.replace_initial_prediction(object_id, predict_initial_shape(observation, workspace.predictor()));
  if (workspace.is_object_open(object_id)) workspace.activate_object(object_id);
  return object_id;
}

// Returns the unedited objects of the same room with a compatible label, after creating objects for matching items.
std::vector<int> find_match_candidates(const InstanceMatcher& matcher, Workspace& workspace, DatasetContext& datasets,
                                       const Progress& progress) {
  const ObjectInfo source_object = workspace.get_current_object();
  const std::shared_ptr<const Dataset>& dataset = datasets.dataset();
  if (dataset && dataset->room() != nullptr && source_object.dataset_location &&
      source_object.dataset_location->dataset_name == datasets.get_dataset_name(workspace)) {
    const Room& room = *dataset->room();
    const std::set<std::string> annotated_keys = datasets.find_annotated_item_keys(workspace);
    for (const Instance& instance : room.instances) {
      progress(0);
      const std::string item_key = std::to_string(instance.id);
      if (!instance.is_object || annotated_keys.contains(item_key) ||
          !are_labels_compatible(source_object.label, instance.label) ||
          !matcher.has_compatible_size(gather_by_index(room.cloud.points, instance.point_indices)))
        continue;
      try {
        Observation observation = dataset->observe_item(item_key);
        if (matcher.register_shape(observation).is_match)
          datasets.add_item(workspace, dataset->get_item(item_key), std::move(observation), ignore_progress);
      } catch (const InputError& error) {
        spdlog::warn("skipped item {}: {}", item_key, error.what());
      }
    }
  }
  std::vector<int> candidate_ids = list_scene_object_ids(*workspace.project(), source_object);
  std::erase_if(candidate_ids, [&](int object_id) {
    const ObjectInfo& other = workspace.project()->get_object(object_id);
    return object_id == source_object.id || other.status != Status::kToDo ||
           !are_labels_compatible(source_object.label, other.label);
  });
  return candidate_ids;
}

}  // namespace

void handle_dataset_source(const DatasetSource& source, DatasetContext& datasets, const Progress& progress) {
  datasets.open_source(source, progress);
}

void handle_show_room(const Workspace& workspace, DatasetContext& datasets, const Progress& progress) {
  datasets.open_current_object_room(workspace, progress);
}

void handle_open_item(const OpenItem& request, Workspace& workspace, DatasetContext& datasets,
                      const Progress& progress) {
  datasets.run_with_dataset(workspace, request.source, progress, [&] {
    workspace.activate_object(datasets.add_item(workspace, datasets.dataset()->get_item(request.item),
                                                datasets.observe_item(workspace, request.item), progress));
  });
}

void handle_pick(const Pick& request, Workspace& workspace, DatasetContext& datasets, const Progress& progress) {
  datasets.run_with_dataset(workspace, request.source, progress, [&] {
    const Room& room = datasets.get_open_room(workspace, progress);
    const std::vector<int> point_indices = select_room_points(room, request.gestures);
    const Instance* instance = find_instance_by_points(room, point_indices);
    workspace.activate_object(datasets.add_item(
        workspace, instance != nullptr ? datasets.dataset()->get_item(std::to_string(instance->id)) : DatasetItem(),
        observe_room_points(room, point_indices), progress));
  });
}

Answer handle_guess_items(const GuessItems& request, Workspace& workspace, DatasetContext& datasets,
                          const Progress& progress) {
  const Dataset& dataset = datasets.get_or_open_dataset(workspace, progress);
  std::vector<std::string> item_keys = request.items.value_or(std::vector<std::string>());
  if (!request.items) std::ranges::transform(dataset.items(), std::back_inserter(item_keys), &DatasetItem::key);
  std::set<std::string> annotated_keys = datasets.find_annotated_item_keys(workspace);
  Answer response;
  for (double processed_count = 0; const std::string& item_key : item_keys) {
    progress(processed_count++ / static_cast<double>(item_keys.size()));
    if (!annotated_keys.insert(item_key).second) {
      if (const std::optional<int> object_id = upgrade_outline_prediction(item_key, workspace, datasets))
        response.objects.push_back(*object_id);
      continue;
    }
    std::optional<Observation> observation;
    try {
      observation = datasets.observe_item(workspace, item_key);
    } catch (const MissingModelError&) {
      throw;
    } catch (const InputError& error) {
      response.skipped.push_back({.item = item_key, .why = error.what()});
      continue;
    }
    response.objects.push_back(
        datasets.add_item(workspace, dataset.get_item(item_key), *std::move(observation), ignore_progress));
    if (workspace.annotation() == nullptr) workspace.activate_object(response.objects.back());
  }
  return response;
}

Answer handle_copy_shape(const CopyShape& request, Workspace& workspace, DatasetContext& datasets,
                         const Progress& progress) {
  const Snapshot source = workspace.compute_final_snapshot(workspace.get_current_object().id, progress);
  if (source.mesh->empty()) throw InputError("the shape is empty, so there is nothing to copy");
  const InstanceMatcher matcher(source);
  const ObjectInfo source_object = workspace.get_current_object();
  Project& project = *workspace.project();
  const bool has_explicit_targets = request.onto || !request.items.empty();
  const std::vector<int> target_ids = has_explicit_targets
                                          ? request.onto.value_or(std::vector<int>())
                                          : find_match_candidates(matcher, workspace, datasets, progress);
  std::vector<std::pair<int, Eigen::Affine3d>> transforms;
  for (double processed_count = 0; const int object_id : target_ids) {
    progress(processed_count++ / static_cast<double>(target_ids.size()));
    project.check_unlocked(object_id);
    const std::shared_ptr<const Observation> target_observation = project.load_geometry(object_id).observation;
    if (has_explicit_targets && (object_id == source_object.id || target_observation->surface.points.empty())) {
      throw InputError(std::format(
          "target object {} is the source of the copy, or has no measured points for registration", object_id));
    }
    if (!has_explicit_targets && !matcher.has_compatible_size(target_observation->surface.points)) continue;
    if (const RegistrationResult match = matcher.register_shape(*target_observation);
        match.is_match || has_explicit_targets)
      transforms.emplace_back(object_id, match.target_from_shape);
  }
  std::map<std::string, Observation> item_observations;
  for (const std::string& item_key : request.items) {
    (void)datasets.get_open_room(workspace, progress);
    item_observations.try_emplace(item_key, datasets.dataset()->observe_item(item_key));
  }
  for (auto& [item_key, observation] : item_observations) {
    const Eigen::Affine3d transform = matcher.register_shape(observation).target_from_shape;
    transforms.emplace_back(
        datasets.add_item(workspace, datasets.dataset()->get_item(item_key), std::move(observation), ignore_progress),
        transform);
  }
  Answer response;
  for (const auto& [object_id, transform] : transforms) {
    project.load_annotation(object_id, workspace.predictor())
        ->apply(Adopt{.mesh = std::make_shared<Mesh>(transform_mesh(*source.mesh, transform)), .is_solid = true});
    if (const ObjectInfo other = project.get_object(object_id); other.label.empty())
      project.set_description(object_id, source_object.label, other.note, other.status);
    response.objects.push_back(object_id);
  }
  return response;
}

void handle_compare(Compare request, const Workspace& workspace, DatasetContext& datasets, const Progress& progress) {
  if (request.on) {
    datasets.enable_comparison(workspace, progress);
  } else {
    datasets.disable_comparison();
  }
}

}  // namespace whittle
