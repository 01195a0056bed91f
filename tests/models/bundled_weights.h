#pragma once

#include "models/network_predictor.h"

namespace whittle::test {

/// The factor by which an error may exceed the value measured with the bundled weights. It allows for bfloat16.
inline constexpr double kAccuracyGate = 1.1;

[[nodiscard]] inline std::shared_ptr<const ShapePredictor> load_bundled_predictor() {
  return load_predictor(WHITTLE_WEIGHTS, DeviceChoice::kAuto);
}

}  // namespace whittle::test
