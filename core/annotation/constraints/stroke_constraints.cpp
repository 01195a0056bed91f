#include "core/annotation/constraints/stroke_constraints.h"

#include "core/annotation/constraints/add_stroke_solver.h"
#include "core/annotation/constraints/loop_fill.h"
#include "core/geometry/morphology.h"

namespace whittle {
namespace {

constexpr float kFocusBoundsMargin = 8;  // Voxels outside the object's bounding box that still count as near it.

// Calls `visit(cell, projected, distance in voxels)` for each cell of a `Size`^3 grid that projects to within
// `max_distance` of the strokes in `stroke_distance`.
template <int Size, typename Visit>
void for_each_cell_near_stroke(const Image<float>& stroke_distance, const ViewFrustum& frustum, float max_distance,
                               const Visit& visit) {
  constexpr int kBlockSize = 4;
  static constexpr float kVoxelsPerCell = static_cast<float>(kGridSize) / Size;
  constexpr float kBlockRadius = 3 * kVoxelsPerCell;
  const auto to_voxel_coordinates = [](const Eigen::Vector3f& cell) -> Eigen::Vector3f {
    return (cell.array() + 0.5F) * kVoxelsPerCell - 0.5F;
  };
  for_each_voxel(make_index_box(Size / kBlockSize), [&](const Eigen::Vector3i& block) {
    const Eigen::Vector3i min_cell = kBlockSize * block;
    const Eigen::Vector3f projected_center =
        frustum.project(to_voxel_coordinates(min_cell.cast<float>().array() + 1.5F));
    const float center_distance =
        sample_bilinear(stroke_distance, projected_center.x(), projected_center.y(), StrokeDistanceMaps::kMaxDistance);
    if (center_distance >=
        std::min(StrokeDistanceMaps::kMaxDistance,
                 (max_distance + kBlockRadius) * frustum.compute_magnification(projected_center.z())))
      return;
    for_each_voxel({min_cell, min_cell + Eigen::Vector3i::Constant(kBlockSize - 1)}, [&](const Eigen::Vector3i& cell) {
      const Eigen::Vector3f projected = frustum.project(to_voxel_coordinates(cell.cast<float>()));
      const float distance =
          sample_bilinear(stroke_distance, projected.x(), projected.y(), StrokeDistanceMaps::kMaxDistance);
      if (distance < StrokeDistanceMaps::kMaxDistance)
        visit(cell, projected, distance / frustum.compute_magnification(projected.z()));
    });
  });
}

bool has_unerased_depth(const Ray& ray, const SdfVolume& erased_sdf, const Eigen::AlignedBox3f& focus_bounds) {
  // If `ray` misses `focus_bounds`, expand the box until it contains the nearest interval of the ray.
  for (int expansion_level = 0; expansion_level < 5; ++expansion_level) {
    const float margin = std::ldexp(kFocusBoundsMargin, expansion_level);
    const Eigen::AlignedBox3f search_bounds(focus_bounds.min().array() - margin, focus_bounds.max().array() + margin);
    const auto [min_depth, max_depth] =
        ray.intersect_box(search_bounds.intersection(get_grid_interior(kMaterialMargin)));
    if (max_depth < min_depth + 1) continue;
    for (int depth = static_cast<int>(std::ceil(min_depth)); static_cast<float>(depth) <= max_depth; ++depth) {
      if (sample_sdf(erased_sdf, ray.get_point(static_cast<float>(depth))) >= kErasedClearance) return true;
    }
    return false;
  }
  return false;
}

void increment_add_stroke_count(const Image<float>& stroke_distance, const ViewFrustum& frustum, float max_increment,
                                HalfResolutionVolume& add_stroke_count) {
  for_each_cell_near_stroke<HalfResolutionVolume::kSize>(
      stroke_distance, frustum, 1, [&](const auto& cell, const auto&, float distance) {
        const auto increment = static_cast<int>(max_increment * std::clamp((1 - distance) / 2, 0.0F, 1.0F));
        add_stroke_count(cell) = static_cast<std::int8_t>(std::min(add_stroke_count(cell) + increment, 127));
      });
}

// Removes the fully erased view rays of `constraint` from `erased_sdf`: the later add stroke takes precedence.
void unerase_blocked_rays(const AddStrokeConstraint& constraint, const Eigen::AlignedBox3f& focus_bounds,
                          SdfVolume& erased_sdf) {
  Mask blocked_mask(constraint.frustum.size(), constraint.frustum.size());
  bool has_blocked_pixel = false;
  for (const Eigen::Vector2i& pixel : constraint.pixels) {
    if (has_unerased_depth(constraint.frustum.cast_ray(pixel.cast<float>()), erased_sdf, focus_bounds)) continue;
    blocked_mask(pixel.x(), pixel.y()) = 1;
    has_blocked_pixel = true;
  }
  if (!has_blocked_pixel) return;
  blocked_mask = dilate_mask(dilate_mask(blocked_mask));
  for_each_cell_near_stroke<kGridSize>(
      *constraint.stroke_distance, constraint.frustum, 2,
      [&](const auto& voxel, const auto& projected, float signed_distance) {
        const Eigen::Vector3i pixel = round_to_voxel(projected);
        if (blocked_mask.get_pixel_or(pixel.x(), pixel.y(), 0) == 0) return;
        erased_sdf(voxel) = std::max(erased_sdf(voxel), encode_distance((2 * kErasedClearance) - signed_distance));
      });
}

// Removes the pixels of `add_constraints` whose view rays are fully erased: the later erase stroke takes precedence.
void remove_erased_add_constraints(std::vector<std::shared_ptr<const AddStrokeConstraint>>& add_constraints,
                                   const SdfVolume& erased_sdf, const Eigen::AlignedBox3f& focus_bounds) {
  for (std::shared_ptr<const AddStrokeConstraint>& constraint : add_constraints) {
    AddStrokeConstraint reduced_constraint = *constraint;
    const auto is_overridden = [&](const Eigen::Vector2i& pixel) {
      return !has_unerased_depth(reduced_constraint.frustum.cast_ray(pixel.cast<float>()), erased_sdf, focus_bounds);
    };
    if (std::erase_if(reduced_constraint.pixels, is_overridden) > 0)
      constraint = std::make_shared<AddStrokeConstraint>(std::move(reduced_constraint));
  }
  std::erase_if(add_constraints, [](const auto& constraint) { return constraint->pixels.empty(); });
}

}  // namespace

StrokeConstraints add_scribble_constraints(StrokeConstraints constraints,
                                           const std::shared_ptr<const Scribble>& scribble, const GridTransform& grid,
                                           const Eigen::AlignedBox3f& focus_bounds) {
  const ViewFrustum frustum = make_stroke_frustum(scribble->view, grid);
  const StrokeDistanceMaps stroke_distances = rasterize_strokes(scribble->strokes, frustum);
  AddStrokeConstraint constraint{.frustum = frustum,
                                 .stroke_distance = std::make_shared<Image<float>>(stroke_distances.add),
                                 .pixels = find_stroke_pixels(stroke_distances.add),
                                 .scribble = scribble};
  SdfVolume erased_sdf = *constraints.erased_sdf;
  HalfResolutionVolume add_stroke_count = *constraints.add_stroke_count;

  unerase_blocked_rays(constraint, focus_bounds, erased_sdf);
  for_each_cell_near_stroke<kGridSize>(stroke_distances.erase, frustum, 2,
                                       [&](const auto& voxel, const auto&, float distance) {
                                         erased_sdf(voxel) = std::min(erased_sdf(voxel), encode_distance(distance));
                                       });
  for_each_cell_near_stroke<HalfResolutionVolume::kSize>(stroke_distances.erase, frustum, 0,
                                                         [&](const auto& cell, const auto&, float distance) {
                                                           if (distance < 0) add_stroke_count(cell) = 0;
                                                         });
  increment_add_stroke_count(stroke_distances.add, frustum, kAddStrokeIncrement, add_stroke_count);
  if (const auto enclosed_distance = find_enclosed_regions(stroke_distances.add))
    increment_add_stroke_count(*enclosed_distance, frustum, 0.7F * kAddStrokeIncrement, add_stroke_count);
  if (std::ranges::min(stroke_distances.erase.pixels) < 0)
    remove_erased_add_constraints(constraints.add_constraints, erased_sdf, focus_bounds);
  if (!constraint.pixels.empty())
    constraints.add_constraints.push_back(std::make_shared<AddStrokeConstraint>(std::move(constraint)));

  if (erased_sdf != *constraints.erased_sdf)
    constraints.erased_sdf = std::make_shared<SdfVolume>(std::move(erased_sdf));
  constraints.add_stroke_count = std::make_shared<HalfResolutionVolume>(std::move(add_stroke_count));
  return constraints;
}

}  // namespace whittle
