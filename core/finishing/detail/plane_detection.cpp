#include "core/finishing/detail/plane_detection.h"

#include <numeric>

#include "core/base/random.h"

namespace whittle::finishing {
namespace {

// The weighted moments of a set of faces.
struct PlaneMoments {
  double weight = 0;
  double area = 0;
  Eigen::Vector3d position_sum = Eigen::Vector3d::Zero();
  Eigen::Vector3d normal_sum = Eigen::Vector3d::Zero();
  Eigen::Matrix3d product_sum = Eigen::Matrix3d::Zero();

  void add_face(const Eigen::Vector3d& centroid, const Eigen::Vector3d& normal, double face_area, double tolerance) {
    const double face_weight = face_area / (tolerance * tolerance);
    weight += face_weight;
    area += face_area;
    position_sum += face_weight * centroid;
    normal_sum += face_weight * normal;
    product_sum += face_weight * centroid * centroid.transpose();
  }
  [[nodiscard]] Eigen::Vector3d compute_centroid() const { return position_sum / weight; }
  [[nodiscard]] double compute_tolerance() const { return std::sqrt(area / weight); }

  // Returns the least-squares plane, with as many normal components set to zero as the tolerance allows.
  [[nodiscard]] Plane fit_plane(double max_snap_sine) const {
    const Eigen::Vector3d centroid = compute_centroid();
    const Eigen::Matrix3d covariance = (product_sum / weight) - (centroid * centroid.transpose());
    // The face normals determine the plane along the directions in which the region is narrow.
    const Eigen::Vector3d normal =
        ((covariance + (2 * Eigen::Matrix3d::Identity())).inverse() * normal_sum).normalized();
    const double max_variance = normal.dot(covariance * normal) + (0.25 * area / weight);
    int major_axis = 0;
    int minor_axis = 0;
    normal.cwiseAbs().maxCoeff(&major_axis);
    normal.cwiseAbs().minCoeff(&minor_axis);
    std::array<Eigen::Vector3d, 3> candidates{normal[major_axis] * Eigen::Vector3d::Unit(major_axis), normal, normal};
    candidates[1][minor_axis] = 0;
    if (major_axis != minor_axis) candidates[2][3 - major_axis - minor_axis] = 0;
    for (const Eigen::Vector3d& candidate : candidates) {
      const Eigen::Vector3d direction = candidate.normalized();
      const double sine = (candidate - normal).norm();
      if (sine < 0.015 || (sine < max_snap_sine && direction.dot(covariance * direction) < max_variance))
        return {direction, centroid};
    }
    return {normal, centroid};
  }
};

bool is_axis_aligned(const Plane& plane) { return plane.normal().cwiseAbs().maxCoeff() > 1 - 1e-12; }

class PlaneDetector {
 public:
  PlaneDetector(const Surface& surface, const Points& normals, const PlaneDetectionOptions& options)
      : surface_(surface),
        normals_(normals),
        options_(options),
        segmentation_{.planes = {}, .labels = std::vector(normals.size(), kFreeForm)},
        visit_stamps_(normals.size()) {}

  Segmentation detect_planes() {
    const Points smooth_normals = diffuse_values(surface_.graph, compute_vertex_normals(surface_.mesh), 8);
    std::vector<std::pair<double, int>> seeds;
    for (int face = 0; face < surface_.get_face_count(); ++face) {
      const double flatness = smooth_normals[surface_.mesh.faces[face][0]].dot(normals_[face]);
      const double alignment = normals_[face].cwiseAbs().maxCoeff();
      if (options_.tolerances[face] > 0)
        seeds.emplace_back((0.02 * options_.tolerances[face]) - flatness - (2.0 * alignment), face);
    }
    std::ranges::sort(seeds);
    // Large regions come first, so that small ones cannot fragment them.
    for (const double min_area : {150.0, 0.0}) {
      std::vector<bool> is_tried(normals_.size());
      for (const auto& [priority, seed] : seeds) {
        if (is_tried[seed] || segmentation_.labels[seed] != kFreeForm) continue;
        Plane plane(normals_[seed], surface_.centroids[seed]);
        PlaneMoments moments = grow_region(seed, true, plane);
        for (const int face : region_) is_tried[face] = true;
        if (moments.area < min_area / 4) continue;
        for (int round = 0; round < 2; ++round) moments = grow_region(seed, false, plane);
        for (const int face : region_) is_tried[face] = true;
        if (moments.area < min_area || !is_distinct_plane(plane, moments)) continue;
        for (const int face : region_) segmentation_.labels[face] = static_cast<int>(segmentation_.planes.size());
        segmentation_.planes.push_back(plane);
        moments_.push_back(moments);
      }
    }
    merge_coplanar_regions();
    return std::move(segmentation_);
  }

