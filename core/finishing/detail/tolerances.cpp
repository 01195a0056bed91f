#include "core/finishing/detail/tolerances.h"

#include "core/base/random.h"

namespace whittle::finishing {
namespace {

// The ranges span a rectilinearity from 0 to 1. Tolerances are in voxels.
constexpr ParameterRange kMeasuredTolerance{0.2, 0.35};
constexpr ParameterRange kPredictedTolerance{0.5, 1.3};
constexpr ParameterRange kLooseToleranceFactor{1, 1.8};
// A scan with more than this noise is probably fused from several frames, and warped in proportion to the excess.
constexpr double kMinWarpedNoise = 0.04;
constexpr ParameterRange kWarpPerNoise{0, 7};

double estimate_rectilinearity(const Surface& surface, const Points& normals) {
  const double min_cosine = std::cos(4 * kDegree);
  double aligned_weight = 0;
  double total_weight = 0;
  for (int face = 0; face < surface.get_face_count(); ++face) {
    total_weight += surface.compute_face_weight(face);
    if (normals[face].cwiseAbs().maxCoeff() > min_cosine) aligned_weight += surface.compute_face_weight(face);
  }
  // Up to 15% of a free-form shape is aligned by chance, and over 55% of most case furniture is.
  return std::clamp(((aligned_weight / total_weight) - 0.15) / 0.4, 0.0, 1.0);
}

}  // namespace

PlaneDetectionOptions compute_plane_tolerances(const Surface& surface, const Points& normals, double noise,
                                               double scale) {
  const double rectilinearity = estimate_rectilinearity(surface, normals);
  const double measured = (scale * kMeasuredTolerance.interpolate(rectilinearity)) + (2 * noise);
  const double predicted = std::max(measured, scale * kPredictedTolerance.interpolate(rectilinearity));
  const double loose_measured =
      measured + (kWarpPerNoise.interpolate(rectilinearity) * std::clamp(noise - kMinWarpedNoise, 0.0, 0.1));
  const double loose_predicted = predicted * kLooseToleranceFactor.interpolate(rectilinearity);
  PlaneDetectionOptions options{.tolerances = {}, .loose_tolerances = {}, .rectilinearity = rectilinearity};
  for (int face = 0; face < surface.get_face_count(); ++face) {
    const double max_tolerance = surface.get_max_displacement(face);
    options.tolerances.push_back(std::min(
        max_tolerance, std::lerp(predicted, measured, surface.compute_face_mean(surface.inferred_confidences, face))));
    options.loose_tolerances.push_back(
        std::min(max_tolerance,
                 std::lerp(loose_predicted, loose_measured, surface.compute_face_mean(surface.confidences, face))));
  }
  return options;
}

}  // namespace whittle::finishing
