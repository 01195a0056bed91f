#pragma once

// File system operations that the standard library lacks.

#include <filesystem>
#include <optional>

namespace whittle {

/// Identifies a file across renames.
struct FileId {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;

  bool operator==(const FileId&) const = default;
};

/// Returns `std::nullopt` if `path` does not exist.
[[nodiscard]] std::optional<FileId> get_file_id(const std::filesystem::path& path);

/// Throws `InputError` if `path` contains a NUL character, at which the operating system would truncate it.
void validate_path(const std::filesystem::path& path);

/// Returns the final target of the symbolic link `path`, which need not exist, or `path` itself if it is not a link.
[[nodiscard]] std::filesystem::path resolve_symlinks(std::filesystem::path path);

/// Returns an unused hidden name in `directory`.
[[nodiscard]] std::filesystem::path make_temporary_path(const std::filesystem::path& directory);

/// Returns whether the file name of `path` has the form that `make_temporary_path` generates.
[[nodiscard]] bool is_temporary_path(const std::filesystem::path& path);

/// Copies the mode of `source` and, where permitted, its owner and group to `target`. No-op if `source` is missing.
void copy_permissions(const std::filesystem::path& source, const std::filesystem::path& target);

/// Flushes the file or directory tree `source` to the disk, renames it to `target`, and flushes the new directory
/// entry. Throws `std::system_error`.
void rename_durably(const std::filesystem::path& source, const std::filesystem::path& target);

}  // namespace whittle
