#pragma once

#include "core/geometry/mesh.h"

namespace whittle {

/// An occupancy grid of the neighborhood of a point set, for constant-time proximity queries.
class ProximityGrid {
 public:
  /// `radius` is raised to at least 1% of the extent of `points`.
  ProximityGrid(const Points& points, double radius);

  /// Returns true if `position` is within the radius of a point, and false if its Chebyshev distance to every point
  /// exceeds twice the radius.
  [[nodiscard]] bool contains(const Eigen::Vector3d& position) const {
    return box_.contains(position) && is_occupied_[to_index(to_cell(position))];
  }

 private:
  [[nodiscard]] Eigen::Vector3i to_cell(const Eigen::Vector3d& position) const {
    return ((position - box_.min()) / radius_).cast<int>();
  }
  [[nodiscard]] int to_index(const Eigen::Vector3i& cell) const {
    return (((cell.z() * dimensions_.y()) + cell.y()) * dimensions_.x()) + cell.x();
  }

  Eigen::AlignedBox3d box_;
  double radius_;
  Eigen::Vector3i dimensions_ = Eigen::Vector3i::Zero();
  std::vector<bool> is_occupied_;
};

}  // namespace whittle
