#pragma once

#include "core/annotation/edit.h"

namespace whittle {

/// Distributes the `edits` of an object among the `parts` that it is split into, each a non-empty set of world points.
/// An add stroke, a drag or a removed component goes to the nearest part, and an erase stroke to all. A mesh that
/// replaced or moved the whole shape goes to the first part.
[[nodiscard]] std::vector<Edits> partition_edits(const Edits& edits, const std::vector<Points>& parts);

}  // namespace whittle
