#include "core/input/photo_models.h"

namespace whittle {
namespace {

class MissingSketchPredictor final : public SketchPredictor {
 public:
  [[nodiscard]] Sketch predict_sketch(const MaskedCrop& /*masked_crop*/) const override {
    throw MissingModelError("photo input requires a sketch predictor, but PhotoKit::sketch_predictor is null");
  }
};

}  // namespace

std::shared_ptr<const SketchPredictor> get_sketch_predictor(const PhotoKit& photo_models) {
  if (photo_models.sketch_predictor) return photo_models.sketch_predictor;
  return std::make_shared<MissingSketchPredictor>();
}

}  // namespace whittle
