#pragma once

#include "core/annotation/predictor.h"

namespace whittle {

struct DemoResult {
  Mesh mesh;
  Image<Rgb> image;  ///< The photo, then the initial prediction and the result from an unobserved side.
};

/// Annotates the sample scene with several rounds of simulated scribbles.
[[nodiscard]] DemoResult generate_demo(std::shared_ptr<const ShapePredictor> predictor);

}  // namespace whittle
