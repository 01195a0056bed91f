#pragma once

#include "core/finishing/detail/surface.h"

namespace whittle::finishing {

inline constexpr int kFreeForm = -1;

/// An assignment of faces to planes.
struct Segmentation {
  std::vector<Plane> planes;  ///< With outward normals.
  std::vector<int> labels;    ///< Per face: an index into `planes`, or `kFreeForm`.
};

/// The constraint that a point lies on several planes.
class PlaneIntersection {
 public:
  /// Has no effect if `label` is `kFreeForm` or was already added.
  void add_plane(const std::vector<Plane>& planes, int label);
  [[nodiscard]] int get_rank() const { return rank_; }
  /// Returns whether the planes have a common point.
  [[nodiscard]] bool is_consistent() const { return is_consistent_; }
  /// Returns the nearest point on the intersection, ignoring each plane that contradicts earlier ones.
  [[nodiscard]] Eigen::Vector3d project_point(const Eigen::Vector3d& point) const {
    return origin_ + (tangent_projector_ * point);
  }
  /// Returns the matrix that projects a direction onto the intersection.
  [[nodiscard]] const Eigen::Matrix3d& get_tangent_projector() const { return tangent_projector_; }

 private:
  Eigen::Matrix3d tangent_projector_ = Eigen::Matrix3d::Identity();
  Eigen::Vector3d origin_ = Eigen::Vector3d::Zero();
  std::array<int, 3> labels_{kFreeForm, kFreeForm, kFreeForm};
  int rank_ = 0;
  bool is_consistent_ = true;
};

/// Returns the intersection of the planes of the faces at `vertex`.
[[nodiscard]] PlaneIntersection intersect_vertex_planes(const Surface& surface, const Segmentation& segmentation,
                                                        int vertex);

}  // namespace whittle::finishing
