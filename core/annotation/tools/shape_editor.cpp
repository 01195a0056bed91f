#include "core/annotation/tools/shape_editor.h"

#include <format>

#include "core/annotation/constraints/edit_lock.h"
#include "core/annotation/constraints/volume_constraints.h"
#include "core/annotation/tools/tool_geometry.h"
#include "core/base/errors.h"
#include "core/geometry/connected_components.h"

namespace whittle {
namespace {

// Solids are dilated by one quantization step, so that no seam remains between two that share a face.
constexpr float kSolidOverlap = 1 / kStepsPerVoxel;

// Boolean operations leave small values where a surface was removed. Corrects them near the voxels whose sign changed.
void correct_stale_distances(const SdfVolume& old_shape, SdfVolume& shape) {
  SdfVolume flipped_voxels;
  for (std::size_t i = 0; i < shape.cells.size(); ++i)
    flipped_voxels.cells[i] = (old_shape.cells[i] < 0) == (shape.cells[i] < 0) ? kFarOutside : kFarInside;
  const VoxelGrid<kGridSize> squared_distances = compute_squared_seed_distances(flipped_voxels);
  const SdfVolume corrected_shape = reinitialize_distances(shape);
  for (std::size_t i = 0; i < shape.cells.size(); ++i) {
    if (static_cast<float>(squared_distances.cells[i]) <= kTruncation * kTruncation)
      shape.cells[i] = corrected_shape.cells[i];
  }
}

}  // namespace

ShapeState grow_grid_for_tool(const ShapeState& state, const Eigen::AlignedBox3f& bounds) {
  if (bounds.isEmpty() || get_grid_interior(kMaterialMargin).contains(bounds)) return state;
  const Eigen::AlignedBox3d required_bounds =
      OccupancyBitmap(*state.shape).compute_bounds().extend(bounds).cast<double>();
  const Eigen::Affine3d world_from_voxel = state.grid.world_from_voxel();
  try {
    return grow_grid_to_contain(state,
                                {world_from_voxel * required_bounds.min(), world_from_voxel * required_bounds.max()});
  } catch (const InputError&) {
    throw InputError(
        std::format("the edit is too far from the object, or too large for it: together they span {:.3g} m, and the "
                    "grid side is {:.3g} m",
                    required_bounds.sizes().maxCoeff() * state.grid.voxel_m, state.grid.side_m()));
  }
}

ShapeEditor::ShapeEditor(const ShapeState& state, const Eigen::AlignedBox3f& required_bounds)
    : state_(grow_grid_for_tool(state, required_bounds)), shape_(*state_.shape) {
  if (state_.grid != state.grid)
    source_from_voxel_ = (state.grid.voxel_from_world() * state_.grid.world_from_voxel()).cast<float>();
}

template <typename Visit>
void ShapeEditor::for_each_voxel_near(const Eigen::AlignedBox3f& bounds, const Visit& visit) const {
  if (bounds.isEmpty()) return;
  for_each_voxel(get_padded_voxel_bounds(bounds.transformed(source_from_voxel_.inverse()), kTruncation),
                 [&](const Eigen::Vector3i& voxel) { visit(voxel, source_from_voxel_ * voxel.cast<float>()); });
}

void ShapeEditor::add_solid(const Eigen::AlignedBox3f& bounds, const DistanceFunction& compute_distance) {
  for_each_voxel_near(bounds, [&](const Eigen::Vector3i& voxel, const Eigen::Vector3f& point) {
    const std::int8_t code = encode_distance(compute_distance(point) - kSolidOverlap);
    shape_(voxel) = std::min(shape_(voxel), code);
    locked_region_(voxel) = std::min(locked_region_(voxel), code);
  });
}

void ShapeEditor::subtract_solid(const Eigen::AlignedBox3f& bounds, const DistanceFunction& compute_distance) {
  for_each_voxel_near(bounds, [&](const Eigen::Vector3i& voxel, const Eigen::Vector3f& point) {
    const std::int8_t code = encode_distance(compute_distance(point) - kSolidOverlap);
    shape_(voxel) = std::max(shape_(voxel), static_cast<std::int8_t>(~code));
    locked_region_(voxel) = std::min(locked_region_(voxel), code);
  });
}

void ShapeEditor::update_distances(const Eigen::AlignedBox3f& bounds, const UpdateFunction& compute_new_distance) {
  for_each_voxel_near(bounds, [&](const Eigen::Vector3i& voxel, const Eigen::Vector3f& point) {
    shape_(voxel) = encode_distance(compute_new_distance(point, decode_distance(shape_(voxel))));
  });
}

void ShapeEditor::lock_voxels(const Eigen::AlignedBox3f& bounds, const LockPredicate& should_lock) {
  for_each_voxel_near(bounds, [&](const Eigen::Vector3i& voxel, const Eigen::Vector3f& point) {
    if (should_lock(point, decode_distance(shape_(voxel)))) locked_region_(voxel) = kFarInside;
  });
}

void ShapeEditor::remove_new_fragments(int max_voxel_count) {
  const ConnectedComponents old_components(*state_.shape, VoxelClass::kInside);
  const ConnectedComponents components(shape_, VoxelClass::kInside);
  for (const ConnectedComponents::Run& run : components.runs()) {
    if (components.get_voxel_count(run.component_index) > max_voxel_count) continue;
    const int old_index = old_components.find_component({run.begin, run.y, run.z});
    if (old_index >= 0 && old_components.get_voxel_count(old_index) > max_voxel_count)
      std::fill_n(&shape_(run.begin, run.y, run.z), run.end - run.begin, kFarOutside);
  }
}

ShapeState ShapeEditor::commit() && {
  const SdfVolume& old_shape = *state_.shape;
  remove_isolated_voxels(shape_);
  fill_cavities(shape_);
  correct_stale_distances(old_shape, shape_);
  for (std::size_t i = 0; i < shape_.cells.size(); ++i) {
    if (shape_.cells[i] == old_shape.cells[i]) continue;
    const bool is_near_surface = std::abs(decode_distance(shape_.cells[i])) < 1;
    if (is_near_surface || (shape_.cells[i] < 0) != (old_shape.cells[i] < 0)) locked_region_.cells[i] = kFarInside;
  }
  // Relative to an empty shape, the removed voxels are exactly the interior of `locked_region_`.
  HalfResolutionVolume lock_mask = compute_removed_lock_mask(locked_region_, SdfVolume(kFarOutside));
  return set_locked_shape(std::move(state_), std::move(shape_), std::move(lock_mask));
}

bool has_removed_voxel(const SdfVolume& old_shape, const SdfVolume& new_shape) {
  return !std::ranges::equal(old_shape.cells, new_shape.cells,
                             [](std::int8_t old_code, std::int8_t new_code) { return old_code >= 0 || new_code < 0; });
}

}  // namespace whittle
