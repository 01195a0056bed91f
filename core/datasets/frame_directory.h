#pragma once

// A directory of RGB-D frames. docs/datasets.md lists the layouts.

#include <filesystem>

#include "core/datasets/camera_discovery.h"
#include "core/room/frame_sequence.h"

namespace whittle {

/// The metadata in a directory of frames. Values that its files do not specify are empty.
struct FrameDirectory {
  struct Frame {
    std::filesystem::path depth_path;
    std::filesystem::path photo_path = {};
    std::optional<Eigen::Isometry3d> world_from_camera = std::nullopt;
    std::filesystem::path confidence_path = {};  ///< ARKit's levels: 0 is low, 1 medium and 2 high.
    std::optional<Intrinsics> intrinsics =
        std::nullopt;  ///< Per-frame override, for the same image size as the directory's.
  };

  std::filesystem::path path;
  std::vector<Frame> frames;  ///< Sorted by the numbers in their file names.
  std::optional<Intrinsics> intrinsics;
  std::optional<double> depth_scale;  ///< Depth units per meter.
  std::string camera_error;           ///< The error from reading the camera files, if any.
  std::optional<Eigen::Vector2i> intrinsics_size =
      std::nullopt;                                  ///< The image size that `intrinsics` apply to, if declared.
  bool is_depth_scale_assumed = false;               ///< `depth_scale` is inferred only from the layout.
  std::optional<Eigen::Vector3d> up = std::nullopt;  ///< If the format defines it.

  [[nodiscard]] bool has_poses() const {
    return std::ranges::any_of(frames, [](const Frame& frame) { return frame.world_from_camera.has_value(); });
  }
};

[[nodiscard]] bool has_depth_images(const std::filesystem::path& directory);

/// `intrinsics` and `depth_scale` override the camera files, which are not read if both are set. Throws `InputError` if
/// `directory` has no depth image, or its files are invalid or inconsistent.
[[nodiscard]] FrameDirectory list_frames(const std::filesystem::path& directory,
                                         const std::optional<Intrinsics>& intrinsics = std::nullopt,
                                         const std::optional<double>& depth_scale = std::nullopt);

/// Checks the camera of `frames` against its first depth image, and scales the intrinsics to that image. Throws
/// `ParameterError` if the intrinsics or the depth scale are missing or contradicted.
void validate_camera(FrameDirectory& frames);

/// Colors `cloud` from the posed `frames` that have photos. Leaves `cloud` unchanged if there are none.
void colorize_from_photos(const FrameDirectory& frames, PointCloud& cloud);

/// `directory` must have passed `validate_camera`.
[[nodiscard]] std::shared_ptr<const FrameSequence> make_frame_sequence(FrameDirectory directory);

}  // namespace whittle
