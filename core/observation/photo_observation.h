#pragma once

// Builds an observation from a single RGB photo.

#include "core/observation/observation.h"
#include "core/observation/sketch.h"

namespace whittle {

struct MaskedPhoto {
  Image<Rgb> image;
  Mask mask;  ///< Has the size of `image`.
  std::optional<Intrinsics> intrinsics = std::nullopt;
  /// The median depth of the visible surface. If absent, the object is assumed to be about one meter in size.
  std::optional<double> distance_m = std::nullopt;
  Eigen::Isometry3d world_from_camera = Eigen::Isometry3d::Identity();
  std::optional<Eigen::Vector3d> up = std::nullopt;               ///< In world coordinates.
  std::optional<Eigen::Vector3d> horizontal_axis = std::nullopt;  ///< A horizontal axis of the object; requires `up`.
};

/// Throws `InputError` if `photo.mask` is empty or has too few connected pixels.
[[nodiscard]] Observation observe_photo(MaskedPhoto photo, const SketchPredictor& sketch_predictor);

/// Returns the photo of `observation`, with the intrinsics, distance and up direction that the observation has.
[[nodiscard]] MaskedPhoto make_masked_photo(const Observation& observation);

/// Returns `observation` recomputed with `mask`. Throws `InputError` if `observe_photo` fails or `mask` differs from
/// the photo in size.
[[nodiscard]] Observation reobserve_photo(const Observation& observation, const Mask& mask,
                                          const SketchPredictor& sketch_predictor);

/// Returns the photo `observation` with the object's size and distance from the camera multiplied by `factor`.
[[nodiscard]] Observation scale_photo_observation(Observation observation, double factor);

}  // namespace whittle
