#pragma once

// Posed depth frames of one scene must be consistent where they overlap, which identifies their pose convention.

#include "core/datasets/frame_directory.h"

namespace whittle {

/// Converts the poses of `frames` to camera-to-world with OpenCV axes, and resolves an assumed depth scale, using the
/// only interpretation under which the frames are consistent. Reports a notice for any change. `frames` must have
/// intrinsics and a depth scale. Throws `ParameterError` if an assumed depth scale remains ambiguous, or if
/// `requires_consistency` is set and the frames are inconsistent.
void resolve_pose_convention(FrameDirectory& frames, bool requires_consistency);

/// Converts between OpenGL camera axes (y up, z backward) and OpenCV camera axes (y down, z forward).
[[nodiscard]] inline Eigen::Isometry3d flip_camera_axes(const Eigen::Isometry3d& world_from_camera) {
  Eigen::Isometry3d flipped = world_from_camera;
  flipped.linear().rightCols<2>() *= -1;
  return flipped;
}

}  // namespace whittle
