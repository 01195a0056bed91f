#include "core/annotation/view_suggestion.h"

#include "core/base/random.h"
#include "core/geometry/morphology.h"

namespace whittle {
namespace {

// In voxels of predicted distance.
constexpr float kMaxUncertainDistance = 0.8F;    // Empty voxels below this distance are uncertain.
constexpr float kMinUncertainDistance = -0.3F;   // Occupied voxels above this distance are uncertain.
constexpr float kMinSilhouetteDistance = -2.5F;  // Deeper voxels do not affect a silhouette.

// Fitted to the silhouette errors of training shapes, before and after scribbles.
constexpr float kInteriorUncertaintyWeight = 16;
constexpr float kOccupancyWeight = 0.1F;
constexpr float kOccupancySigmoidSlope = 5;

constexpr double kMinViewSeparation = 20 * kDegree;

struct OccupancySample {
  Eigen::Vector3f voxel;
  float distance;
  float probability;  // The probability that the voxel is occupied.
};

// Returns (azimuth, elevation) pairs, horizontal views first. Opposite views are omitted, as their silhouettes are
// equal.
std::vector<Eigen::Vector2d> make_candidate_view_angles() {
  std::vector<Eigen::Vector2d> angles;
  angles.reserve(8 + 12 + 8 + 1);
  for (int i = 0; i < 8; ++i) angles.emplace_back(i * kPi / 8, 0);
  for (int i = 0; i < 12; ++i) angles.emplace_back(i * kPi / 6, 25 * kDegree);
  for (int i = 0; i < 8; ++i) angles.emplace_back((i + 0.5) * kPi / 4, 52 * kDegree);
  angles.emplace_back(0, kPi / 2);
  return angles;
}

Mask make_predicate_mask(const Image<float>& image, const auto& is_set) {
  Mask mask(image.width, image.height);
  std::ranges::transform(image.pixels, mask.pixels.begin(), [&](float value) { return is_set(value) ? 1 : 0; });
  return mask;
}

// A confident prediction is a true distance, which is small only near the surface. A small value that projects away
// from the silhouette boundary therefore indicates uncertainty: a possible false negative outside the silhouette, or a
// possible false positive one pixel inside it.
double compute_silhouette_uncertainty(const std::vector<OccupancySample>& samples, const ViewFrustum& frustum) {
  Image<float> min_distances(frustum.size(), frustum.size(), kMaxUncertainDistance);
  Image<float> probability_sums(frustum.size(), frustum.size(), 0);
  for (const OccupancySample& sample : samples) {
    const Eigen::Vector3i pixel = round_to_voxel(frustum.project(sample.voxel));
    if (!min_distances.contains(pixel.x(), pixel.y())) continue;
    min_distances(pixel.x(), pixel.y()) = std::min(min_distances(pixel.x(), pixel.y()), sample.distance);
    probability_sums(pixel.x(), pixel.y()) += sample.probability;
  }
  const Mask dilated_silhouette =
      dilate_mask(make_predicate_mask(min_distances, [](float distance) { return distance < 0; }));
  const Mask dilated_background =
      dilate_mask(make_predicate_mask(min_distances, [](float distance) { return distance >= 0; }));
  const Mask twice_dilated_background = dilate_mask(dilated_background);
  double uncertainty = 0;
  for (std::size_t i = 0; i < min_distances.pixels.size(); ++i) {
    if (dilated_silhouette.pixels[i] == 0)
      uncertainty += kMaxUncertainDistance - min_distances.pixels[i] + (kOccupancyWeight * probability_sums.pixels[i]);
    if (twice_dilated_background.pixels[i] != dilated_background.pixels[i])
      uncertainty += kInteriorUncertaintyWeight * std::max(min_distances.pixels[i] - kMinUncertainDistance, 0.0F);
  }
  return uncertainty;
}

}  // namespace

View suggest_view(const ShapeState& state, const std::optional<View>& excluded_view) {
  std::vector<OccupancySample> samples;
  for_each_voxel(make_index_box(kGridSize), [&](const Eigen::Vector3i& voxel) {
    const float distance = decode_distance((*state.shape)(voxel));
    if (distance > kMinSilhouetteDistance && distance < kMaxUncertainDistance) {
      samples.push_back({.voxel = voxel.cast<float>(),
                         .distance = distance,
                         .probability = 1 / (1 + std::exp(kOccupancySigmoidSlope * distance))});
    }
  });
  Eigen::Isometry3d world_from_object(
      Eigen::Translation3d(state.grid.world_from_voxel() * compute_focus_bounds(state).center().cast<double>()));
  world_from_object.linear() = state.grid.axes;
  View best_view;
  double max_uncertainty = -1;
  for (const Eigen::Vector2d& angles : make_candidate_view_angles()) {
    const View view{.world_from_camera =
                        world_from_object * make_orbit_pose(Eigen::Vector3d::Zero(), angles[0], angles[1])};
    const Eigen::Vector3d forward = view.world_from_camera.linear().col(2);
    if (excluded_view &&
        std::abs(forward.dot(excluded_view->world_from_camera.linear().col(2))) > std::cos(kMinViewSeparation))
      continue;
    if (const double uncertainty = compute_silhouette_uncertainty(samples, make_stroke_frustum(view, state.grid));
        uncertainty > max_uncertainty) {
      max_uncertainty = uncertainty;
      best_view = view;
    }
  }
  return best_view;
}

}  // namespace whittle
