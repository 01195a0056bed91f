#include "core/project/drafts.h"

#include <format>
#include <random>

#include "core/base/errors.h"
#include "core/project/detail/database.h"
#include "core/project/project.h"

namespace whittle {

namespace fs = std::filesystem;

fs::path make_draft_path(const fs::path& drafts_directory) {
  std::error_code error;
  fs::create_directories(drafts_directory, error);
  if (error) {
    throw InputError(
        std::format("cannot create the drafts directory {}: {}", drafts_directory.string(), error.message()));
  }
  std::random_device random_device;
  return drafts_directory / std::format("{:08x}{:08x}.whittle", random_device(), random_device());
}

std::vector<Draft> find_drafts(const fs::path& drafts_directory) {
  std::error_code ignored_error;
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(drafts_directory, ignored_error)) {
    if (entry.path().extension() == ".whittle") files.emplace_back(entry.last_write_time(ignored_error), entry.path());
  }
  std::ranges::sort(files, std::greater());
  std::vector<Draft> drafts;
  for (const auto& [modification_time, path] : files) {
    try {
      const std::unique_ptr<Project> project = Project::open(path, true, nullptr);
      if (project->read_only_reason().empty() && project->has_user_edits())
        drafts.push_back({.path = path, .object_count = project->objects().size()});
    } catch (const InputError&) {
      // An unreadable draft is still listed, so that opening it reports the error.
      if (fs::file_size(path, ignored_error) > 0) drafts.push_back({.path = path});
    }
  }
  return drafts;
}

void delete_draft(const fs::path& path) { ProjectDatabase::remove_file(path); }

}  // namespace whittle
