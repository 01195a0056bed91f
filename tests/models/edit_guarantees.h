#pragma once

// The properties that hold after every edit.

#include "tests/support.h"

namespace whittle::test {

/// Succeeds if the mesh is closed, welded, outward-facing, and free of self-intersections and inner shells.
[[nodiscard]] testing::AssertionResult is_clean_solid(const Snapshot& snapshot);

/// Succeeds if the mesh of `larger` contains that of `smaller`, to within one voxel for the refinement of the surface.
[[nodiscard]] testing::AssertionResult contains_solid(const Snapshot& larger, const Snapshot& smaller);

/// Succeeds if each vertex of either mesh that is more than eight voxels from all changed voxels is also a vertex of
/// the other mesh, bit for bit. The two snapshots must have the same grid.
[[nodiscard]] testing::AssertionResult retains_distant_vertices(const Snapshot& before, const Snapshot& after);

}  // namespace whittle::test