 private:
  // Sets `region_` to the unlabeled faces around `seed` that fit `plane`, and refits `plane` to them.
  PlaneMoments grow_region(int seed, bool should_refit_early, Plane& plane) {
    const double min_cosine = std::cos(30.0 * kDegree);
    const double max_snap_sine = 0.35;
    PlaneMoments moments;
    region_ = {seed};
    visit_stamps_[seed] = ++stamp_;
    for (std::size_t i = 0, refit_size = 8; i < region_.size(); ++i) {
      const int face = region_[i];
      moments.add_face(surface_.centroids[face], normals_[face], surface_.areas[face], options_.tolerances[face]);
      if (should_refit_early && i == refit_size) {
        plane = moments.fit_plane(max_snap_sine);
        refit_size *= 2;
      }
      for (const int other : surface_.adjacent_faces[face]) {
        if (visit_stamps_[other] == stamp_ || segmentation_.labels[other] != kFreeForm ||
            normals_[other].dot(plane.normal()) < min_cosine ||
            plane.absDistance(surface_.centroids[other]) >= options_.tolerances[other])
          continue;
        visit_stamps_[other] = stamp_;
        region_.push_back(other);
      }
    }
    plane = moments.fit_plane(max_snap_sine);
    return moments;
  }

  // A panel ends at edges. A patch of a curved surface instead ends where it gradually leaves the tolerance.
  [[nodiscard]] bool is_distinct_plane(const Plane& plane, const PlaneMoments& moments) const {
    const double gradual_cosine = std::cos(22.0 * kDegree);
    const double parallel_cosine = std::cos(4.0 * kDegree);
    double perimeter = 0;
    double gradual_length = 0;
    double parallel_area = 0;
    for (const int face : region_) {
      if (normals_[face].dot(plane.normal()) > parallel_cosine) parallel_area += surface_.areas[face];
      for (int side = 0; side < 3; ++side) {
        const int other = surface_.adjacent_faces[face][side];
        if (visit_stamps_[other] == stamp_) continue;
        const double length = surface_.compute_edge_length(face, side);
        perimeter += length;
        if (normals_[other].dot(plane.normal()) > gradual_cosine) gradual_length += length;
      }
    }
    const double rectilinearity = options_.rectilinearity;
    if (parallel_area > 0.6 * moments.area && moments.area > 60.0) return true;
    if (is_axis_aligned(plane)) {
      return moments.area > std::lerp(40.0, 3.0, rectilinearity) &&
             gradual_length < std::lerp(0.15, 0.7, rectilinearity) * perimeter;
    }
    return moments.area > 40.0 && moments.area > 1.0 * perimeter && gradual_length < 0.25 * perimeter;
  }

  // Each region takes the plane, or else the normal, of the best determined region that it nearly shares it with.
  void merge_coplanar_regions() {
    std::vector<Plane>& planes = segmentation_.planes;
    std::vector<int> order(planes.size());
    std::ranges::iota(order, 0);
    std::ranges::stable_sort(order, std::greater(), [&](int label) { return moments_[label].weight; });
    std::vector<int> merged_labels(planes.size());
    std::vector<int> retained_labels;
    for (const int label : order) {
      const PlaneMoments& moments = moments_[label];
      const Eigen::Vector3d centroid = moments.compute_centroid();
      const Eigen::Matrix3d covariance = (moments.product_sum / moments.weight) - (centroid * centroid.transpose());
      const Eigen::Vector3d normal = planes[label].normal();
      double min_distance = 0.6 * moments.compute_tolerance();
      const double max_variance = normal.dot(covariance * normal) + (0.3 * min_distance * min_distance);
      merged_labels[label] = label;
      bool has_shared_normal = is_axis_aligned(planes[label]);
      for (const int other : retained_labels) {
        const Eigen::Vector3d other_normal = planes[other].normal();
        const double cosine = other_normal.dot(normal);
        if (std::abs(cosine) < (is_axis_aligned(planes[label]) ? 1 - 1e-12 : 0.99) ||
            other_normal.dot(covariance * other_normal) > max_variance)
          continue;
        if (!std::exchange(has_shared_normal, true))
          planes[label] = Plane(std::copysign(1.0, cosine) * other_normal, centroid);
        if (cosine < 0 || planes[other].absDistance(centroid) >= min_distance) continue;
        min_distance = planes[other].absDistance(centroid);
        merged_labels[label] = other;
      }
      if (merged_labels[label] == label) retained_labels.push_back(label);
    }
    for (int& label : segmentation_.labels) {
      if (label != kFreeForm) label = merged_labels[label];
    }
  }

  const Surface& surface_;
  const Points& normals_;
  const PlaneDetectionOptions& options_;
  Segmentation segmentation_;
  std::vector<PlaneMoments> moments_;  // Per plane.
  std::vector<int> region_;
  std::vector<int> visit_stamps_;  // Equal to `stamp_` for the faces of `region_`.
  int stamp_ = 0;
};

}  // namespace

Segmentation detect_planes(const Surface& surface, const Points& normals, const PlaneDetectionOptions& options) {
  return PlaneDetector(surface, normals, options).detect_planes();
}

}  // namespace whittle::finishing
