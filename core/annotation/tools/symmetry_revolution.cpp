#include <complex>
#include "core/annotation/tools/symmetric_shapes.h"
#include "core/annotation/tools/tool_geometry.h"
#include "core/base/errors.h"
#include "core/geometry/connected_components.h"

namespace whittle {
namespace {

constexpr int kProfileAngleCount = 48;
constexpr int kObservedAngleWeight = 3;  // In the median profile, relative to an unobserved angle.
constexpr float kMaxProtrusionAngle = kFullTurn / 12;
// In voxels.
constexpr float kProfileRadiusStep = 0.5F;
constexpr float kMinProtrusionLength = 4;
constexpr float kProtrusionMargin = 1.5F;

// Returns the directions over which the profile's median is taken. Those with observed surface occur several times.
std::vector<Eigen::Vector2f> make_profile_directions(const SymmetryInput& input, const Eigen::Vector2f& axis) {
  std::array<std::size_t, kProfileAngleCount> point_counts{};
  for (const Eigen::Vector3d& point : input.observed_points) {
    const float turn_fraction = 1 + (compute_axis_azimuth(axis, point.cast<float>()) / kFullTurn);
    ++point_counts[std::lround(turn_fraction * kProfileAngleCount) % kProfileAngleCount];
  }
  std::vector<Eigen::Vector2f> directions;
  for (int index = 0; index < kProfileAngleCount; ++index) {
    const float angle = kFullTurn * static_cast<float>(index) / kProfileAngleCount;
    const bool is_observed = point_counts[index] * 2 * kProfileAngleCount > input.observed_points.size();
    directions.insert(directions.end(), is_observed ? kObservedAngleWeight : 1,
                      Eigen::Vector2f(std::cos(angle), std::sin(angle)));
  }
  return directions;
}

// The solid of revolution whose signed distance is the median of a shape's over the azimuth.
class MedianProfile {
 public:
  MedianProfile(const SymmetryInput& input, const Eigen::Vector2f& axis)
      : axis_(axis), distances_(static_cast<int>(kGridSize / kProfileRadiusStep), kGridSize, kTruncation) {
    const std::vector<Eigen::Vector2f> directions = make_profile_directions(input, axis);
    const Eigen::AlignedBox3i voxels = get_padded_voxel_bounds(compute_focus_bounds(*input.state), kTruncation);
    std::vector<float> values(directions.size());
    for (int z = voxels.min().z(); z <= voxels.max().z(); ++z) {
      for (int column = 0; column < distances_.width; ++column) {
        const float radius = static_cast<float>(column) * kProfileRadiusStep;
        std::ranges::transform(directions, values.begin(), [&](const Eigen::Vector2f& direction) {
          const Eigen::Vector2f position = axis + radius * direction;
          return input.sample_shape({position.x(), position.y(), static_cast<float>(z)});
        });
        distances_(column, z) = compute_median(values);
        if (distances_(column, z) >= 0 || input.compute_weight(static_cast<float>(z)) == 0) continue;
        bounds_.extend(Eigen::Vector3f(axis.x() - radius, axis.y() - radius, static_cast<float>(z)));
        bounds_.extend(Eigen::Vector3f(axis.x() + radius, axis.y() + radius, static_cast<float>(z)));
      }
    }
  }

  [[nodiscard]] const Eigen::Vector2f& axis() const { return axis_; }
  [[nodiscard]] const Eigen::AlignedBox3f& bounds() const { return bounds_; }
  [[nodiscard]] float compute_radius(const Eigen::Vector3f& point) const { return (point.head<2>() - axis_).norm(); }
  [[nodiscard]] float sample_distance(const Eigen::Vector3f& point) const {
    return sample_bilinear(distances_, compute_radius(point) / kProfileRadiusStep, point.z(), kTruncation);
  }

