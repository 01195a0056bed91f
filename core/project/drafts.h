#pragma once

// Unnamed projects are stored as files in a drafts directory, so that a crash loses no edits.

#include <filesystem>
#include <vector>

namespace whittle {

struct Draft {
  std::filesystem::path path;
  std::size_t object_count = 0;
};

/// Returns a random file path in `drafts_directory`, which is created if missing. Throws `InputError` if that fails.
[[nodiscard]] std::filesystem::path make_draft_path(const std::filesystem::path& drafts_directory);

/// Returns the drafts that have user edits and are not open in any process, newest first. Deletes unedited drafts.
[[nodiscard]] std::vector<Draft> find_drafts(const std::filesystem::path& drafts_directory);

/// Deletes the draft at `path`. Throws `InputError` if it is open.
void delete_draft(const std::filesystem::path& path);

}  // namespace whittle
