#pragma once

// Defects of real depth sensors and masks, for frames rendered from a `GroundTruthScene`.

#include "core/base/random.h"
#include "core/observation/observation.h"

namespace whittle {

/// Adds noise, warping, quantization, holes and mixed edge pixels to `frame`. `range_m` is the distance to the object.
/// A `severity` above 1 simulates an object smaller than the scene's 1 m, on which the same errors are relatively
/// larger.
void add_sensor_noise(DepthFrame& frame, double range_m, double severity, Random& random);

/// Removes the depth of thin, dark and grazing object surfaces, which real sensors do not measure.
void remove_unmeasurable_depth(DepthFrame& frame, Random& random);

/// Blurs the depth across edges, as the upsampling of a phone's sparse LiDAR does.
void blur_depth(DepthFrame& frame, Random& random);

/// Occludes a random rectangle of `frame`. `range_m` is the distance to the target object.
void add_occluder(DepthFrame& frame, double range_m, Random& random);

/// Displaces the mask boundary of `frame` by a few pixels of smooth noise, and sometimes by a constant offset.
void perturb_mask(DepthFrame& frame, Random& random);

}  // namespace whittle
