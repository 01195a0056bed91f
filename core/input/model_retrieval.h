#pragma once

// CAD retrieval: finds the models in a directory that are most similar to an object, and aligns them to it.

#include <filesystem>

#include "core/annotation/snapshot.h"
#include "core/base/progress.h"

namespace whittle {

struct Retrieved {
  std::filesystem::path path;
  std::shared_ptr<const Mesh> mesh;  ///< In the world frame.
  double distance = 0;               ///< To the shape and the observed surface, as a fraction of the shape's diagonal.
};

class ModelLibrary {
 public:
  static constexpr std::size_t kMaxModelCount = 60'000;

  /// Reads every mesh under `directory` once, and stores a 7 kB descriptor of each. If `up` is unset, both y and z are
  /// tried. Throws `InputError` if there is no mesh, or more than `kMaxModelCount`.
  ModelLibrary(const std::filesystem::path& directory, const std::optional<Eigen::Vector3d>& up,
               const Progress& progress);
  ~ModelLibrary();

  /// Returns whether the library was built from `directory` and `up`, and the mesh files are unchanged.
  [[nodiscard]] bool is_up_to_date(const std::filesystem::path& directory,
                                   const std::optional<Eigen::Vector3d>& up) const;

  /// Returns up to `max_count` models by increasing distance to the mesh and the observed surface of `snapshot`. Each
  /// is rotated upright and scaled, with up to 20% anisotropy. Throws `InputError` if the mesh is empty.
  [[nodiscard]] std::vector<Retrieved> find_nearest(const Snapshot& snapshot, std::size_t max_count) const;

 private:
  struct Entry;
  using FileListing = std::vector<std::pair<std::filesystem::path, std::filesystem::file_time_type>>;

  [[nodiscard]] static FileListing list_model_files(const std::filesystem::path& directory);

  std::optional<Eigen::Vector3d> up_;
  FileListing listing_;
  std::vector<Entry> entries_;
};

}  // namespace whittle
