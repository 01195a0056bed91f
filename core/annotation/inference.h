#pragma once

// Runs a network, and then the constraint pipeline on its output.

#include "core/annotation/predictor.h"

namespace whittle {

/// Returns `state` with its initial prediction if it has no scribbles, and otherwise with the update for the last one.
[[nodiscard]] ShapeState predict_shape(const ShapeState& state, const ShapePredictor& predictor,
                                       const Obstacles& obstacles = {});

/// Returns the mesh of `state.shape` in world meters, refined by `predictor`.
[[nodiscard]] Mesh extract_refined_mesh(const ShapeState& state, const ShapePredictor& predictor,
                                        const Obstacles& obstacles = {});

/// Returns the result of `extract_refined_mesh`, except that vertices keep their positions in `previous`, which may be
/// null, wherever its shape equals `state.shape`.
[[nodiscard]] Mesh update_refined_mesh(const Snapshot* previous, const ShapeState& state,
                                       const ShapePredictor& predictor, const Obstacles& obstacles);

}  // namespace whittle
