#include "core/base/file_primitives.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <format>
#include <random>
#include <tuple>

#include "core/base/errors.h"

namespace whittle {
namespace {

constexpr std::string_view kTemporaryPrefix = ".whittle-";
constexpr int kMaxSymlinkDepth = 40;

void sync_to_disk(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;  // A write-only directory cannot be opened.
  const int error = ::fsync(descriptor) == 0 ? 0 : errno;
  ::close(descriptor);
  // EINVAL: the file system has no fsync for this file type.
  if (error != 0 && error != EINVAL) throw std::system_error(error, std::generic_category());
}

}  // namespace

std::optional<FileId> get_file_id(const std::filesystem::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileId{.device = status.st_dev, .inode = status.st_ino};
}

void validate_path(const std::filesystem::path& path) {
  if (path.native().contains('\0'))
    throw InputError(std::format("the path contains a NUL character after \"{}\"; remove it", path.c_str()));
}

std::filesystem::path resolve_symlinks(std::filesystem::path path) {
  std::error_code ignored_error;
  for (int depth = 0; std::filesystem::is_symlink(path, ignored_error); ++depth) {
    if (depth == kMaxSymlinkDepth) throw InputError(std::format("{} is a symbolic link loop", path.string()));
    path = path.parent_path() / std::filesystem::read_symlink(path);
  }
  return path;
}

std::filesystem::path make_temporary_path(const std::filesystem::path& directory) {
  std::random_device random;
  return directory / std::format("{}{}{}", kTemporaryPrefix, random(), random());
}

bool is_temporary_path(const std::filesystem::path& path) {
  const std::string name = path.filename().string();
  return name.starts_with(kTemporaryPrefix) &&
         name.find_first_not_of("0123456789", kTemporaryPrefix.size()) == std::string::npos;
}

void copy_permissions(const std::filesystem::path& source, const std::filesystem::path& target) {
  struct stat status{};
  if (::stat(source.c_str(), &status) != 0) return;
  // Only root may change the owner, and some file systems store neither owners nor modes.
  std::ignore = ::chown(target.c_str(), ::geteuid() == 0 ? status.st_uid : static_cast<uid_t>(-1), status.st_gid);
  std::ignore = ::chmod(target.c_str(), status.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
}

void rename_durably(const std::filesystem::path& source, const std::filesystem::path& target) {
  if (std::filesystem::is_directory(source)) {
    for (const std::filesystem::path& entry : std::filesystem::recursive_directory_iterator(source))
      sync_to_disk(entry);
  }
  sync_to_disk(source);
  std::filesystem::rename(source, target);
  sync_to_disk(std::filesystem::absolute(target).parent_path());
}

}  // namespace whittle
