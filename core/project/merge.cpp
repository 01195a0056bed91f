#include "core/project/merge.h"

#include <format>
#include <map>

#include "core/base/errors.h"
#include "core/base/file_system.h"
#include "core/project/detail/serialization.h"
#include "core/project/project.h"

namespace whittle {
namespace {

namespace fs = std::filesystem;

struct ObjectVersion {
  const Project* project;
  ObjectInfo info;
};

// All versions of the same object across the input projects.
struct VersionGroup {
  std::vector<ObjectVersion> versions;
  bool is_blank = false;  // Blank canvases are indistinguishable, so different edits on two are not a conflict.
};

std::string serialize_to_bytes(const auto& value) {
  const SerializedBlob blob = serialize_blob(value);
  return blob.fields.dump() + blob.arrays;
}

// The size of a photo's object is stored in the scale of its observation, not as an edit.
bool has_same_size(const Observation& a, const Observation& b) {
  if (!a.sketch || !b.sketch) return true;
  return a.units == b.units && (a.units != Units::kMetres || std::abs((a.grid.voxel_m / b.grid.voxel_m) - 1) < 1e-4);
}

// The front and the corrections of a photo's camera are also stored in the observation.
bool has_same_orientation(const Observation& a, const Observation& b) {
  return a.front == b.front &&
         (!a.sketch || !b.sketch ||
          (a.frame.value().intrinsics == b.frame.value().intrinsics && a.provided_up == b.provided_up));
}

// The pixels and the mask of `frame` identify its object at any scale.
std::string serialize_photo(const DepthFrame& frame) {
  std::string bytes;
  for (const Rgb& pixel : frame.photo.pixels) append_bytes(bytes, pixel);
  for (const PixelLabel label : frame.labels.pixels) append_bytes(bytes, label);
  return bytes;
}

bool has_same_edits(const Snapshot& a, const Snapshot& b) {
  const auto get_pixel_labels = [](const Snapshot& snapshot) {
    const std::optional<DepthFrame>& frame = snapshot.state.observation->frame;
    return frame ? frame->labels.pixels : std::vector<PixelLabel>();
  };
  const auto count_room_points = [](const Snapshot& snapshot) {
    return snapshot.state.observation->is_in_room ? snapshot.state.observation->surface.points.size() : 0;
  };
  const auto serialize_edit = [](const std::shared_ptr<const EditRecord>& edit) { return serialize_to_bytes(*edit); };
  return std::ranges::equal(a.edits, b.edits, {}, serialize_edit, serialize_edit) &&
         get_pixel_labels(a) == get_pixel_labels(b) && has_same_size(*a.state.observation, *b.state.observation) &&
         has_same_orientation(*a.state.observation, *b.state.observation) &&
         count_room_points(a) == count_room_points(b);
}

// Returns whether `retained` contains all edits and metadata of `other`.
bool supersedes(const ObjectVersion& retained, const ObjectVersion& other) {
  const Timeline retained_timeline = retained.project->load_timeline(retained.info.id);
  const Timeline other_timeline = other.project->load_timeline(other.info.id);
  const int last_step_index = static_cast<int>(other_timeline.steps.size()) - 1;
  const Status other_status = other.info.status;
  const bool is_continuation = other_timeline.position == last_step_index &&
                               retained_timeline.position >= last_step_index &&
                               (other_status == Status::kToDo || other_status == Status::kInProgress);
  const bool is_equivalent = retained_timeline == other_timeline &&
                             (other_status == retained.info.status ||
                              (other_status == Status::kDone && retained.info.status == Status::kApproved));
  if (!is_continuation && !is_equivalent) return false;
  if (!other.info.label.empty() && other.info.label != retained.info.label) return false;
  if (!retained.info.note.contains(other.info.note)) return false;
  if (last_step_index == 0 && other.info.dataset_location && !other.info.dataset_location->world_from_room) return true;
  const auto is_step_equal = [&](int step_index) {
    return has_same_edits(retained.project->load_snapshot(retained.info.id, step_index),
                          other.project->load_snapshot(other.info.id, step_index));
  };
  return is_step_equal(last_step_index) &&
         (other_timeline.position == last_step_index || is_step_equal(other_timeline.position));
}

// Throws `CorruptProjectError` unless every step of `object_id` can be read.
void verify_history(const Project& project, int object_id) {
  const std::ptrdiff_t step_count = std::ssize(project.load_timeline(object_id).steps);
  Snapshot previous_snapshot;  // Keeps the blobs that consecutive steps share in memory.
  for (int step_index = 0; step_index < step_count; ++step_index)
    previous_snapshot = project.load_snapshot(object_id, step_index);
}

class ProjectMerger {
 public:
  void add_object(const Project& project, const ObjectInfo& info) {
    try {
      verify_history(project, info.id);
    } catch (const CorruptProjectError& error) {
      result_.corrupt_object_messages.push_back(std::format("skipped object {}: {}", info.id, error.what()));
      return;
    }
    VersionGroup& group = get_or_create_group(project, info);
    const ObjectVersion version{.project = &project, .info = info};
    // Duplicates within one project are intentional, and are preserved.
    const auto is_from_other_project = [&](const ObjectVersion& other) { return other.project != &project; };
    if (std::ranges::any_of(group.versions, [&](const ObjectVersion& other) {
          return is_from_other_project(other) && supersedes(other, version);
        })) {
      ++result_.duplicate_count;
      return;
    }
    result_.duplicate_count += static_cast<int>(std::erase_if(group.versions, [&](const ObjectVersion& other) {
      return is_from_other_project(other) && supersedes(version, other);
    }));
    group.versions.push_back(version);
  }

