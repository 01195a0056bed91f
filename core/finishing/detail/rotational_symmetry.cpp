#include <bit>
#include <optional>

#include "core/base/random.h"
#include "core/finishing/detail/symmetry.h"
#include "core/geometry/image.h"

namespace whittle::finishing {
namespace {

constexpr int kSectorCount = 32;
constexpr int kDirectionCount = 8;
constexpr double kMaxAzimuthalSine = 0.25;  // Between the normal of a round surface and its meridian plane.
constexpr double kMinSectorCoverage = 0.85;
constexpr double kMaxMeasuredResidual = 0.2;  // Root mean square, as a fraction of the search distance.
constexpr double kMinRoundFraction = 0.01;    // Of the vertices.

// Returns the vertical axis that most normals of the non-horizontal faces pass through.
Eigen::Vector2d fit_revolution_axis(const Surface& surface) {
  Eigen::Vector2d center = compute_bounds(surface.mesh.vertices).center().head<2>();
  for (const double scale : {4.0, 2.0, 1.0, 0.5, 0.5}) {
    Eigen::Matrix2d hessian = Eigen::Matrix2d::Identity();
    Eigen::Vector2d gradient = Eigen::Vector2d::Zero();
    for (int face = 0; face < surface.get_face_count(); ++face) {
      const Eigen::Vector2d tangent(-surface.normals[face].y(), surface.normals[face].x());
      const double residual = tangent.dot(surface.centroids[face].head<2>() - center);
      const double weight = surface.areas[face] * (0.05 + surface.compute_face_mean(surface.confidences, face)) /
                            std::pow(1 + (residual * residual / (scale * scale)), 2);
      hessian += weight * tangent * tangent.transpose();
      gradient += weight * residual * tangent;
    }
    center += hessian.inverse() * gradient;
  }
  return center;
}

// A vertex in the meridian plane: its coordinates are the radius and the height.
struct ProfilePoint {
  Eigen::Vector2d position;
  Eigen::Vector2d normal;
  double weight;
  std::uint32_t sector_mask;  // Zero if the normal leaves the meridian plane.
};

// The sums of profile points in cells of one voxel, by the direction of their normals.
class ProfileGrid {
 public:
  explicit ProfileGrid(const std::vector<ProfilePoint>& points) {
    Eigen::AlignedBox2d bounds;
    for (const ProfilePoint& point : points) bounds.extend(point.position);
    origin_ = bounds.min();
    cells_ = {static_cast<int>(bounds.sizes().x()) + 1, static_cast<int>(bounds.sizes().y()) + 1};
    for (const ProfilePoint& point : points) {
      const Eigen::Vector2i cell = (point.position - origin_).cast<int>();
      const auto direction = std::lround(std::atan2(point.normal.y(), point.normal.x()) * kDirectionCount / (2 * kPi));
      Bin& bin = cells_(cell.x(), cell.y())[(direction + kDirectionCount) % kDirectionCount];
      bin.position_sum += point.weight * point.position;
      bin.normal_sum += point.weight * point.normal;
      bin.weight += point.weight;
      bin.sector_mask |= point.sector_mask;
    }
  }

  // Returns the offset from `point` to the mean profile, or `std::nullopt` unless that surrounds the axis.
  [[nodiscard]] std::optional<Eigen::Vector2d> find_offset(const ProfilePoint& point, double max_distance) const {
    const int radius = static_cast<int>(std::lround(max_distance));
    const Eigen::Vector2i cell = (point.position - origin_).cast<int>();
    Bin sum;
    for (int y = cell.y() - radius; y <= cell.y() + radius; ++y) {
      for (int x = cell.x() - radius; x <= cell.x() + radius; ++x) {
        if (!cells_.contains(x, y)) continue;
        for (const Bin& bin : cells_(x, y)) {
          if (bin.weight == 0 || bin.normal_sum.dot(point.normal) < 0.7 * bin.weight) continue;
          const Eigen::Vector2d offset = (bin.position_sum / bin.weight) - point.position;
          const double tangential_distance = (offset.x() * point.normal.y()) - (offset.y() * point.normal.x());
          const double weight = std::max(1 - (tangential_distance * tangential_distance / 2.25), 0.0);
          sum.position_sum += weight * bin.weight * offset;
          sum.normal_sum += weight * bin.normal_sum;
          sum.weight += weight * bin.weight;
          if (weight > 0) sum.sector_mask |= bin.sector_mask;
        }
      }
    }
    if (std::popcount(sum.sector_mask) < kMinSectorCoverage * kSectorCount) return std::nullopt;
    const Eigen::Vector2d normal = sum.normal_sum.normalized();
    return normal * (normal.dot(sum.position_sum) / sum.weight);
  }

