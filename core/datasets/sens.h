#pragma once

#include <filesystem>

#include "core/room/frame_sequence.h"

namespace whittle {

/// Opens a ScanNet .sens stream, and reads its frames on demand. `intrinsics` and `depth_scale` override the header.
/// Throws `InputError` if the header is invalid.
[[nodiscard]] std::shared_ptr<const FrameSequence> open_sens(
    const std::filesystem::path& path, const std::optional<Intrinsics>& intrinsics = std::nullopt,
    const std::optional<double>& depth_scale = std::nullopt,
    const std::optional<Eigen::Vector2i>& intrinsics_size = std::nullopt);

}  // namespace whittle
