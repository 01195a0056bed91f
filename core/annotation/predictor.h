#pragma once

#include "core/annotation/constraints/pipeline.h"
#include "core/geometry/cage.h"

namespace whittle {

/// The interface to the shape networks. All lengths are in voxels of the state's grid.
class ShapePredictor {
 public:
  virtual ~ShapePredictor() = default;

  /// Returns the whole shape: the initial prediction if `state` has no scribbles, and otherwise the update for its last
  /// scribble.
  [[nodiscard]] virtual ShapePrediction predict_volume(const ShapeState& state) const = 0;

  /// Returns a small corrective displacement for each vertex of `surface`, the surface of `state.shape`.
  [[nodiscard]] virtual Points predict_vertex_displacements(const ShapeState& state,
                                                            const SurfaceMesh& surface) const = 0;

  /// Returns the displacement of each corner of `cage` when its handle vertex moves by `handle_displacement`.
  [[nodiscard]] virtual Points predict_cage_displacements(const ShapeState& state, const Cage& cage,
                                                          const Eigen::Vector3d& handle_displacement) const = 0;

  /// Returns the compensation stages that these networks need for `state`.
  [[nodiscard]] virtual PipelineOptions get_pipeline_options(const ShapeState& state) const {
    return make_pipeline_options(state);
  }
};

}  // namespace whittle
