#pragma once

// Background images with a known floor plane, into which an object is composited.

#include "core/formats/photo_files.h"
#include "core/room/room.h"

namespace whittle {

/// An image and its camera, in a world frame with z up and the floor at z = 0.
struct Background {
  Image<Rgb> image;
  Intrinsics intrinsics;
  Eigen::Isometry3d world_from_camera = Eigen::Isometry3d::Identity();
  Image<float> depth_m = {};  ///< The depth of occluders: empty for a photo, and zero where it is unknown.

  /// Returns the floor point at `pixel`, or `std::nullopt` if `pixel` is above the horizon or so near it that the
  /// intersection is ill-conditioned.
  [[nodiscard]] std::optional<Eigen::Vector3d> intersect_floor(const Eigen::Vector2d& pixel) const;
  /// Returns a pixel near the bottom center, where most images show the floor.
  [[nodiscard]] Eigen::Vector2d get_default_pixel() const { return {0.5 * image.width, 0.85 * image.height}; }
};

/// The height and orientation of a photo's camera relative to the floor.
struct CameraPlacement {
  double height_m = 1.4;
  double tilt_degrees = 15;  ///< Positive is downward.
  double roll_degrees = 0;
};

/// Returns the EXIF intrinsics of `photo`, or else those of a typical phone's main camera.
[[nodiscard]] Intrinsics estimate_background_intrinsics(const PhotoFile& photo);

/// Returns the tilt and roll that best align the steep edges of `photo` with the vertical, or the defaults if it has
/// too few such edges.
[[nodiscard]] CameraPlacement estimate_camera_placement(const Image<Rgb>& photo, const Intrinsics& intrinsics);

[[nodiscard]] Background make_photo_background(Image<Rgb> photo, const Intrinsics& intrinsics,
                                               const CameraPlacement& placement);

/// Returns the frame count of `room` or, if it has no frames, the number of orbit views of its point cloud.
[[nodiscard]] int count_background_views(const Room& room);
/// Throws `InputError` if `view_index` is out of range or refers to a frame without a pose.
[[nodiscard]] Background make_room_background(const Room& room, int view_index);

}  // namespace whittle
