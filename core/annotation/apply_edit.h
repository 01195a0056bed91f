#pragma once

// Transitions between snapshots, including network inference.

#include "core/annotation/edit_context.h"
#include "core/annotation/snapshot.h"
#include "core/base/progress.h"

namespace whittle {

[[nodiscard]] Snapshot predict_initial_shape(std::shared_ptr<const Observation> observation,
                                             const EditContext& context);

/// Returns `snapshot` with `edit` applied and appended. Throws `InputError` if `edit` is malformed or not applicable.
[[nodiscard]] Snapshot apply_edit(Snapshot snapshot, const std::shared_ptr<const EditRecord>& edit,
                                  const EditContext& context, const Progress& progress);

/// Applies the elements of `edits` that follow `snapshot.edits`, which must be a prefix of `edits`. An edit that is no
/// longer applicable is appended, and has no effect.
[[nodiscard]] Snapshot apply_remaining_edits(Snapshot snapshot, const Edits& edits, const EditContext& context,
                                             const Progress& progress);

}  // namespace whittle
