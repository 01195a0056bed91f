#pragma once

// Pix3D (Sun et al. 2018). The world frame of each entry is its camera frame, with x right and y down, in Pix3D units.

#include "core/datasets/dataset.h"

namespace whittle {

struct Pix3dCamera {
  Intrinsics intrinsics;
  Eigen::Isometry3d camera_from_model;
};

/// Converts an entry's `rot_mat`, `trans_mat`, `focal_length` and `img_size`.
[[nodiscard]] Pix3dCamera make_pix3d_camera(const Eigen::Matrix3d& rotation, const Eigen::Vector3d& translation,
                                            double focal_mm, const Eigen::Vector2i& image_size);

/// Returns `path` if it is pix3d.json, or the pix3d.json in the directory `path`, or else an empty path.
[[nodiscard]] std::filesystem::path find_pix3d_index(const std::filesystem::path& path);

/// Each entry of `index_path` is validated only when it is used.
[[nodiscard]] std::shared_ptr<const Dataset> open_pix3d(const std::filesystem::path& index_path);

}  // namespace whittle
