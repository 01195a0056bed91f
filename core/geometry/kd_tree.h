#pragma once

#include <memory>

#include "core/geometry/mesh.h"

namespace whittle {

/// A k-d tree for nearest-neighbor queries. Copies share their immutable index.
class KdTree {
 public:
  explicit KdTree(const Points& points);

  /// Returns the index of the point nearest to `query`. The tree must not be empty.
  [[nodiscard]] int find_nearest_index(const Eigen::Vector3d& query) const;

 private:
  struct Index;

  Eigen::Vector3d origin_;  // Subtracted from all points, so that single precision suffices for georeferenced ones.
  std::shared_ptr<const Index> index_;
};

}  // namespace whittle
