#pragma once

#include "core/annotation/shape_state.h"

namespace whittle {

/// Controls how strongly a shape resists change during a scribble. Thresholds are in voxels of predicted distance.
struct HysteresisOptions {
  float removal_threshold = 1.5F;  ///< The maximum suppressed change toward less material.
  float addition_threshold =
      0.8F;            ///< The maximum suppressed change toward more material, which is more often correct.
  float strength = 1;  ///< The fraction of the suppression applied. Below 1, a persistent change accumulates.
};

/// Suppresses low-confidence differences between `prediction` and `state.shape` away from the last scribble's strokes.
/// Otherwise occluded regions drift and thin structures flicker between rounds. Changes above the thresholds in
/// `options` still take effect.
void apply_hysteresis(const ShapeState& state, const HysteresisOptions& options, SdfVolume& prediction);

}  // namespace whittle
