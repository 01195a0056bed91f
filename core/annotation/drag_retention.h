#pragma once

// Baking drags into the volume replaces the vertices of the dragged region. An edit elsewhere avoids that: it is
// transferred to the undragged volume, and the drags stay a deformation of its mesh.

#include "core/annotation/edit_context.h"
#include "core/annotation/snapshot.h"

namespace whittle {

/// Returns the snapshot of `edited_state` in which the dragged vertices of `previous` keep their exact positions.
/// `edited_state` is the result of an edit on `baked_state`, which is `bake_drags(previous)`. Returns `std::nullopt` if
/// `previous` has no unbaked drags, if the grid changed, or if the edit reaches the dragged region.
[[nodiscard]] std::optional<Snapshot> try_retain_drags(const Snapshot& previous, const ShapeState& baked_state,
                                                       ShapeState edited_state, const EditContext& context);

}  // namespace whittle
