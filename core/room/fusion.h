#pragma once

#include "core/room/frame_sequence.h"

namespace whittle {

/// With at least this many frames, `fuse_frames` removes the points that most frames observe as free space. With
/// fewer, pose errors dominate the vote.
inline constexpr int kMinVotingFrameCount = 12;

/// Fuses the posed frames of `frame_sequence` into one downsampled cloud. A long sequence is subsampled.
/// Throws `InputError` if no frame has both a pose and depth.
[[nodiscard]] PointCloud fuse_frames(const FrameSequence& frame_sequence, const Progress& progress);

/// Removes the points of the fused `cloud` that the nearest of `frames` that observes them measures as free space. Pose
/// errors and distant frames leave such duplicates next to a surface.
[[nodiscard]] PointCloud remove_duplicate_surfaces(const PointCloud& cloud, const std::vector<DepthFrame>& frames);

}  // namespace whittle
