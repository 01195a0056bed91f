#include "core/io/photo_context.h"

#include "core/base/errors.h"

namespace whittle {

const CategoryPredictor& PhotoContext::get_categories() const {
  if (!categories_) throw InputError("no categories are loaded");
  return *categories_;
}

const ModelLibrary& PhotoContext::load_library(const std::filesystem::path& directory,
                                               const std::optional<Eigen::Vector3d>& up, const Progress& progress) {
  if (!library_ || !library_->is_up_to_date(directory, up))
    library_ = std::make_shared<ModelLibrary>(directory, up, progress);
  return *library_;
}

}  // namespace whittle
