#pragma once

// The lens and the tilt of a photo's camera, in the terms in which a user corrects them.

#include "core/observation/photo_observation.h"

namespace whittle {

struct PhotoCamera {
  double focal_px = 1;       ///< In pixels of the photo file.
  double pitch_degrees = 0;  ///< Of the optical axis, below the horizontal.
  double roll_degrees = 0;   ///< Of a vertical line through the principal point, clockwise in the photo.

  /// Returns the unit up direction in the camera frame.
  [[nodiscard]] Eigen::Vector3d compute_up_direction() const;
};

/// Corrects the camera of a photo. An unset field keeps its value, except that a tilt that was never provided is
/// estimated again if both angles are unset.
struct CorrectCamera {
  static constexpr double kMinRelativeFocal = 0.2;  ///< Relative to the longer side of the photo.
  static constexpr double kMaxRelativeFocal = 20;
  static constexpr double kMaxPitchDegrees = 89;
  static constexpr double kMaxRollDegrees = 180;

  std::optional<double> focal_px = std::nullopt;
  std::optional<double> pitch_degrees = std::nullopt;
  std::optional<double> roll_degrees = std::nullopt;
};

/// Returns the camera of `observation`, which must have a frame.
[[nodiscard]] PhotoCamera get_photo_camera(const Observation& observation);

/// Throws `InputError` unless `observation` is from a single photo, and `correction` has a field and is in range.
void validate_camera_correction(const CorrectCamera& correction, const Observation& observation);

/// Returns `observation` recomputed with the valid `correction`. If its size is known, its distance is preserved.
[[nodiscard]] Observation reobserve_with_camera(const Observation& observation, const CorrectCamera& correction,
                                                const SketchPredictor& sketch_predictor);

}  // namespace whittle
