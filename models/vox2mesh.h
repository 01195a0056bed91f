#pragma once

#include "core/annotation/shape_state.h"
#include "models/graph_network.h"

namespace whittle {

/// Refines an extracted surface, following the mesh refinement stage of Mesh R-CNN: each vertex samples the state's
/// volumes in its neighborhood, and graph convolutions along the mesh edges predict its displacement. A preceding graph
/// network over surface patches supplies context beyond the receptive field of the vertex convolutions.
class Vox2Mesh {
 public:
  explicit Vox2Mesh(ParameterStore& parameters);

  /// Returns the vertex displacements in voxels, [vertex, axis].
  [[nodiscard]] Tensor operator()(const ShapeState& state, const SurfaceMesh& surface) const;

 private:
  at::TensorOptions options_;
  GraphNetwork patch_network_;
  GraphNetwork vertex_network_;
};

}  // namespace whittle
