#pragma once

#include <filesystem>

#include "core/geometry/camera.h"

namespace whittle {

/// The location of a dataset. Values set here override those in its files.
struct DatasetSource {
  std::filesystem::path path;
  std::optional<Intrinsics> intrinsics = std::nullopt;
  std::optional<double> depth_scale = std::nullopt;  ///< Depth units per meter.
  std::optional<int> frame = std::nullopt;           ///< The zero-based index of the only frame to use.
  std::optional<double> unit_m = std::nullopt;       ///< The length unit of a scan file.
  std::optional<Eigen::Vector3d> up = std::nullopt;
  std::filesystem::path scan2cad = {};  ///< The Scan2CAD annotation file.
  std::filesystem::path shapenet = {};  ///< The directory of the models that `scan2cad` refers to.
  /// The image size that `intrinsics` are for, if it is known.
  std::optional<Eigen::Vector2i> intrinsics_size = std::nullopt;

  bool operator==(const DatasetSource&) const = default;
};

}  // namespace whittle
