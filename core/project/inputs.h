#pragma once

// The input files of a project, which no output may overwrite.

#include <filesystem>
#include <string>
#include <vector>

namespace whittle {

/// An input file, or the directory of a dataset.
struct InputPath {
  std::filesystem::path path;
  std::string fingerprint = {};  ///< From `get_file_fingerprint` at the time of reading; may be empty.
};

/// Returns the name, size and modification time of a regular file, which identify it after its directory has been
/// moved. Returns an empty string for any other `path`.
[[nodiscard]] std::string get_file_fingerprint(const std::filesystem::path& path);

/// Returns whether the canonical `path` is `directory` or lies below it.
[[nodiscard]] bool is_in_directory(const std::filesystem::path& path, const std::filesystem::path& directory);

/// Returns whether `file` exists and is one of the files among `inputs`, under any name.
[[nodiscard]] bool is_input_file(const std::filesystem::path& file, const std::vector<InputPath>& inputs);

/// Returns whether `file` exists below one of the directories among `inputs`, and is not a mesh or report that Whittle
/// exported.
[[nodiscard]] bool is_dataset_file(const std::filesystem::path& file, const std::vector<InputPath>& inputs);

}  // namespace whittle
