#pragma once

#include "core/synthesis/virtual_sensor.h"

namespace whittle {

/// Returns the ground truth of the built-in sample: an armchair whose backrest occludes one arm from the camera.
[[nodiscard]] GroundTruthScene make_sample_scene();

/// Returns an RGB-D frame of the sample scene, with an exact mask.
[[nodiscard]] DepthFrame make_sample_frame();

[[nodiscard]] Observation observe_sample_scene();

}  // namespace whittle
