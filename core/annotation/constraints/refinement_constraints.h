#pragma once

// The stages that constrain Vox2Mesh's vertex displacements. All lengths are in voxels.

#include "core/annotation/constraints/vertex_retention.h"
#include "core/annotation/shape_state.h"
#include "core/geometry/marching_cubes.h"

namespace whittle {

/// The size up to which Vox2Mesh's displacements can invert a component.
inline constexpr int kTinyComponentVertexCount = 500;

/// Replaces `displacements` by those that result from `iteration_count` passes of an edge-preserving filter.
void smooth_displacements(const SurfaceMesh& surface, int iteration_count, Points& displacements);

/// Scales `displacements` by the lock mask, and shortens those that would enter erased space, close a gap or collapse
/// a thin structure.
void limit_to_feasible_displacements(const ShapeState& state, const SurfaceMesh& surface, Points& displacements);

/// Repairs the faces that `displacements` flip. The vertices of an unrepairable face are not displaced.
void prevent_face_flips(const SurfaceMesh& surface, Points& displacements);

/// Zeroes the `displacements` of each of `small_components` whose opposite sides would cross, which flips no face.
void prevent_component_inversion(const Mesh& mesh, const std::vector<Faces>& small_components, Points& displacements);

/// Moves the vertices of intersecting faces toward `surface.unrelaxed_vertices` until no faces intersect, and zeroes
/// their weights in `retained_vertices`. Faces whose vertices are all retained are assumed not to intersect each other.
void prevent_self_intersections(const SurfaceMesh& surface, std::vector<RetainedVertex>& retained_vertices,
                                Points& displacements);

}  // namespace whittle
