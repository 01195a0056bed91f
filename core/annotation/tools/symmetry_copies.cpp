#include "core/annotation/mirror.h"
#include "core/annotation/tools/symmetric_shapes.h"
#include "core/annotation/tools/tool_geometry.h"
#include "core/base/errors.h"

namespace whittle {
namespace {

constexpr int kAxisSampleCount = 400;
constexpr int kSectorCandidateCount = 120;
constexpr float kSurfaceShareWeight = 0.1F;  // Without evidence, the half or sector with more surface is copied.
constexpr float kSectorSeamWeight = 0.2F;
// In voxels.
constexpr float kMaxSymmetryResidual = 2.5F;  // Truncating residuals makes the fits robust to missing parts.

// Returns the sum of the truncated distances from the surface to the `samples` after `transform`.
float compute_symmetry_residual(const SymmetryInput& input, const Points& samples, const Eigen::Affine3f& transform) {
  float residual = 0;
  for (const Eigen::Vector3d& sample : samples)
    residual += std::min(std::abs(input.sample_shape(transform * sample.cast<float>())), kMaxSymmetryResidual);
  return residual;
}

// Returns a cost that increases with the observed points that the copies of `source` miss, and with the observed free
// space that they occupy.
float compute_source_cost(const SymmetryInput& input, const Points& surface_samples, const SymmetrySource& source) {
  float missed_count = 0;
  for (const Eigen::Vector3d& point : input.observed_points)
    missed_count += std::min(std::abs(source.compute_distance(point.cast<float>())) / kMaxSymmetryResidual, 1.0F);
  float surface_cost = 0;
  for (const Eigen::Vector3d& sample : surface_samples) {
    if (!source.contains(sample.cast<float>())) continue;
    for (const Eigen::Affine3f& transform : source.transforms) {
      const float free_space = sample_fraction(input.state->evidence->free_space, transform * sample.cast<float>());
      surface_cost += std::clamp((4 * free_space) - 1, 0.0F, 1.0F) - kSurfaceShareWeight;
    }
  }
  // A few observed points are weak evidence.
  return (missed_count / static_cast<float>(input.observed_points.size() + 100)) +
         (surface_cost / static_cast<float>(surface_samples.size()));
}

// Returns the plane with the unit `normal` that minimizes the reflection residual.
Plane estimate_mirror_offset(const SymmetryInput& input, const Eigen::Vector3d& normal) {
  const Points samples = subsample_points(input.surface_points, kAxisSampleCount);
  const Eigen::Vector3d center = compute_bounds(input.surface_points).center();
  std::pair best_candidate(std::numeric_limits<float>::max(), 0.0);
  for (int index = -kGridSize; index <= kGridSize; ++index) {
    const double offset = -normal.dot(center) + (index / 8.0);
    const Eigen::Affine3f reflection = make_reflection(Plane(normal, offset)).cast<float>();
    best_candidate = std::min(best_candidate, {compute_symmetry_residual(input, samples, reflection), offset});
  }
  return {normal, best_candidate.second};
}

// The source is the half-space into which the normal of `plane` points.
SymmetrySource make_half_source(const SymmetryInput& input, const Plane& plane) {
  const Eigen::Affine3f reflection = make_reflection(plane).cast<float>();
  const auto contains = [plane](const Eigen::Vector3f& point) {
    return plane.signedDistance(point.cast<double>()) >= 0;
  };
  return {.contains = contains,
          .transforms = {Eigen::Affine3f::Identity(), reflection},
          .compute_distance = [&input, contains, reflection](const Eigen::Vector3f& point) {
            return input.sample_shape(contains(point) ? point : Eigen::Vector3f(reflection * point));
          }};
}

// Returns the horizontal position of the vertical axis that minimizes the residual of `fold_count`-fold symmetry.
Eigen::Vector2f estimate_rotation_axis(const SymmetryInput& input, int fold_count) {
  const Points samples = subsample_points(input.surface_points, kAxisSampleCount);
  const Eigen::AlignedBox3f bounds = compute_bounds(input.surface_points).cast<float>();
  Eigen::Vector2f best_axis = bounds.center().head<2>();
  float min_residual = std::numeric_limits<float>::max();
  const auto search_grid = [&](const Eigen::Vector3i& half_size, float step) {
    const Eigen::Vector2f center = best_axis;
    for_each_voxel({-half_size, half_size}, [&](const Eigen::Vector3i& offset) {
      const Eigen::Vector2f axis = center + step * offset.head<2>().cast<float>();
      float residual = 0;
      for (const int multiple : {1, -1, fold_count / 2}) {
        const float angle = kFullTurn * static_cast<float>(multiple) / static_cast<float>(fold_count);
        residual += compute_symmetry_residual(input, samples, make_axis_rotation(axis, angle));
      }
      if (residual >= min_residual) return;
      min_residual = residual;
      best_axis = axis;
    });
  };
  search_grid({static_cast<int>(bounds.sizes().x() / 4), static_cast<int>(bounds.sizes().y() / 4), 0}, 2);
  for (const float step : {0.5F, 0.125F, 0.03F}) search_grid({3, 3, 0}, step);
  return best_axis;
}

}  // namespace

SymmetricShape make_copied_shape(const SymmetryInput& input, const SymmetrySource& source) {
  SymmetricShape shape{.compute_distance = source.compute_distance, .bounds = {}};
  for (const Eigen::Vector3d& point : input.surface_points) {
    if (!source.contains(point.cast<float>())) continue;
    for (const Eigen::Affine3f& transform : source.transforms) shape.bounds.extend(transform * point.cast<float>());
  }
  if (shape.bounds.isEmpty()) throw InputError("the half or sector to keep contains no part of the shape");
  return shape;
}

Plane find_mirror_plane(const SymmetryInput& input, const Symmetrize& request, std::optional<Plane> plane_m) {
  const GridTransform& grid = input.state->grid;
  if (request.normal) {
    if (!request.point) return estimate_mirror_offset(input, grid.axes.transpose() * request.normal->normalized());
    plane_m = Plane(request.normal->normalized(), *request.point);
  }
  if (!plane_m) {
    SdfVolume clipped_shape = *input.state->shape;
    for (int z = 0; z < kGridSize; ++z) {
      if (input.compute_weight(static_cast<float>(z)) == 0)
        std::fill_n(&clipped_shape(0, 0, z), kGridSize * kGridSize, kFarOutside);
    }
    ShapeState clipped_state = *input.state;
    clipped_state.shape = std::make_shared<SdfVolume>(std::move(clipped_shape));
    plane_m = estimate_symmetry_plane(clipped_state);
  }
  return {grid.axes.transpose() * plane_m->normal(), grid.voxel_from_world() * plane_m->projection(grid.center)};
}

SymmetricShape make_mirrored_shape(const SymmetryInput& input, const Plane& plane,
                                   const std::optional<Eigen::Vector3d>& source_direction) {
  const SymmetrySource front = make_half_source(input, plane);
  const SymmetrySource back = make_half_source(input, Plane(-plane.normal(), -plane.offset()));
  if (source_direction) {
    const double cosine = source_direction->dot(plane.normal());
    if (std::abs(cosine) < 0.1) throw InputError("keep must point to one side of the mirror plane, but lies in it");
    return make_copied_shape(input, cosine > 0 ? front : back);
  }
  const Points samples = subsample_points(input.surface_points, kSourceSampleCount);
  const bool is_front_better = compute_source_cost(input, samples, front) <= compute_source_cost(input, samples, back);
  return make_copied_shape(input, is_front_better ? front : back);
}

Eigen::Affine3f make_axis_rotation(const Eigen::Vector2f& axis, float angle) {
  Eigen::Affine3f rotation = Eigen::Affine3f::Identity();
  rotation.linear().topLeftCorner<2, 2>() = Eigen::Rotation2Df(angle).toRotationMatrix();
  rotation.translation().head<2>() = axis - rotation.linear().topLeftCorner<2, 2>() * axis;
  return rotation;
}

float compute_axis_azimuth(const Eigen::Vector2f& axis, const Eigen::Vector3f& point) {
  return std::atan2(point.y() - axis.y(), point.x() - axis.x());
}

Eigen::Vector2f find_rotation_axis(const SymmetryInput& input, const Symmetrize& request) {
  if (request.point) return (input.state->grid.voxel_from_world() * *request.point).head<2>().cast<float>();
  // A solid of revolution is symmetric for any fold count. Few other shapes are for 7.
  return estimate_rotation_axis(input, request.kind == SymmetryKind::kRevolution ? 7 : request.fold_count);
}

SymmetrySource make_sector_source(const SymmetryInput& input, const Eigen::Vector2f& axis, int fold_count,
                                  float azimuth) {
  const float sector_angle = kFullTurn / static_cast<float>(fold_count);
  SymmetrySource source;
  for (int i = 0; i < fold_count; ++i)
    source.transforms.push_back(make_axis_rotation(axis, sector_angle * static_cast<float>(i)));
  source.contains = [=](const Eigen::Vector3f& point) {
    return std::abs(std::remainder(compute_axis_azimuth(axis, point) - azimuth, kFullTurn)) <= sector_angle / 2;
  };
  source.compute_distance = [=, &input, rotations = source.transforms](const Eigen::Vector3f& point) {
    const float sector_coordinate = (azimuth - compute_axis_azimuth(axis, point)) / sector_angle;
    const auto sample_copy = [&](int index) {
      return input.sample_shape(rotations[((index % fold_count) + fold_count) % fold_count] * point);
    };
    const auto index = static_cast<int>(std::lround(sector_coordinate));
    const float fraction = sector_coordinate - static_cast<float>(index);
    // Adjacent copies are blended near their seam, where they generally differ.
    const float seam_distance = (0.5F - std::abs(fraction)) * sector_angle * (point.head<2>() - axis).norm();
    if (seam_distance >= kSymmetryBlendWidth / 2) return sample_copy(index);
    return std::lerp(sample_copy(fraction > 0 ? index + 1 : index - 1), sample_copy(index),
                     0.5F + (seam_distance / kSymmetryBlendWidth));
  };
  return source;
}

float select_sector_azimuth(const SymmetryInput& input, const Eigen::Vector2f& axis, int fold_count) {
  const Points samples = subsample_points(input.surface_points, kSourceSampleCount);
  const float half_angle = kFullTurn / static_cast<float>(2 * fold_count);
  std::pair best_candidate(std::numeric_limits<float>::max(), 0.0F);
  for (int index = 0; index < kSectorCandidateCount; ++index) {
    const float azimuth = kFullTurn * static_cast<float>(index) / kSectorCandidateCount;
    const double seam_fraction = compute_fraction_if(samples, [&](const Eigen::Vector3d& sample) {
      const float angle = std::remainder(compute_axis_azimuth(axis, sample.cast<float>()) - azimuth, kFullTurn);
      return std::abs(std::abs(angle) - half_angle) < half_angle / 3;
    });
    const float cost = compute_source_cost(input, samples, make_sector_source(input, axis, fold_count, azimuth)) +
                       (kSectorSeamWeight * static_cast<float>(fold_count * seam_fraction));
    best_candidate = std::min(best_candidate, {cost, azimuth});
  }
  return best_candidate.second;
}

}  // namespace whittle
