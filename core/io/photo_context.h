#pragma once

#include "core/input/model_retrieval.h"
#include "core/input/photo_models.h"
#include "core/input/photo_source.h"

namespace whittle {

/// The segmenter and the alternative initial shapes for photos, with the caches that make repeated requests fast.
class PhotoContext {
 public:
  explicit PhotoContext(const PhotoKit& models) : categories_(models.categories), cache_(models.segmenter) {}

  [[nodiscard]] PhotoCache& cache() { return cache_; }
  /// Throws `InputError` if no categories are loaded.
  [[nodiscard]] const CategoryPredictor& get_categories() const;
  /// Returns the library in `directory`, which is read again only if it differs from the most recently loaded one.
  [[nodiscard]] const ModelLibrary& load_library(const std::filesystem::path& directory,
                                                 const std::optional<Eigen::Vector3d>& up, const Progress& progress);

 private:
  std::shared_ptr<const CategoryPredictor> categories_;
  PhotoCache cache_;
  std::shared_ptr<const ModelLibrary> library_;
};

}  // namespace whittle
