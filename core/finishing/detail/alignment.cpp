#include "core/finishing/detail/alignment.h"

#include "core/base/random.h"
#include "core/geometry/disjoint_sets.h"

namespace whittle::finishing {
namespace {

// Returns the mode of the azimuths of the vertical faces modulo 90 degrees, with a preference for the grid's axes.
double find_dominant_yaw(const Surface& surface) {
  constexpr int kBinCount = 45;
  constexpr double kBinAngle = 90 * kDegree / kBinCount;
  std::array<double, kBinCount> histogram{};
  for (int face = 0; face < surface.get_face_count(); ++face) {
    const Eigen::Vector3d& normal = surface.normals[face];
    const auto bin = static_cast<int>(std::lround(std::atan2(normal.y(), normal.x()) / kBinAngle));
    for (int offset = -2; offset <= 2; ++offset) {
      histogram[(bin + offset + (4 * kBinCount)) % kBinCount] +=
          (3 - std::abs(offset)) * surface.compute_face_weight(face) * normal.head<2>().squaredNorm();
    }
  }
  histogram[0] *= 1.5;
  return kBinAngle * static_cast<double>(std::ranges::max_element(histogram) - histogram.begin());
}

// Applies a Gauss-Newton step with a diagonal Hessian.
void rotate_axes(const Eigen::Vector3d& negative_gradient, const Eigen::Vector3d& hessian_diagonal,
                 Eigen::Matrix3d& axes) {
  const Eigen::Vector3d rotation = negative_gradient.cwiseQuotient(hessian_diagonal);
  if (rotation.norm() > 0) axes *= Eigen::AngleAxisd(rotation.norm(), rotation.normalized()).toRotationMatrix();
}

struct Panel {
  int axis;
  std::vector<int> faces;
};

// Returns the large connected regions of `surface` whose mean normals are within 3 degrees of one of `axes`.
std::vector<Panel> find_aligned_panels(const Surface& surface, const Eigen::Matrix3d& axes) {
  std::vector<int> face_axes(surface.normals.size());
  for (std::size_t face = 0; face < face_axes.size(); ++face) {
    const Eigen::Vector3d normal = axes.transpose() * surface.normals[face];
    if (normal.cwiseAbs().maxCoeff(&face_axes[face]) < 0.94) face_axes[face] = -1;
  }
  DisjointSets sets(face_axes.size());
  for (int face = 0; face < surface.get_face_count(); ++face) {
    for (const int other : surface.adjacent_faces[face]) {
      if (face_axes[face] >= 0 && face_axes[other] == face_axes[face]) sets.merge_sets(face, other);
    }
  }
  const std::vector<int> labels = sets.compute_labels();
  const Graph regions = group_indices_by_label(labels, std::ranges::max(labels) + 1);
  std::vector<Panel> panels;
  for (int region = 0; region < regions.size(); ++region) {
    const std::span<const int> faces = regions.get_neighbors(region);
    if (faces.size() < 200) continue;
    Eigen::Vector3d normal = Eigen::Vector3d::Zero();
    for (const int face : faces) normal += surface.areas[face] * surface.normals[face];
    const int axis = face_axes[faces.front()];
    if (std::abs(axes.col(axis).dot(normal.normalized())) > std::cos(3 * kDegree))
      panels.push_back({.axis = axis, .faces = {faces.begin(), faces.end()}});
  }
  return panels;
}

// Ripples bias the normals, but not a robust fit of parallel planes to the positions of whole panels.
void refine_axes(const Surface& surface, const std::vector<Panel>& panels, Eigen::Matrix3d& axes) {
  Eigen::Vector3d negative_gradient = Eigen::Vector3d::Zero();
  Eigen::Vector3d hessian_diagonal = Eigen::Vector3d::Constant(1000);
  for (const Panel& panel : panels) {
    std::vector<double> heights;
    heights.reserve(panel.faces.size());
    for (const int face : panel.faces) heights.push_back(axes.col(panel.axis).dot(surface.centroids[face]));
    std::ranges::nth_element(heights, heights.begin() + (std::ssize(heights) / 2));
    const double median_height = heights[heights.size() / 2];
    double weight_sum = 0;
    Eigen::Vector3d position_sum = Eigen::Vector3d::Zero();
    Eigen::Matrix3d scatter = Eigen::Matrix3d::Zero();
    for (const int face : panel.faces) {
      const Eigen::Vector3d position = axes.transpose() * surface.centroids[face];
      const double weight = surface.compute_face_weight(face) *
                            (0.2 + surface.compute_face_mean(surface.confidences, face)) /
                            (1 + (8 * std::pow(position[panel.axis] - median_height, 2)));
      weight_sum += weight;
      position_sum += weight * position;
      scatter += weight * position * position.transpose();
    }
    scatter -= position_sum * position_sum.transpose() / weight_sum;
    negative_gradient += scatter.col(panel.axis).cross(Eigen::Vector3d::Unit(panel.axis));
    for (const int offset : {1, 2}) {
      const int lever_axis = (panel.axis + 3 - offset) % 3;
      hessian_diagonal[(panel.axis + offset) % 3] += scatter(lever_axis, lever_axis);
    }
  }
  rotate_axes(negative_gradient, hessian_diagonal, axes);
}

}  // namespace

Eigen::Matrix3d estimate_dominant_axes(const Surface& surface) {
  Eigen::Matrix3d axes = Eigen::AngleAxisd(find_dominant_yaw(surface), Eigen::Vector3d::UnitZ()).toRotationMatrix();
  // Gauss-Newton steps on the normals within a shrinking angle of an axis.
  for (const double max_angle_degrees : {8.0, 5.0, 3.0}) {
    const double min_cosine = std::cos(max_angle_degrees * kDegree);
    Eigen::Vector3d negative_gradient = Eigen::Vector3d::Zero();
    Eigen::Vector3d hessian_diagonal = Eigen::Vector3d::Constant(50);  // Keeps a rotation that few faces determine.
    for (int face = 0; face < surface.get_face_count(); ++face) {
      const Eigen::Vector3d normal = axes.transpose() * surface.normals[face];
      int axis = 0;
      if (normal.cwiseAbs().maxCoeff(&axis) < min_cosine) continue;
      const double weight = surface.compute_face_weight(face);
      negative_gradient += std::copysign(weight, normal[axis]) * Eigen::Vector3d::Unit(axis).cross(normal);
      hessian_diagonal += weight * (Eigen::Vector3d::Ones() - Eigen::Vector3d::Unit(axis));
    }
    rotate_axes(negative_gradient, hessian_diagonal, axes);
  }
  const std::vector<Panel> panels = find_aligned_panels(surface, axes);
  for (int iteration = 0; iteration < 5; ++iteration) refine_axes(surface, panels, axes);
  // A tilt below a degree is estimation error, and the object's top should stay level.
  if (axes(2, 2) > std::cos(kDegree))
    return Eigen::AngleAxisd(std::atan2(axes(1, 0), axes(0, 0)), Eigen::Vector3d::UnitZ()).toRotationMatrix();
  return axes;
}

}  // namespace whittle::finishing
