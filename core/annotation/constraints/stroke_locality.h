#pragma once

// An add stroke only adds material and an erase stroke only removes it, each only in the part that it touches.

#include <span>

#include "core/annotation/constraints/vertex_retention.h"
#include "core/annotation/snapshot.h"
#include "core/geometry/marching_cubes.h"

namespace whittle {

/// Returns the mode that all strokes of `scribbles` have, or nothing if there is no such mode.
[[nodiscard]] std::optional<StrokeMode> find_uniform_stroke_mode(
    std::span<const std::shared_ptr<const Scribble>> scribbles);

/// Returns `state.shape` with only those differences from `prediction` that the last scribble asks for: the connected
/// regions of added material that touch an add stroke, and those of removed material that touch an erase stroke.
[[nodiscard]] SdfVolume confine_to_strokes(const ShapeState& state, const SdfVolume& prediction);

/// Makes `shape` a superset of `previous` if `mode` is `StrokeMode::kAdd`, and otherwise a subset.
void enforce_monotonic_volume(StrokeMode mode, const SdfVolume& previous, SdfVolume& shape);

/// Changes `displacements`, so that `surface` does not recede behind the mesh of `previous` if `mode` is
/// `StrokeMode::kAdd`, and otherwise does not advance beyond it. Lengths are in voxels of `grid`.
void enforce_monotonic_surface(StrokeMode mode, const Snapshot& previous, const SurfaceMesh& surface,
                               const GridTransform& grid, const std::vector<RetainedVertex>& retained_vertices,
                               Points& displacements);

}  // namespace whittle
