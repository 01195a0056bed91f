#pragma once

// Pins fix dragged vertices at their exact targets, including when a scribble regenerates the mesh.

#include "core/annotation/shape_state.h"

namespace whittle {

/// Returns the `positions_m` at which a scribble did not change the shape between `state_before` and `state_after`.
[[nodiscard]] Points filter_unaffected_pins(Points positions_m, const ShapeState& state_before,
                                            const ShapeState& state_after);

/// Moves one vertex of `mesh`, with its neighborhood, onto each of `positions_m` that is near enough and not separated
/// from it by erased space, unless that causes a self-intersection. Returns the indices of those vertices. `mesh` is
/// the mesh of `state`, in world meters.
[[nodiscard]] std::vector<int> apply_pin_constraints(const Points& positions_m, const ShapeState& state, Mesh& mesh);

}  // namespace whittle
