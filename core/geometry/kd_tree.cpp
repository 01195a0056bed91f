#include "core/geometry/kd_tree.h"

#include <nanoflann.hpp>

namespace whittle {

struct KdTree::Index {
  explicit Index(std::vector<Eigen::Vector3f> offsets) : points(std::move(offsets)), tree(3, *this) {}

  // The dataset interface of nanoflann.
  [[nodiscard]] std::size_t kdtree_get_point_count() const { return points.size(); }
  [[nodiscard]] float kdtree_get_pt(std::size_t index, std::size_t axis) const {
    return points[index][static_cast<int>(axis)];
  }
  static bool kdtree_get_bbox(auto& /*bounds*/) { return false; }

  std::vector<Eigen::Vector3f> points;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Index>, Index, 3> tree;
};

KdTree::KdTree(const Points& points) : origin_(points.empty() ? Eigen::Vector3d::Zero() : points.front()) {
  std::vector<Eigen::Vector3f> offsets;
  offsets.reserve(points.size());
  for (const Eigen::Vector3d& point : points) offsets.emplace_back((point - origin_).cast<float>());
  index_ = std::make_shared<Index>(std::move(offsets));
}

int KdTree::find_nearest_index(const Eigen::Vector3d& query) const {
  const Eigen::Vector3f offset = (query - origin_).cast<float>();
  std::uint32_t point_index = 0;
  float squared_distance = 0;
  (void)index_->tree.knnSearch(offset.data(), 1, &point_index, &squared_distance);
  return static_cast<int>(point_index);
}

}  // namespace whittle
