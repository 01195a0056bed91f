#include "core/finishing/detail/segmentation.h"

namespace whittle::finishing {

void PlaneIntersection::add_plane(const std::vector<Plane>& planes, int label) {
  constexpr double kMinIndependentSine = 0.15;
  if (label == kFreeForm || label == labels_[0] || label == labels_[1] || label == labels_[2]) return;
  const Plane& plane = planes[label];
  const Eigen::Vector3d direction = tangent_projector_ * plane.normal();
  const double squared_sine = direction.squaredNorm();
  if (squared_sine < kMinIndependentSine * kMinIndependentSine) {
    if (squared_sine > 1e-12 || plane.absDistance(origin_) > 1e-6) is_consistent_ = false;
    return;
  }
  origin_ -= direction * (plane.signedDistance(origin_) / squared_sine);
  tangent_projector_ -= direction * direction.transpose() / squared_sine;
  labels_[rank_++] = label;
}

PlaneIntersection intersect_vertex_planes(const Surface& surface, const Segmentation& segmentation, int vertex) {
  PlaneIntersection intersection;
  for (const int face : surface.graph.get_incident_faces(vertex))
    intersection.add_plane(segmentation.planes, segmentation.labels[face]);
  return intersection;
}

}  // namespace whittle::finishing
