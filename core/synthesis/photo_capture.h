#pragma once

// Synthetic photos and their ground-truth 2.5D sketches.

#include "core/observation/photo_observation.h"
#include "core/synthesis/virtual_sensor.h"

namespace whittle {

/// Renders `ground_truth` with a random pose and focal length, and stores the camera and distance in the result. The
/// mask may be perturbed, and the object partly occluded or truncated.
[[nodiscard]] MaskedPhoto synthesize_photo(const GroundTruthScene& ground_truth, Random& random);

/// Returns the exact 2.5D sketch of `crop` of `photo`. Relief and normals are dilated two pixels beyond the
/// silhouette; elsewhere the normals are zero.
[[nodiscard]] Sketch render_ground_truth_sketch(const GroundTruthScene& ground_truth, const MaskedPhoto& photo,
                                                const Crop& crop);

/// Returns the observation that `sketch_predictor` yields for a synthetic photo. Some sketches get extra warping and
/// orientation noise, since predictions on real photos have larger errors.
[[nodiscard]] Observation simulate_photo_capture(const GroundTruthScene& ground_truth,
                                                 const SketchPredictor& sketch_predictor, Random& random);

}  // namespace whittle
