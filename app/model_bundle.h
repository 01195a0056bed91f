#pragma once

#include "app/common_options.h"
#include "core/io/session.h"

namespace whittle {

/// The networks that a subcommand uses. Pretrained models are downloaded and read lazily, when a photo requires them.
struct ModelBundle {
  std::shared_ptr<const ShapePredictor> predictor;
  PhotoKit photo_models;

  /// `--offline` and `HF_HUB_OFFLINE` override `download_policy`; `--models` disables automatic downloads.
  explicit ModelBundle(const CommonOptions& common_options,
                       DownloadPolicy download_policy = DownloadPolicy::kOnFirstUse);

  [[nodiscard]] Session make_session() const { return Session(predictor, {}, photo_models); }
};

[[nodiscard]] ModelStore make_model_store(const CommonOptions& common_options, DownloadPolicy download_policy);

}  // namespace whittle
