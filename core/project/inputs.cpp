#include "core/project/inputs.h"

#include <algorithm>
#include <format>

#include "core/base/file_system.h"
#include "core/formats/mesh_writers.h"
#include "core/project/csv_report.h"

namespace whittle {

std::string get_file_fingerprint(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size_bytes = std::filesystem::file_size(path, error);
  if (error) return {};
  return std::format("{} {} {}", path.filename().string(), size_bytes,
                     std::filesystem::last_write_time(path, error).time_since_epoch().count());
}

bool is_in_directory(const std::filesystem::path& path, const std::filesystem::path& directory) {
  for (std::filesystem::path parent = path; parent.has_relative_path(); parent = parent.parent_path()) {
    if (is_same_file(parent, directory)) return true;
  }
  return false;
}

bool is_input_file(const std::filesystem::path& file, const std::vector<InputPath>& inputs) {
  std::error_code ignored_error;
  const std::string fingerprint = get_file_fingerprint(std::filesystem::canonical(file, ignored_error));
  return !fingerprint.empty() && std::ranges::any_of(inputs, [&](const InputPath& input) {
    return is_same_file(input.path, file) ||
           (input.fingerprint == fingerprint && !std::filesystem::exists(input.path, ignored_error));
  });
}

bool is_dataset_file(const std::filesystem::path& file, const std::vector<InputPath>& inputs) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error)) return false;
  // A dataset may consist of symbolic links, and `file` may itself be a symbolic link.
  const std::filesystem::path target = std::filesystem::canonical(file);
  const std::filesystem::path parent = std::filesystem::canonical(std::filesystem::absolute(file).parent_path());
  const auto contains_file = [&](const InputPath& input) {
    return std::filesystem::is_directory(input.path, error) &&
           (is_in_directory(target, input.path) || is_in_directory(parent, input.path));
  };
  return std::ranges::any_of(inputs, contains_file) && !is_whittle_mesh(file) && !is_csv_report(file);
}

}  // namespace whittle
