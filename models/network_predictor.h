#pragma once

#include <filesystem>

#include "core/annotation/predictor.h"
#include "core/observation/sketch.h"
#include "models/device.h"

namespace whittle {

class ShapeNetwork;

[[nodiscard]] std::shared_ptr<const ShapePredictor> make_predictor(std::shared_ptr<const ShapeNetwork> network,
                                                                   std::vector<CompensationStage> disabled_stages = {});

/// Returns a sketch predictor that reads `weights_path` and DINOv2 lazily, on its first prediction.
[[nodiscard]] std::shared_ptr<const SketchPredictor> load_sketch_predictor(const std::filesystem::path& weights_path,
                                                                           PathResolver resolve_dinov2_path,
                                                                           DeviceChoice device);

/// Throws `InputError` if `weights_path` is unreadable or does not match the network, or if `device` is unavailable.
[[nodiscard]] std::shared_ptr<const ShapePredictor> load_predictor(const std::filesystem::path& weights_path,
                                                                   DeviceChoice device,

                                                                   std::vector<CompensationStage> disabled_stages = {});

}  // namespace whittle
