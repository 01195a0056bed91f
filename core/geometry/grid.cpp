#include "core/geometry/grid.h"

namespace whittle {

Eigen::Affine3d GridTransform::world_from_voxel() const {
  return Eigen::Translation3d(center) * Eigen::Affine3d(axes * voxel_m) *
         Eigen::Translation3d(Eigen::Vector3d::Constant(-kGridCenter));
}

Eigen::Affine3d GridTransform::voxel_from_world() const { return world_from_voxel().inverse(); }

}  // namespace whittle
