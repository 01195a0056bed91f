#pragma once

#include <iosfwd>

#include "core/annotation/predictor.h"

namespace whittle {

/// Annotates `object_count` generated objects from 640x480 frames, and writes a table of stage timings to `output`.
void benchmark_predictor(const std::shared_ptr<const ShapePredictor>& predictor, int object_count, int round_count,
                         std::ostream& output);

/// Runs `baseline` and `candidate` on the same states, and writes the differences between their predictions to
/// `output`.
void compare_predictors(const ShapePredictor& baseline, const ShapePredictor& candidate, int object_count,
                        int round_count, std::ostream& output);

}  // namespace whittle
