#include "core/annotation/constraints/edit_lock.h"

#include "core/annotation/constraints/add_stroke_solver.h"
#include "core/annotation/constraints/loop_fill.h"
#include "core/geometry/morphology.h"

namespace whittle {
namespace {

constexpr double kMinLockedDisplacement = 0.15;
constexpr int kLockMaskSize = HalfResolutionVolume::kSize;
constexpr int kUnlockFrustumSize = 256;
constexpr float kUnlockInnerRadius = 0.5F;  // Within this distance from a stroke, in pixels, the lock is cleared.
constexpr float kUnlockOuterRadius = 3;     // Beyond this distance from a stroke, in pixels, the lock is unchanged.
constexpr float kSoftLockRadiusScale = 4;   // Scales both radii for cells with `kSoftLockValue`.

// Raises each cell of `volume` to at least the value of its axis neighbors minus `decrement`.
void dilate_lock_mask(HalfResolutionVolume& volume, int decrement) {
  for (const int stride : {1, kLockMaskSize, kLockMaskSize * kLockMaskSize}) {
    const HalfResolutionVolume source = volume;
    for (int i = stride; i + stride < std::ssize(volume.cells); ++i) {
      const int neighbor_value = std::max(source.cells[i - stride], source.cells[i + stride]) - decrement;
      volume.cells[i] = static_cast<std::int8_t>(std::max<int>(source.cells[i], neighbor_value));
    }
  }
}

// Calls `visit(voxel, lock_weight)` for each locked voxel, except on the grid's boundary layer, which must stay empty.
template <typename Visit>
void for_each_locked_voxel(const HalfResolutionVolume& lock_mask, const Visit& visit) {
  for_each_voxel({Eigen::Vector3i::Ones(), Eigen::Vector3i::Constant(kLockMaskSize - 2)},
                 [&](const Eigen::Vector3i& cell) {
                   if (lock_mask(cell) == 0) return;
                   const float lock_weight = static_cast<float>(lock_mask(cell)) / kFullScale;
                   for_each_voxel({2 * cell, 2 * cell + Eigen::Vector3i::Ones()},
                                  [&](const auto& voxel) { visit(voxel, lock_weight); });
                 });
}

bool intersects_lock_mask(const HalfResolutionVolume& lock_mask, const Ray& ray) {
  const auto [min_depth, max_depth] = ray.intersect_box(get_grid_interior(1));
  for (int depth_offset = 0; min_depth + static_cast<float>(depth_offset) <= max_depth; depth_offset += 2) {
    if (lock_mask(round_to_voxel(ray.get_point(min_depth + static_cast<float>(depth_offset))) / 2) > 0) return true;
  }
  return false;
}

}  // namespace

HalfResolutionVolume add_lock_margin(HalfResolutionVolume lock_mask) {
  dilate_lock_mask(lock_mask, 0);
  dilate_lock_mask(lock_mask, static_cast<int>(kFullScale / 2));
  return lock_mask;
}

HalfResolutionVolume compute_swept_lock_mask(const Points& old_positions, const Points& new_positions) {
  HalfResolutionVolume swept_mask;
  for (std::size_t i = 0; i < old_positions.size(); ++i) {
    const Eigen::Vector3d displacement = new_positions[i] - old_positions[i];
    if (displacement.norm() < kMinLockedDisplacement) continue;
    const int step_count = static_cast<int>(displacement.norm() / 2) + 1;
    for (int step = 0; step <= step_count; ++step) {
      const Eigen::Vector3i voxel = round_to_voxel((old_positions[i] + displacement * step / step_count).cast<float>());
      if (make_index_box(kGridSize).contains(voxel)) swept_mask(voxel / 2) = static_cast<std::int8_t>(kFullScale);
    }
  }
  return add_lock_margin(std::move(swept_mask));
}

HalfResolutionVolume compute_removed_lock_mask(const SdfVolume& old_shape, const SdfVolume& new_shape) {
  HalfResolutionVolume removed_mask;
  for_each_voxel(make_index_box(kGridSize), [&](const Eigen::Vector3i& voxel) {
    if (old_shape(voxel) < 0 && new_shape(voxel) >= 0) removed_mask(voxel / 2) = static_cast<std::int8_t>(kFullScale);
  });
  return add_lock_margin(std::move(removed_mask));
}

SdfVolume blend_locked_region(const SdfVolume& shape, const HalfResolutionVolume& lock_mask, SdfVolume target) {
  for_each_locked_voxel(lock_mask, [&](const Eigen::Vector3i& voxel, float lock_weight) {
    target(voxel) =
        encode_distance(std::lerp(decode_distance(target(voxel)), decode_distance(shape(voxel)), lock_weight));
  });
  return target;
}

StrokeConstraints remove_overridden_constraints(StrokeConstraints constraints, const SdfVolume& shape,
                                                const HalfResolutionVolume& lock_mask) {
  SdfVolume erased_sdf = *constraints.erased_sdf;
  for_each_locked_voxel(lock_mask, [&](const Eigen::Vector3i& voxel, float /*lock_weight*/) {
    erased_sdf(voxel) = std::max(erased_sdf(voxel), static_cast<std::int8_t>(~shape(voxel)));
  });
  constraints.erased_sdf = std::make_shared<SdfVolume>(std::move(erased_sdf));
  for (std::shared_ptr<const AddStrokeConstraint>& constraint : constraints.add_constraints) {
    const Mask uncovered_mask = find_uncovered_pixels(*constraint, shape);
    AddStrokeConstraint reduced_constraint = *constraint;
    const auto is_overridden = [&](const Eigen::Vector2i& pixel) {
      return uncovered_mask(pixel.x(), pixel.y()) != 0 &&
             intersects_lock_mask(lock_mask, reduced_constraint.frustum.cast_ray(pixel.cast<float>()));
    };
    if (std::erase_if(reduced_constraint.pixels, is_overridden) > 0)
      constraint = std::make_shared<AddStrokeConstraint>(std::move(reduced_constraint));
  }
  return constraints;
}

HalfResolutionVolume unlock_stroke_region(HalfResolutionVolume lock_mask, const Scribble& scribble,
                                          const SdfVolume& shape, const GridTransform& grid) {
  const ViewFrustum frustum(scribble.view, grid, kUnlockFrustumSize);
  StrokeDistanceMaps stroke_distances = fill_enclosed_regions(rasterize_strokes(scribble.strokes, frustum));
  const Mask silhouette = compute_coverage_mask(splat_depth(extract_surface_points(shape), frustum));
  const Image<float> interior_distance = compute_distance_transform(silhouette);
  for (std::size_t i = 0; i < stroke_distances.add.pixels.size(); ++i) {
    stroke_distances.erase.pixels[i] = std::min(stroke_distances.erase.pixels[i],
                                                std::max(stroke_distances.add.pixels[i], interior_distance.pixels[i]));
  }
  for_each_voxel(make_index_box(kLockMaskSize), [&](const Eigen::Vector3i& cell) {
    if (lock_mask(cell) == 0) return;
    const Eigen::Vector3f projected = frustum.project(get_half_cell_center(cell));
    const float distance =
        sample_bilinear(stroke_distances.erase, projected.x(), projected.y(), StrokeDistanceMaps::kMaxDistance) /
        (lock_mask(cell) == kSoftLockValue ? kSoftLockRadiusScale : 1);
    const float lock_weight = (distance - kUnlockInnerRadius) / (kUnlockOuterRadius - kUnlockInnerRadius);
    lock_mask(cell) =
        std::min(lock_mask(cell), static_cast<std::int8_t>(kFullScale * std::clamp(lock_weight, 0.0F, 1.0F)));
  });
  return lock_mask;
}

}  // namespace whittle