 private:
  Eigen::Vector2f axis_;
  Image<float> distances_;  // By radius and z.
  Eigen::AlignedBox3f bounds_;
};

// Marks the voxels between `point` and `profile` in `protrusions`, if the shape connects them radially.
void mark_protrusion_root(const SymmetryInput& input, const MedianProfile& profile, const Eigen::Vector3f& point,
                          SdfVolume& protrusions) {
  const Eigen::Vector3f inward =
      Eigen::Vector3f(profile.axis().x() - point.x(), profile.axis().y() - point.y(), 0).normalized();
  for (int length = 1; static_cast<float>(length) < profile.compute_radius(point); ++length) {
    const Eigen::Vector3f end = point + static_cast<float>(length) * inward;
    if (profile.sample_distance(end) < 0) {
      for (int i = 1; i < length; ++i) protrusions(round_to_voxel(point + static_cast<float>(i) * inward)) = kFarInside;
      return;
    }
    if (input.sample_shape(end) >= 0) return;
  }
}

// Returns a volume that is negative in the parts outside `profile` that are narrow in azimuth and long in radius.
SdfVolume find_protrusions(const SymmetryInput& input, const MedianProfile& profile) {
  const Eigen::Affine3f rotation = make_axis_rotation(profile.axis(), kMaxProtrusionAngle);
  const Eigen::Affine3f inverse_rotation = make_axis_rotation(profile.axis(), -kMaxProtrusionAngle);
  SdfVolume narrow_parts(kFarOutside);
  for_each_voxel(get_padded_voxel_bounds(compute_focus_bounds(*input.state), 0), [&](const Eigen::Vector3i& voxel) {
    const Eigen::Vector3f point = voxel.cast<float>();
    if ((*input.state->shape)(voxel) < 0 && profile.sample_distance(point) > 0 &&
        input.sample_shape(rotation * point) > 0 && input.sample_shape(inverse_rotation * point) > 0)
      narrow_parts(voxel) = kFarInside;
  });
  const ConnectedComponents components(narrow_parts, VoxelClass::kInside);
  const auto for_each_narrow_voxel = [&](const auto& visit) {
    for (const ConnectedComponents::Run& run : components.runs()) {
      for (int x = run.begin; x < run.end; ++x) visit(Eigen::Vector3i(x, run.y, run.z), run.component_index);
    }
  };
  std::vector<float> min_radii(components.count(), std::numeric_limits<float>::max());
  std::vector<float> max_radii(components.count());
  std::vector<float> max_distances(components.count());
  for_each_narrow_voxel([&](const Eigen::Vector3i& voxel, int index) {
    min_radii[index] = std::min(min_radii[index], profile.compute_radius(voxel.cast<float>()));
    max_radii[index] = std::max(max_radii[index], profile.compute_radius(voxel.cast<float>()));
    max_distances[index] = std::max(max_distances[index], profile.sample_distance(voxel.cast<float>()));
  });
  SdfVolume protrusions(kFarOutside);
  for_each_narrow_voxel([&](const Eigen::Vector3i& voxel, int index) {
    if (std::min(max_radii[index] - min_radii[index], max_distances[index]) < kMinProtrusionLength - 0.5F) return;
    protrusions(voxel) = kFarInside;
    mark_protrusion_root(input, profile, voxel.cast<float>(), protrusions);
  });
  return protrusions;
}

}  // namespace

SymmetricShape make_revolved_shape(const SymmetryInput& input, const Eigen::Vector2f& axis) {
  const MedianProfile profile(input, axis);
  if (profile.bounds().isEmpty())
    throw InputError("the shape surrounds less than half of the axis, so it has no solid of revolution");
  return {.compute_distance =
              [&input, profile, squared_distances = compute_squared_seed_distances(find_protrusions(input, profile))](
                  const Eigen::Vector3f& point) {
                const float margin_distance =
                    std::sqrt(sample_trilinear(squared_distances, point, kFullScale)) - kProtrusionMargin;
                const float distance = profile.sample_distance(point);
                if (margin_distance > 3) return distance;
                return std::min(distance, std::max(input.sample_shape(point), margin_distance));
              },
          .bounds = profile.bounds()};
}

Plane find_protrusion_plane(const SymmetryInput& input, const Eigen::Vector3d& axis_point) {
  const Eigen::Vector2f axis = axis_point.head<2>().cast<float>();
  std::vector<float> outer_radii(kProfileAngleCount);
  for (const Eigen::Vector3d& point : input.surface_points) {
    const float turn_fraction = 1 + (compute_axis_azimuth(axis, point.cast<float>()) / kFullTurn);
    float& radius = outer_radii[static_cast<int>(turn_fraction * kProfileAngleCount) % kProfileAngleCount];
    radius = std::max(radius, (point.head<2>().cast<float>() - axis).norm());
  }
  const double min_radius = compute_median(outer_radii) + kMinProtrusionLength;
  // Summing with doubled angles makes opposite protrusions agree instead of cancel.
  std::complex<double> sum;
  for (const Eigen::Vector3d& point : input.surface_points) {
    const std::complex<double> offset(point.x() - axis_point.x(), point.y() - axis_point.y());
    if (std::abs(offset) > min_radius) sum += offset * offset;
  }
  if (sum == 0.0) return {Eigen::Vector3d::UnitX(), axis_point};
  return {Eigen::Vector3d(-std::sin(std::arg(sum) / 2), std::cos(std::arg(sum) / 2), 0), axis_point};
}

}  // namespace whittle
