#pragma once

#include "core/annotation/shape_state.h"
#include "core/geometry/cage.h"
#include "models/graph_network.h"

namespace whittle {

/// The point interaction module (Shen et al. 2020, section 3.3.1). Each cage cell around the dragged vertex samples the
/// state's volumes and encodes its position relative to the drag; graph convolutions then predict the displacements.
class PointModule {
 public:
  explicit PointModule(ParameterStore& parameters);

  /// Returns the cage corner displacements in voxels, [corner, axis]. They move the dragged vertex by `displacement`,
  /// and are zero at fixed corners.
  [[nodiscard]] Tensor operator()(const ShapeState& state, const Cage& cage, const Eigen::Vector3d& displacement) const;

 private:
  at::TensorOptions options_;
  GraphNetwork network_;
};

}  // namespace whittle
