#pragma once

#include <memory>
#include <string>

#include "core/datasets/dataset_source.h"
#include "core/geometry/image.h"

namespace whittle {

enum class Status : std::uint8_t { kToDo, kInProgress, kDone, kFlagged, kApproved };
inline constexpr std::array kAllStatuses{Status::kToDo, Status::kInProgress, Status::kDone, Status::kFlagged,
                                         Status::kApproved};

/// Returns whether the shape, history and label of an object with `status` are immutable.
[[nodiscard]] constexpr bool is_locked(Status status) { return status == Status::kDone || status == Status::kApproved; }

/// Returns the name of `status` in scripts, reports and project files.
[[nodiscard]] const char* get_status_name(Status status);
/// Parses `name`, ignoring case, spaces, hyphens and underscores. Throws `InputError` for an unknown name.
[[nodiscard]] Status parse_status(std::string_view name);

/// A grayscale image in which zero is the background.
using Thumbnail = Image<std::uint8_t>;
inline constexpr int kThumbnailSize = 64;

/// The location of an object in a dataset.
struct DatasetLocation {
  std::string dataset_name;
  DatasetSource source;
  std::string item_key;                              ///< Empty for an object that was selected manually.
  std::optional<Eigen::Isometry3d> world_from_room;  ///< Set if the dataset is a room.
};

/// The metadata with which an object is added to a project.
struct Provenance {
  std::string origin;
  std::string label = {};
  std::shared_ptr<const DatasetLocation> dataset_location = nullptr;
};

/// The metadata of an object, which is available without reading its snapshots.
struct ObjectInfo {
  int id = 0;  ///< Starts at 1, and is never reused within a project.
  std::string origin;
  std::string label;
  std::string note;
  Status status = Status::kToDo;
  double elapsed_seconds = 0;
  // Both counts include undone edits.
  int stroke_count = 0;
  int drag_count = 0;
  std::shared_ptr<const Thumbnail> thumbnail;
  std::shared_ptr<const DatasetLocation> dataset_location;  ///< Null unless the object is from a dataset.
  Eigen::AlignedBox3d mesh_bounds;  ///< In world coordinates; empty if `dataset_location` is null.
};

}  // namespace whittle
