#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/base/progress.h"

namespace whittle {

/// An object that has divergent edits in several projects.
struct MergeConflict {
  struct Version {
    std::filesystem::path project_path;
    int source_object_id = 0;  ///< The id in the project at `project_path`.
    int merged_object_id = 0;  ///< The id in the merged project.
  };
  std::string origin;
  std::vector<Version> versions;
};

struct MergeResult {
  int object_count = 0;
  int duplicate_count = 0;  ///< Objects skipped because another object contains all of their edits.
  std::vector<MergeConflict> conflicts;
  std::vector<std::string> corrupt_object_messages;  ///< One message for each unreadable object that was skipped.
};

/// Writes a new project to `output_path` with the objects and full histories of `input_paths`, which are not modified.
/// All versions of a conflict are copied and flagged. Throws `InputError`, and writes nothing, if `output_path` exists
/// or an input cannot be read.
MergeResult merge_projects(const std::vector<std::filesystem::path>& input_paths,
                           const std::filesystem::path& output_path, const Progress& progress = ignore_progress);

}  // namespace whittle
