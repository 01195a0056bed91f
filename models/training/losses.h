#pragma once

#include "models/training/samples.h"

namespace whittle {

/// Returns the weighted batch-mean losses of `sample` by name: always "normals"; "guess" and "sphere" for initial
/// predictions; and "shape", "silhouette" and "sides" for scribble rounds.
[[nodiscard]] NamedTensors compute_losses(const ShapeNetwork& network, const TrainingSample& sample);

}  // namespace whittle
