#include "app/model_bundle.h"

#include "models/categories.h"
#include "models/sam2.h"

namespace whittle {

ModelStore make_model_store(const CommonOptions& common_options, DownloadPolicy download_policy) {
  const std::filesystem::path& model_directory = common_options.model_directory();
  if (common_options.is_offline()) download_policy = DownloadPolicy::kNever;
  if (model_directory.empty()) return {ModelStore::get_default_directory(), download_policy};
  return {model_directory, std::min(download_policy, DownloadPolicy::kOnRequest)};
}

ModelBundle::ModelBundle(const CommonOptions& common_options, DownloadPolicy download_policy) {
  const auto store = std::make_shared<const ModelStore>(make_model_store(common_options, download_policy));
  const DeviceChoice device = common_options.resolve_device();
  predictor = common_options.load_shape_predictor(device);
  photo_models = {
      .store = store,
      .segmenter = load_segmenter([store] { return store->resolve_model_path(kSegmenterModel); }, device),
      .categories = load_categories(common_options.get_category_directory()),
      .sketch_predictor = load_sketch_predictor(
          common_options.sketch_weights_path(), [store] { return store->resolve_model_path(kFeatureModel); }, device)};
}

}  // namespace whittle
