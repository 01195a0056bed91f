#pragma once

#include <memory>

#include "core/base/progress.h"
#include "core/observation/observation.h"

namespace whittle {

/// The frames of one camera, read on demand. Thread-safe.
/// A failed read throws an `InputError` that names the file.
class FrameSequence {
 public:
  virtual ~FrameSequence() = default;

  [[nodiscard]] virtual int size() const = 0;
  /// Returns the camera-to-world pose, or `std::nullopt` if tracking was lost.
  [[nodiscard]] virtual std::optional<Eigen::Isometry3d> get_pose(int frame_index) const = 0;
  /// Returns the frame without pixel labels or a color image. A frame without a pose gets the identity.
  [[nodiscard]] virtual DepthFrame load_depth_frame(int frame_index) const = 0;
  /// Returns the frame as `load_depth_frame` does, with its color image if it has one.
  [[nodiscard]] virtual DepthFrame load_rgbd_frame(int frame_index) const = 0;
};

/// Smooths the depth of `frame`, averaging only neighbors whose difference is within the sensor noise.
[[nodiscard]] DepthFrame denoise_depth_frame(DepthFrame frame);

/// Returns a few frames that jointly cover most of `points` at close range, with the best frame that has a color image
/// first. The result is empty if no frame observes `points`.
[[nodiscard]] std::vector<DepthFrame> select_best_frames(const FrameSequence& frame_sequence, const Points& points);

/// Estimates the world's up direction from the poses of `frame_sequence`, assuming an upright camera.
[[nodiscard]] Eigen::Vector3d estimate_sequence_up(const FrameSequence& frame_sequence);

}  // namespace whittle