  MergeResult write_objects(Project& target, const Progress& progress) {
    for (double processed_count = 0; const VersionGroup& group : groups_) {
      progress(processed_count++ / static_cast<double>(groups_.size()));
      MergeConflict conflict{.origin = group.versions.front().info.origin, .versions = {}};
      for (const auto& [project, info] : group.versions) {
        conflict.versions.push_back({.project_path = project->path(),
                                     .source_object_id = info.id,
                                     .merged_object_id = target.copy_object(*project, info.id)});
      }
      const auto is_from_other_project = [&](const ObjectVersion& other) {
        return other.project != group.versions.front().project;
      };
      if (group.is_blank || std::ranges::none_of(group.versions, is_from_other_project)) continue;
      for (const MergeConflict::Version& version : conflict.versions) flag_conflict(target, version);
      result_.conflicts.push_back(std::move(conflict));
    }
    result_.object_count = static_cast<int>(target.objects().size());
    return result_;
  }

 private:
  // A dataset item is identified by its key, and any other object by a hash of its observation.
  VersionGroup& get_or_create_group(const Project& project, const ObjectInfo& info) {
    std::pair<std::string, std::string> key;
    bool is_blank = false;
    if (info.dataset_location && !info.dataset_location->item_key.empty()) {
      key = {info.dataset_location->dataset_name, info.dataset_location->item_key};
    } else {
      const std::shared_ptr<const Observation> observation = project.load_snapshot(info.id, 0).state.observation;
      key.second = std::to_string(std::hash<std::string>()(
          observation->sketch ? serialize_photo(observation->frame.value()) : serialize_to_bytes(*observation)));
      is_blank = !observation->frame && observation->surface.points.empty() && observation->initial_mesh.empty();
    }
    const auto [entry, is_new] = group_indices_.try_emplace(key, groups_.size());
    if (is_new) groups_.push_back({.versions = {}, .is_blank = is_blank});
    return groups_[entry->second];
  }

  static void flag_conflict(Project& target, const MergeConflict::Version& version) {
    const ObjectInfo info = target.get_object(version.merged_object_id);
    const std::string note =
        std::format("Conflict: this version is from {}, where it was {}.{}{}", version.project_path.filename().string(),
                    get_status_name(info.status), info.note.empty() ? "" : "\n", info.note);
    target.set_description(info.id, info.label, note.size() > Project::kMaxNoteBytes ? info.note : note,
                           Status::kFlagged);
  }

  std::vector<VersionGroup> groups_;
  std::map<std::pair<std::string, std::string>, std::size_t> group_indices_;
  MergeResult result_;
};

}  // namespace

MergeResult merge_projects(const std::vector<fs::path>& input_paths, const fs::path& output_path,
                           const Progress& progress) {
  if (std::error_code error; fs::exists(output_path, error))
    throw InputError(std::format("the output path {} already exists; merge into a new project", output_path.string()));
  std::vector<std::unique_ptr<Project>> projects;
  ProjectMerger merger;
  for (const fs::path& input_path : input_paths) {
    const Project& project = *projects.emplace_back(Project::open_read_only(input_path));
    for (const ObjectInfo& info : project.objects()) merger.add_object(project, info);
  }
  MergeResult result;
  write_atomically(output_path, [&](const fs::path& temporary_path) {
    const std::unique_ptr<Project> target = Project::create_draft({});
    target->save_as(temporary_path, ignore_progress);
    result = merger.write_objects(*target, progress);
  });
  return result;
}

}  // namespace whittle
