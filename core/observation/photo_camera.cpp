#include "core/observation/photo_camera.h"

#include <format>

#include "core/base/errors.h"
#include "core/base/random.h"

namespace whittle {
namespace {

void check_camera_field(const char* name, const std::optional<double>& value, double min_value, double max_value,
                        const char* unit) {
  if (value && !(*value >= min_value && *value <= max_value))
    throw InputError(std::format("{} must be in [{:g}, {:g}] {}, got {}", name, min_value, max_value, unit, *value));
}

}  // namespace

Eigen::Vector3d PhotoCamera::compute_up_direction() const {
  const double pitch = pitch_degrees * kDegree;
  const double roll = roll_degrees * kDegree;
  return {std::cos(pitch) * std::sin(roll), -std::cos(pitch) * std::cos(roll), -std::sin(pitch)};
}

PhotoCamera get_photo_camera(const Observation& observation) {
  const DepthFrame& frame = observation.frame.value();
  const Eigen::Vector3d up = frame.world_from_camera.linear().transpose() * observation.grid.axes.col(2);
  return {.focal_px = frame.intrinsics.fy * observation.photo_scale,
          .pitch_degrees = std::atan2(-up.z(), up.head<2>().norm()) / kDegree,
          .roll_degrees = std::atan2(up.x(), -up.y()) / kDegree};
}

void validate_camera_correction(const CorrectCamera& correction, const Observation& observation) {
  if (!observation.sketch || observation.units == Units::kPix3d)
    throw InputError("only the camera of a single photo can be corrected; other inputs define their own camera");
  if (!correction.focal_px && !correction.pitch_degrees && !correction.roll_degrees)
    throw InputError(R"(a camera correction needs "focal", "pitch" or "roll")");
  const double long_side_px = observation.frame.value().size().maxCoeff() * observation.photo_scale;
  check_camera_field("focal", correction.focal_px, CorrectCamera::kMinRelativeFocal * long_side_px,
                     CorrectCamera::kMaxRelativeFocal * long_side_px, "pixels");
  check_camera_field("pitch", correction.pitch_degrees, -CorrectCamera::kMaxPitchDegrees,
                     CorrectCamera::kMaxPitchDegrees, "degrees");
  check_camera_field("roll", correction.roll_degrees, -CorrectCamera::kMaxRollDegrees, CorrectCamera::kMaxRollDegrees,
                     "degrees");
}

Observation reobserve_with_camera(const Observation& observation, const CorrectCamera& correction,
                                  const SketchPredictor& sketch_predictor) {
  const PhotoCamera old_camera = get_photo_camera(observation);
  const PhotoCamera camera{.focal_px = correction.focal_px.value_or(old_camera.focal_px),
                           .pitch_degrees = correction.pitch_degrees.value_or(old_camera.pitch_degrees),
                           .roll_degrees = correction.roll_degrees.value_or(old_camera.roll_degrees)};
  MaskedPhoto photo = make_masked_photo(observation);
  Intrinsics& intrinsics = photo.intrinsics.value();
  intrinsics.fx *= camera.focal_px / old_camera.focal_px;
  intrinsics.fy *= camera.focal_px / old_camera.focal_px;
  if (correction.pitch_degrees || correction.roll_degrees)
    photo.up = photo.world_from_camera.linear() * camera.compute_up_direction();
  if (observation.units == Units::kUnknown) photo.distance_m.reset();
  Observation corrected_observation = observe_photo(std::move(photo), sketch_predictor);
  corrected_observation.photo_scale = observation.photo_scale;
  return corrected_observation;
}

}  // namespace whittle
