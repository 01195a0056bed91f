#pragma once

// Replays edits on a shape that differs from the one on which they were made.

#include "core/annotation/edit_context.h"
#include "core/annotation/history.h"
#include "core/base/progress.h"

namespace whittle {

/// The maximum surface movement under a replayed drag. A new observation changes the whole prediction slightly.
inline constexpr double kRetractToleranceVoxels = 3;
inline constexpr double kReselectToleranceVoxels = 8;

/// Returns whether the surface point that `edit` refers to, if any, is within `tolerance_voxels` of `snapshot.mesh`.
[[nodiscard]] bool is_anchor_on_surface(const EditRecord& edit, const Snapshot& snapshot, double tolerance_voxels);

/// Applies the elements of `edits` that follow `snapshot.edits`, which must be a prefix of `edits`. `history` holds the
/// steps that recorded them. An inapplicable edit is appended and has no effect, as is a drag or component removal
/// whose surface moved by more than `tolerance_voxels`. If only earlier drags moved it, a drag displaces the same
/// vertex.
[[nodiscard]] Snapshot replay_edits(Snapshot snapshot, const Edits& edits, HistoryStore& history,
                                    double tolerance_voxels, const EditContext& context, const Progress& progress);

}  // namespace whittle
