#include "core/formats/mesh_directory.h"

#include <format>

#include "core/base/errors.h"
#include "core/base/random.h"
#include "core/formats/mesh_files.h"

namespace whittle {

Mesh rotate_to_z_up(Mesh mesh, UpAxis up) {
  const Eigen::AngleAxisd rotation(up == UpAxis::kY ? kPi / 2 : 0, Eigen::Vector3d::UnitX());
  return transform_mesh(std::move(mesh), Eigen::Affine3d(rotation));
}

std::set<std::filesystem::path> list_mesh_files(const std::filesystem::path& directory, std::size_t max_count) {
  if (!std::filesystem::is_directory(directory)) throw InputError(directory.string() + " is not a directory");
  std::set<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(
           directory, std::filesystem::directory_options::skip_permission_denied)) {
    if (is_mesh_file(entry.path())) paths.insert(entry.path());
    if (paths.size() > max_count) {
      throw InputError(
          std::format("{} contains more than {} meshes; choose a subdirectory", directory.string(), max_count));
    }
  }
  return paths;
}

Mesh read_z_up_mesh(const std::filesystem::path& path, UpAxis up) { return rotate_to_z_up(read_mesh(path), up); }

}  // namespace whittle
