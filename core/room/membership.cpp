#include "core/room/membership.h"

namespace whittle {
namespace {

// An observation's points are the centroids of voxels whose size is 1/160 of its extent.
constexpr double kSamplingRadiusFraction = 1.0 / 150;

}  // namespace

SurfaceNeighborhood::SurfaceNeighborhood(Points surface) : surface_(std::move(surface)) {
  if (surface_.empty()) return;
  tree_.emplace(surface_);
  const Eigen::AlignedBox3d box = whittle::compute_bounds(surface_);
  radius_m_ = kSamplingRadiusFraction * box.sizes().maxCoeff();
  bounds_ = {box.min().array() - radius_m_, box.max().array() + radius_m_};
}

bool SurfaceNeighborhood::contains(const Eigen::Vector3d& point) const {
  return tree_ && bounds_.contains(point) && (surface_[tree_->find_nearest_index(point)] - point).norm() <= radius_m_;
}

std::vector<int> find_room_points(const Room& room, const Points& surface) {
  const SurfaceNeighborhood neighborhood(surface);
  std::vector<int> indices;
  for (int i = 0; i < std::ssize(room.cloud.points); ++i) {
    if (room.layout_labels[i] == LayoutLabel::kNone && neighborhood.contains(room.cloud.points[i]))
      indices.push_back(i);
  }
  return indices;
}

bool is_part_of_room(const Room& room, const Points& surface) {
  const Eigen::AlignedBox3d box = compute_bounds(surface);
  Points nearby_points;
  std::ranges::copy_if(room.cloud.points, std::back_inserter(nearby_points), [&](const Eigen::Vector3d& point) {
    return box.exteriorDistance(point) < room.connectivity_radius_m;
  });
  if (nearby_points.empty()) return false;
  const KdTree tree(nearby_points);
  return compute_fraction_if(subsample_points(surface, 500), [&](const Eigen::Vector3d& point) {
           return (nearby_points[tree.find_nearest_index(point)] - point).norm() < room.connectivity_radius_m / 2;
         }) > 0.8;
}

}  // namespace whittle