 private:
  struct Bin {
    Eigen::Vector2d position_sum = Eigen::Vector2d::Zero();
    Eigen::Vector2d normal_sum = Eigen::Vector2d::Zero();
    double weight = 0;
    std::uint32_t sector_mask = 0;
  };

  Eigen::Vector2d origin_;
  Image<std::array<Bin, kDirectionCount>> cells_;
};

std::vector<ProfilePoint> compute_profile_points(const Surface& surface, const Eigen::Vector2d& center) {
  const Points normals = diffuse_values(surface.graph, compute_vertex_normals(surface.mesh), 2);
  std::vector<ProfilePoint> points;
  for (std::size_t vertex = 0; vertex < normals.size(); ++vertex) {
    const Eigen::Vector2d offset = surface.mesh.vertices[vertex].head<2>() - center;
    const Eigen::Vector3d normal = normals[vertex].normalized();
    const Eigen::Vector2d meridian_normal(normal.head<2>().dot(offset.normalized()), normal.z());
    const auto sector = static_cast<int>((std::atan2(offset.y(), offset.x()) + kPi) * kSectorCount / (2 * kPi));
    const double max_squared_sine = kMaxAzimuthalSine * kMaxAzimuthalSine * normal.head<2>().squaredNorm();
    const bool is_round = 1 - meridian_normal.squaredNorm() < max_squared_sine;
    points.push_back({.position = {offset.norm(), surface.mesh.vertices[vertex].z()},
                      .normal = meridian_normal.normalized(),
                      .weight = surface.confidences[vertex] + 0.03,
                      .sector_mask = is_round ? 1U << (sector % kSectorCount) : 0});
  }
  return points;
}

}  // namespace

std::vector<bool> enforce_rotational_symmetry(Surface& surface, double max_distance) {
  const Eigen::Vector2d center = fit_revolution_axis(surface);
  std::vector<bool> is_round(surface.mesh.vertices.size());
  for (int iteration = 0; iteration < 2; ++iteration) {
    const std::vector<ProfilePoint> points = compute_profile_points(surface, center);
    const ProfileGrid grid(points);
    Points displacements(points.size(), Eigen::Vector3d::Zero());
    std::vector<double> roundness(points.size());
    double measured_sum = 1;
    double squared_residual_sum = 0;
    for (std::size_t vertex = 0; vertex < points.size(); ++vertex) {
      // Horizontal surfaces are left to the plane detection.
      if (std::abs(points[vertex].normal.y()) > 0.99) continue;
      const std::optional<Eigen::Vector2d> offset = grid.find_offset(points[vertex], max_distance);
      if (!offset) continue;
      displacements[vertex] << offset->x() * (surface.mesh.vertices[vertex].head<2>() - center).normalized(),
          offset->y();
      roundness[vertex] = 1;
      measured_sum += surface.confidences[vertex];
      squared_residual_sum += surface.confidences[vertex] * offset->squaredNorm();
    }
    if (static_cast<double>(std::ranges::count(roundness, 1.0)) < kMinRoundFraction * surface.graph.size() ||
        squared_residual_sum > std::pow(kMaxMeasuredResidual * max_distance, 2) * measured_sum)
      break;
    displacements = diffuse_values(surface.graph, std::move(displacements), 1);
    roundness = diffuse_values(surface.graph, std::move(roundness), 4);
    for (int vertex = 0; vertex < surface.graph.size(); ++vertex) {
      is_round[vertex] = roundness[vertex] > 0.5;
      surface.displace_vertex(vertex, std::clamp((3 * roundness[vertex]) - 1, 0.0, 1.0) * displacements[vertex]);
    }
  }
  surface.update_faces();
  return is_round;
}

}  // namespace whittle::finishing
