#include "core/finishing/detail/rod_fitting.h"

#include <complex>

namespace whittle::finishing {
namespace {

constexpr double kMaxAxisSnapDistance = 1.2;  // In voxels, between the ends of a rod.
constexpr double kMaxSectionResidual = 0.2;   // Root mean square in voxels, besides the noise.
constexpr double kMaxRoundScore = 0.6;        // The score is evidence for a rectangular section.

using Points2d = std::vector<Eigen::Vector2d>;

// A rod's cross section, in a frame whose z axis is the rod's. Sides 0 to 3 face +x, +y, -x and -y.
struct RodSection {
  Eigen::Matrix3d axes;
  std::array<double, 4> side_distances{};
  Eigen::Vector2d circle_center = Eigen::Vector2d::Zero();
  double circle_radius = 0;
  double squareness = 0;  // The fourth angular moment of the normals: 1 for a rectangle, 0 for a circle.
  // The sums of the squared distances of the measured points.
  double circle_error = 0;
  double rectangle_error = 0;
};

Eigen::Vector2d get_side_normal(int side) { return (side < 2 ? 1 : -1) * Eigen::Vector2d::Unit(side % 2); }

// Returns the side that is nearest to `point`, and the signed distance from it.
std::pair<int, double> find_nearest_side(const RodSection& section, const Eigen::Vector2d& point) {
  std::pair nearest(0, point.x() - section.side_distances[0]);
  for (int side = 1; side < 4; ++side) {
    const double distance = get_side_normal(side).dot(point) - section.side_distances[side];
    if (distance > nearest.second) nearest = {side, distance};
  }
  return nearest;
}

double compute_taper_scale(const Rod& rod, const Eigen::Vector3d& point) {
  return 1 + (rod.taper * rod.direction.dot(point - rod.center));
}

Eigen::Vector2d project_to_section(const Rod& rod, const RodSection& section, const Eigen::Vector3d& point) {
  return section.axes.leftCols<2>().transpose() * (point - rod.center) / compute_taper_scale(rod, point);
}

// Sets the axes of `section` to the directions of the rod's sides, with a preference for the coordinate axes.
void orient_section(const Surface& surface, const Rod& rod, RodSection& section) {
  int axis = 0;
  rod.direction.cwiseAbs().minCoeff(&axis);
  const Eigen::Vector3d y_axis = rod.direction.cross(Eigen::Vector3d::Unit(axis)).normalized();
  const Eigen::Vector3d x_axis = y_axis.cross(rod.direction);
  std::complex<double> moment;
  double area = 0;
  for (const int face : rod.faces) {
    const std::complex normal(surface.normals[face].dot(x_axis), surface.normals[face].dot(y_axis));
    moment += surface.areas[face] * normal * normal * normal * normal;
    area += surface.areas[face];
  }
  section.squareness = std::abs(moment) / area;
  const double angle = moment.real() < 0 && section.squareness > 0.2 ? std::arg(moment) / 4 : 0;
  section.axes.col(0) = (std::cos(angle) * x_axis) + (std::sin(angle) * y_axis);
  section.axes.col(1) = rod.direction.cross(section.axes.col(0));
  section.axes.col(2) = rod.direction;
}

// Refines the rectangle and the circle of `section` with the measured `points`. The initial values act as a weak prior.
void fit_section_to_points(const Points2d& points, RodSection& section) {
  const double prior_weight = 1 + (0.02 * static_cast<double>(points.size()));
  const RodSection prior = section;
  for (int iteration = 0; iteration < 5; ++iteration) {
    std::array<double, 4> sums{};
    std::array<double, 4> counts{};
    Eigen::Matrix3d hessian = prior_weight * Eigen::Matrix3d::Identity();
    Eigen::Vector3d gradient(-section.circle_center.x(), -section.circle_center.y(),
                             prior.circle_radius - section.circle_radius);
    gradient *= prior_weight;
    section.circle_error = section.rectangle_error = 0;
    for (const Eigen::Vector2d& point : points) {
      const auto [side, distance] = find_nearest_side(section, point);
      sums[side] += get_side_normal(side).dot(point);
      ++counts[side];
      section.rectangle_error += distance * distance;
      const Eigen::Vector2d offset = point - section.circle_center;
      const Eigen::Vector3d jacobian = offset.normalized().homogeneous();
      const double residual = offset.norm() - section.circle_radius;
      hessian += jacobian * jacobian.transpose();
      gradient += residual * jacobian;
      section.circle_error += residual * residual;
    }
    for (int side = 0; side < 4; ++side) {
      section.side_distances[side] =
          (sums[side] + (prior_weight * prior.side_distances[side])) / (counts[side] + prior_weight);
    }
    const Eigen::Vector3d step = hessian.inverse() * gradient;
    section.circle_center += step.head<2>();
    section.circle_radius += step.z();
  }
}

RodSection fit_section(const Surface& surface, const Rod& rod, const Points& points) {
  RodSection section{.axes = Eigen::Matrix3d::Identity(), .circle_radius = rod.radius};
  orient_section(surface, rod, section);
  for (int side = 0; side < 4; ++side) {
    const Eigen::Vector3d normal = section.axes.leftCols<2>() * get_side_normal(side);
    double weight_sum = 1e-9;
    for (const int face : rod.faces) {
      const double weight = surface.areas[face] * std::max(surface.normals[face].dot(normal) - 0.7, 1e-9);
      section.side_distances[side] +=
          weight * get_side_normal(side).dot(project_to_section(rod, section, surface.centroids[face]));
      weight_sum += weight;
    }
    section.side_distances[side] /= weight_sum;
  }
  Points2d section_points;
  for (const Eigen::Vector3d& point : points) section_points.push_back(project_to_section(rod, section, point));
  fit_section_to_points(section_points, section);
  return section;
}

// Similar rods decide together, so that a hidden leg gets the section of the visible ones.
bool is_rod_round(const std::vector<Rod>& rods, const std::vector<RodSection>& sections, std::size_t index) {
  double circle_error = 0.1;
  double rectangle_error = 0.1;
  double squareness_sum = 0;
  double elongation_sum = 0;
  double length_sum = 0;
  for (std::size_t i = 0; i < rods.size(); ++i) {
    if (std::abs(rods[i].radius - rods[index].radius) > 0.3 * rods[index].radius ||
        std::abs(std::abs(rods[i].direction.z()) - std::abs(rods[index].direction.z())) > 0.2)
      continue;
    const std::array<double, 4>& distances = sections[i].side_distances;
    circle_error += sections[i].circle_error;
    rectangle_error += sections[i].rectangle_error;
    squareness_sum += rods[i].length * sections[i].squareness;
    elongation_sum +=
        rods[i].length * std::abs(distances[0] + distances[2] - distances[1] - distances[3]) / (2 * rods[i].radius);
    length_sum += rods[i].length;
  }
  return std::log(circle_error / rectangle_error) + (2.0 * (squareness_sum + elongation_sum) / length_sum) <
         kMaxRoundScore;
}

// Returns the point of the circle or rectangle of `section` that lies in `direction` from its center.
Eigen::Vector2d compute_outline_point(const RodSection& section, bool is_round, const Eigen::Vector2d& direction) {
  if (is_round) return section.circle_center + (section.circle_radius * direction);
  const std::array<double, 4>& distances = section.side_distances;
  const Eigen::Array2d size(distances[0] + distances[2], distances[1] + distances[3]);
  const Eigen::Vector2d center((distances[0] - distances[2]) / 2, (distances[1] - distances[3]) / 2);
  return center + (direction / std::max((2 * direction.array() / size).abs().maxCoeff(), 1e-3));
}

void set_rod_normals(const Surface& surface, const Rod& rod, const RodSection& section, bool is_round,
                     Points& normals) {
  for (const int face : rod.faces) {
    const Eigen::Vector2d point = project_to_section(rod, section, surface.centroids[face]);
    const int side = find_nearest_side(section, point).first;
    const Eigen::Vector2d normal = is_round ? (point - section.circle_center).normalized() : get_side_normal(side);
    const double slope = rod.taper * (is_round ? section.circle_radius : section.side_distances[side]);
    normals[face] = (section.axes * Eigen::Vector3d(normal.x(), normal.y(), -slope)).normalized();
  }
}

}  // namespace

void straighten_rods(std::vector<Rod> rods, const Points& points, const MeasurementFit& fit, Surface& surface,
                     Points& normals, std::vector<bool>& is_on_round_rod) {
  std::vector<int> rod_indices(surface.mesh.vertices.size(), -1);
  for (int i = 0; i < std::ssize(rods); ++i) {
    Rod& rod = rods[i];
    for (double& component : rod.direction) {
      if (std::abs(component) * rod.length < kMaxAxisSnapDistance) component = 0;
    }
    rod.direction.normalize();
    for (const int face : rod.faces) {
      for (const int vertex : surface.mesh.faces[face]) rod_indices[vertex] = i;
    }
  }
  std::vector<Points> rod_points(rods.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    const int vertex = fit.nearest_vertices[i];
    if (vertex >= 0 && rod_indices[vertex] >= 0) rod_points[rod_indices[vertex]].push_back(points[i]);
  }
  std::vector<RodSection> sections;
  sections.reserve(rods.size());
  for (std::size_t i = 0; i < rods.size(); ++i) sections.push_back(fit_section(surface, rods[i], rod_points[i]));
  std::vector<bool> is_round;
  is_round.reserve(rods.size());
  for (std::size_t i = 0; i < rods.size(); ++i) is_round.push_back(is_rod_round(rods, sections, i));

  const double max_residual = kMaxSectionResidual + (2 * fit.noise);
  for (std::size_t i = 0; i < rods.size(); ++i) {
    const double error = std::min(sections[i].circle_error, sections[i].rectangle_error);
    if (error > max_residual * max_residual * static_cast<double>(rod_points[i].size())) rods[i].faces.clear();
  }
  // The normal contributes to the direction from the axis, because a bend in the center line does not affect it.
  const Points vertex_normals = diffuse_values(surface.graph, compute_vertex_normals(surface.mesh), 2);
  for (int vertex = 0; vertex < surface.graph.size(); ++vertex) {
    if (rod_indices[vertex] < 0 || rods[rod_indices[vertex]].faces.empty()) continue;
    const Rod& rod = rods[rod_indices[vertex]];
    const RodSection& section = sections[rod_indices[vertex]];
    const Eigen::Vector3d& position = surface.mesh.vertices[vertex];
    const Eigen::Vector2d point = project_to_section(rod, section, position);
    const Eigen::Vector2d normal = (section.axes.leftCols<2>().transpose() * vertex_normals[vertex]).normalized();
    const Eigen::Vector2d target =
        compute_outline_point(section, is_round[rod_indices[vertex]], (point + (1.5 * normal)).normalized());
    surface.displace_vertex(vertex, compute_taper_scale(rod, position) * section.axes.leftCols<2>() * (target - point));
    is_on_round_rod[vertex] = is_round[rod_indices[vertex]];
  }
  surface.update_faces();
  for (std::size_t i = 0; i < rods.size(); ++i) set_rod_normals(surface, rods[i], sections[i], is_round[i], normals);
}

}  // namespace whittle::finishing
