#pragma once

// Lock masks make drags and local erasures persist through later scribbles. The edited region has a lock weight in
// [0, `kFull`] until a later stroke conflicts with it.

#include "core/annotation/constraints/stroke_constraints.h"

namespace whittle {

/// The lock value of a shape that replaced the prediction. A stroke unlocks a wider region of it, so it may be
/// imprecise.
inline constexpr std::int8_t kSoftLockValue = 126;

/// Returns `lock_mask` dilated by one cell at full weight, and by another at half weight.
[[nodiscard]] HalfResolutionVolume add_lock_margin(HalfResolutionVolume lock_mask);

/// Returns the lock mask around the segments from `old_positions` to `new_positions`, which are in voxels.
[[nodiscard]] HalfResolutionVolume compute_swept_lock_mask(const Points& old_positions, const Points& new_positions);

/// Returns the lock mask around the voxels that are inside `old_shape` and outside `new_shape`.
[[nodiscard]] HalfResolutionVolume compute_removed_lock_mask(const SdfVolume& old_shape, const SdfVolume& new_shape);

/// Returns `target` interpolated toward `shape` by the weights in `lock_mask`.
[[nodiscard]] SdfVolume blend_locked_region(const SdfVolume& shape, const HalfResolutionVolume& lock_mask,
                                            SdfVolume target);

/// Returns `constraints` without those that `shape` violates inside `lock_mask`: the later drag takes precedence.
[[nodiscard]] StrokeConstraints remove_overridden_constraints(StrokeConstraints constraints, const SdfVolume& shape,
                                                              const HalfResolutionVolume& lock_mask);

/// Returns `lock_mask` cleared along the view rays of the erase strokes of `scribble`, and of its add strokes where
/// they miss `shape`: the later stroke takes precedence.
[[nodiscard]] HalfResolutionVolume unlock_stroke_region(HalfResolutionVolume lock_mask, const Scribble& scribble,
                                                        const SdfVolume& shape, const GridTransform& grid);

}  // namespace whittle
