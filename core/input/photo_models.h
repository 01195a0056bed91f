#pragma once

#include "core/input/model_store.h"
#include "core/input/prompt_segmentation.h"
#include "core/observation/sketch.h"
#include "core/priors/category_predictor.h"

namespace whittle {

/// The models that photo input needs in addition to the shape predictor. Any member may be null.
struct PhotoKit {
  std::shared_ptr<const ModelStore> store = nullptr;
  std::shared_ptr<const Segmenter> segmenter = nullptr;
  std::shared_ptr<const CategoryPredictor> categories = nullptr;
  std::shared_ptr<const SketchPredictor> sketch_predictor = nullptr;
};

/// Returns `photo_models.sketch_predictor` or, if that is null, a predictor that throws `MissingModelError` when used.
[[nodiscard]] std::shared_ptr<const SketchPredictor> get_sketch_predictor(const PhotoKit& photo_models);

}  // namespace whittle
