#include "core/geometry/proximity_grid.h"

#include "core/geometry/volume.h"

namespace whittle {

ProximityGrid::ProximityGrid(const Points& points, double radius) : box_(compute_bounds(points)), radius_(radius) {
  if (points.empty()) return;
  radius_ = std::max(radius, box_.sizes().maxCoeff() / 100);
  box_ = {box_.min().array() - (1.5 * radius_), box_.max().array() + (1.5 * radius_)};
  dimensions_ = to_cell(box_.max()).array() + 2;
  is_occupied_.resize(dimensions_.prod());
  for (const Eigen::Vector3d& point : points) {
    const Eigen::Vector3i cell = to_cell(point);
    for_each_voxel({cell.array() - 1, cell.array() + 1},
                   [&](const auto& neighbor) { is_occupied_[to_index(neighbor)] = true; });
  }
}

}  // namespace whittle
