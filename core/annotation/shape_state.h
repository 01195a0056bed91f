#pragma once

// The annotation steps, as transitions between immutable states. `Annotation` and the trainer both call them, with
// network inference in between.

#include "core/annotation/constraints/stroke_constraints.h"
#include "core/observation/evidence.h"

namespace whittle {

/// The volumetric state of an annotation. Copies share their buffers.
struct ShapeState {
  std::shared_ptr<const Observation> observation;
  GridTransform grid;
  std::shared_ptr<const EvidenceVolumes> evidence;
  std::vector<std::shared_ptr<const Scribble>> scribbles;
  StrokeConstraints constraints;
  std::shared_ptr<const SdfVolume> shape;
  /// `kFull` where drags or local erasures set the shape, which predictions must preserve. Null if there were none.
  std::shared_ptr<const HalfResolutionVolume> lock_mask;

  /// Returns false for a photo, whose depth is predicted, and for an observation without points.
  [[nodiscard]] bool has_measured_depth() const {
    return !evidence->points.empty() && observation->modality() != Modality::kPhoto;
  }
};

/// Returns the state for `observation` with no strokes and an empty shape.
[[nodiscard]] ShapeState make_initial_state(std::shared_ptr<const Observation> observation);

/// Returns the bounding box in voxels of the shape, or else of the observed surface, or else the grid's central region.
[[nodiscard]] Eigen::AlignedBox3f compute_focus_bounds(const ShapeState& state);

/// Returns `state` resampled to a larger or shifted grid if its shape reaches the grid boundary, or else
/// `std::nullopt`.
[[nodiscard]] std::optional<ShapeState> grow_grid_if_needed(const ShapeState& state);

/// Returns `state` in a grid that contains the world `points` and the observed surface. Throws `InputError` if they are
/// too far apart.
[[nodiscard]] ShapeState grow_grid_to_contain(ShapeState state, const Points& points);

/// Returns `state` with `scribble` and its constraints recorded, in a grid that contains its add strokes. It runs no
/// prediction. Throws `InputError` if an add stroke is so distant that the grid would no longer resolve the object.
[[nodiscard]] ShapeState append_scribble(ShapeState state, Scribble scribble);

/// Returns `state` with its shape updated and locked where `dragged_mesh` differs from `base_mesh`, the mesh of
/// `state`. Both meshes are in world meters.
[[nodiscard]] ShapeState apply_drags(ShapeState state, const Mesh& base_mesh, const Mesh& dragged_mesh);

/// Returns `state` with the manually edited `shape`, which overrides earlier strokes inside `lock_mask`.
[[nodiscard]] ShapeState set_locked_shape(ShapeState state, SdfVolume shape, HalfResolutionVolume lock_mask);

}  // namespace whittle
