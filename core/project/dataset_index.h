#pragma once

#include <map>
#include <set>

#include "core/datasets/dataset.h"
#include "core/project/project.h"

namespace whittle {

/// Returns the name under which `project` stores the objects of `dataset`, which was opened from `path`. That is
/// `dataset.name()`, unless the project has objects of the same room from a version that named it differently.
[[nodiscard]] std::string resolve_dataset_name(const Project& project, const Dataset& dataset,
                                               const std::filesystem::path& path);

/// Tracks which items of a dataset already have objects in a project. An update reads only the changed objects.
class DatasetIndex {
 public:
  /// Synchronizes the index with `project`. `dataset_name` is the result of `resolve_dataset_name`.
  void update(const Project& project, const std::shared_ptr<const Dataset>& dataset, const std::string& dataset_name);

  /// Returns the keys of the items that an object was created from, or whose points belong mostly to objects.
  [[nodiscard]] const std::set<std::string>& annotated_item_keys() const { return annotated_item_keys_; }
  /// Returns the measured points of `object`, which must be in the indexed room, at its current step.
  [[nodiscard]] std::shared_ptr<const Points> get_surface(const ObjectInfo& object) const {
    return entries_.at(object.thumbnail).surface;
  }

 private:
  struct Entry {
    std::shared_ptr<const Points> surface;
    std::map<std::string, double> covered_fractions;  ///< Indexed by item key.
  };
  struct ItemSample {
    Points points;
    Eigen::AlignedBox3d bounds;
  };

  void reset(const std::shared_ptr<const Dataset>& dataset);
  [[nodiscard]] Entry make_entry(const Points& surface) const;

  std::shared_ptr<const Dataset> dataset_;
  std::map<std::string, ItemSample> item_samples_;
  /// Keyed by the thumbnail pointer, which is replaced whenever its object changes.
  std::map<std::shared_ptr<const Thumbnail>, Entry> entries_;
  std::set<std::string> annotated_item_keys_;
};

}  // namespace whittle
