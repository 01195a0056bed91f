#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

namespace whittle {

enum class DeviceChoice : std::uint8_t { kAuto, kCpu, kCuda };

/// Returns the path of a pretrained model, or throws. It is called when the model is first needed.
using PathResolver = std::function<std::filesystem::path()>;

/// Returns whether this build supports CUDA and a CUDA device is available.
[[nodiscard]] bool has_cuda();

}  // namespace whittle
