#pragma once

#include <filesystem>

#include "core/geometry/camera.h"

namespace whittle {

/// A color camera whose images are not registered to the depth.
struct ColorCamera {
  Intrinsics intrinsics;
  std::optional<Eigen::Vector2i> image_size =
      std::nullopt;  ///< The image size that `intrinsics` apply to, if declared.
  Eigen::Affine3d color_from_depth = Eigen::Affine3d::Identity();
};

struct CameraMetadata {
  std::optional<Intrinsics> intrinsics;
  std::optional<Eigen::Vector2i> image_size;  ///< The image size that `intrinsics` apply to, if declared.
  std::optional<double> depth_scale;          ///< Depth units per meter.
  bool is_depth_scale_assumed = false;        ///< `depth_scale` is inferred only from the directory layout.
};

/// Returns the color camera in ScanNet's `_info.txt`, or that of 7-Scenes if `depth_intrinsics` and the name of
/// `depth_path` match that dataset. Returns nullopt if the photos are registered to the depth.
[[nodiscard]] std::optional<ColorCamera> find_color_camera(const std::filesystem::path& directory,
                                                           const std::filesystem::path& depth_path,
                                                           const Intrinsics& depth_intrinsics);

/// Returns the camera of the frames in `directory`, from its camera files or the layout of a published dataset.
/// `depth_path` is one of its depth images. Throws `InputError` for an invalid file, or for conflicting files.
[[nodiscard]] CameraMetadata find_camera_metadata(const std::filesystem::path& directory,
                                                  const std::filesystem::path& depth_path);

}  // namespace whittle
