#pragma once

// Relates an object's stored surface points to the points of its room. The relation is geometric, so it is valid at
// every step of the object's history, and for a scan that was segmented differently when the object was created.

#include "core/geometry/kd_tree.h"
#include "core/room/room.h"

namespace whittle {

/// The space that an observation's surface points sample.
class SurfaceNeighborhood {
 public:
  /// `surface` is in world meters, and may be empty.
  explicit SurfaceNeighborhood(Points surface);

  /// Returns whether `point` is within the downsampling radius of a surface point.
  [[nodiscard]] bool contains(const Eigen::Vector3d& point) const;
  [[nodiscard]] const Eigen::AlignedBox3d& bounds() const { return bounds_; }

 private:
  Points surface_;
  std::optional<KdTree> tree_;
  Eigen::AlignedBox3d bounds_;
  double radius_m_ = 0;
};

/// Returns the sorted indices of the points of `room` that `surface` samples, excluding floor, walls and ceiling.
[[nodiscard]] std::vector<int> find_room_points(const Room& room, const Points& surface);

/// Returns whether more than 80% of `surface`, which must not be empty, coincides with points of `room`.
[[nodiscard]] bool is_part_of_room(const Room& room, const Points& surface);

}  // namespace whittle
