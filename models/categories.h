#pragma once

#include <filesystem>

#include "core/priors/category_predictor.h"

namespace whittle {

/// Returns a predictor whose bundled categories are the `.safetensors` files in `directory`. Each file is read on use.
[[nodiscard]] std::shared_ptr<const CategoryPredictor> load_categories(const std::filesystem::path& directory);

struct CategoryOptions {
  std::filesystem::path output_path;
  int step_count = 2000;
  std::uint64_t seed = 0;
};

/// Fits a PCA shape model to the z-up `meshes`, trains its network on synthetic views of them, and writes both to
/// `options.output_path`. Calls `report_progress` periodically. Throws `InputError` if the model cannot be fitted.
void train_category(const std::vector<Mesh>& meshes, const CategoryOptions& options,
                    const std::function<void(const std::string&)>& report_progress);

}  // namespace whittle
