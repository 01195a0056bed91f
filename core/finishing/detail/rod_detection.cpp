#include "core/finishing/detail/rod_detection.h"

#include <functional>
#include <optional>
#include <utility>

namespace whittle::finishing {
namespace {

constexpr double kSliceLength = 2;
constexpr int kMaxSliceIndex = 96;
constexpr double kMaxRodDiameter = 11;
constexpr double kMinRodLength = 8;
constexpr double kMinRodAspect = 3;  // The ratio of the length to the radius.
constexpr double kMinTaperRadiusChange = 0.5;

// The faces of a rod between two planes normal to its axis.
struct Slice {
  double area = 0;
  double radius_sum = 0;
  Eigen::Vector3d position_sum = Eigen::Vector3d::Zero();
  Eigen::Vector3d normal_sum = Eigen::Vector3d::Zero();
  bool is_attached = false;  // Whether its surface continues away from the axis, as at a junction.

  [[nodiscard]] bool is_ring() const { return !is_attached && normal_sum.norm() < 0.35 * area; }
};

double compute_axis_distance(const Rod& rod, const Eigen::Vector3d& point) {
  return (point - rod.center).cross(rod.direction).norm();
}

class RodDetector {
 public:
  RodDetector(const Surface& surface, double tolerance)
      : surface_(surface),
        tolerance_(tolerance),
        visit_stamps_(surface.areas.size()),
        is_tried_(surface.areas.size()),
        is_assigned_(surface.areas.size()) {}

  std::vector<Rod> detect_rods() {
    const Points smooth_normals = diffuse_values(surface_.graph, compute_vertex_normals(surface_.mesh), 10);
    std::vector<Rod> rods;
    for (int seed = 0; seed < surface_.get_face_count(); ++seed) {
      if (is_tried_[seed] || smooth_normals[surface_.mesh.faces[seed][0]].norm() > 0.85) continue;
      std::optional<Rod> rod = find_ring(seed);
      if (!rod || !extend_rod(seed, *rod) || rod->length < std::max(kMinRodLength, kMinRodAspect * rod->radius))
        continue;
      for (const int face : rod->faces) is_tried_[face] = is_assigned_[face] = true;
      rods.push_back(*std::move(rod));
    }
    return rods;
  }

 private:
  // Sets `region_` to the connected faces around `seed` that satisfy `is_inside`.
  void flood_faces(int seed, const auto& is_inside) {
    region_ = {seed};
    visit_stamps_[seed] = ++stamp_;
    for (std::size_t i = 0; i < region_.size(); ++i) {
      for (const int other : surface_.adjacent_faces[region_[i]]) {
        if (std::exchange(visit_stamps_[other], stamp_) != stamp_ && is_inside(other)) region_.push_back(other);
      }
    }
  }

  // Returns a rod of zero length if the faces around `seed` close into a small ring.
  std::optional<Rod> find_ring(int seed) {
    const Eigen::Vector3d& origin = surface_.centroids[seed];
    flood_faces(seed, [&](int face) { return (surface_.centroids[face] - origin).squaredNorm() < 16; });
    Eigen::Matrix3d normal_moments = 0.01 * Eigen::Matrix3d::Identity();
    for (const int face : region_) {
      normal_moments += surface_.areas[face] * surface_.normals[face] * surface_.normals[face].transpose();
      if ((surface_.centroids[face] - origin).squaredNorm() < 9) is_tried_[face] = true;
    }
    // Inverse iteration converges to the direction that is most nearly perpendicular to the normals.
    const Eigen::Matrix3d inverse = normal_moments.inverse();
    int axis = 0;
    inverse.diagonal().maxCoeff(&axis);
    Eigen::Vector3d direction = Eigen::Vector3d::Unit(axis);
    for (int iteration = 0; iteration < 6; ++iteration) direction = (inverse * direction).normalized();
    bool is_bounded = true;
    flood_faces(seed, [&](int face) {
      const Eigen::Vector3d offset = surface_.centroids[face] - origin;
      if (std::abs(offset.dot(direction)) > 1.5) return false;
      is_bounded = is_bounded && offset.squaredNorm() < kMaxRodDiameter * kMaxRodDiameter;
      return is_bounded;
    });
    if (!is_bounded) return std::nullopt;
    Slice ring;
    for (const int face : region_) {
      ring.area += surface_.areas[face];
      ring.position_sum += surface_.areas[face] * surface_.centroids[face];
    }
    Rod rod{.center = ring.position_sum / ring.area, .direction = direction, .faces = {}};
    double outward_flux = 0;
    max_radius_ = 0;
    for (const int face : region_) {
      max_radius_ = std::max(max_radius_, compute_axis_distance(rod, surface_.centroids[face]));
      outward_flux += surface_.areas[face] * surface_.normals[face].dot(surface_.centroids[face] - rod.center);
    }
    return outward_flux > 0 ? std::optional(rod) : std::nullopt;  // A hole has inward normals.
  }

  // Sets `region_` to the faces near the axis of `rod` that are connected to `seed`, and returns their sums by slice.
  std::vector<Slice> collect_slices(int seed, const Rod& rod, int slice_count,
                                    const std::function<int(int)>& get_slice_index) {
    std::vector<Slice> slices(slice_count);
    flood_faces(seed, [&](int face) {
      const int index = get_slice_index(face);
      if (index < 0 || index >= std::ssize(slices)) return false;
      const bool is_near =
          !is_assigned_[face] && compute_axis_distance(rod, surface_.centroids[face]) < max_radius_ + 1.5;
      if (!is_near) slices[index].is_attached = true;
      return is_near;
    });
    for (const int face : region_) {
      Slice& slice = slices[get_slice_index(face)];
      const double area = surface_.areas[face];
      slice.area += area;
      slice.radius_sum += area * compute_axis_distance(rod, surface_.centroids[face]);
      slice.position_sum += area * surface_.centroids[face];
      slice.normal_sum += area * surface_.normals[face];
    }
    return slices;
  }

  // Alternates between collecting the consecutive rings along the axis of `rod`, and fitting the axis to them.
  bool extend_rod(int seed, Rod& rod) {
    // The axis of a short piece follows the bends, so the tolerance is larger until the rod stops growing.
    for (int half_count = 2, iteration = 0, strict_count = 0; strict_count <= 2; ++iteration) {
      const double max_distance = strict_count == 0 ? 2 * tolerance_ : tolerance_;
      const double origin = rod.direction.dot(surface_.centroids[seed]);
      const auto get_slice_index = [&](int face) {
        return half_count +
               static_cast<int>(std::lround((rod.direction.dot(surface_.centroids[face]) - origin) / kSliceLength));
      };
      const std::vector<Slice> slices = collect_slices(seed, rod, (2 * half_count) + 1, get_slice_index);
      const auto fits_rod = [&](const Slice& slice) {
        if (!slice.is_ring()) return false;
        const Eigen::Vector3d center = slice.position_sum / slice.area;
        const double radius = rod.radius * (1 + (rod.taper * rod.direction.dot(center - rod.center)));
        return iteration == 0 || (compute_axis_distance(rod, center) < max_distance &&
                                  std::abs((slice.radius_sum / slice.area) - radius) < 0.7 * tolerance_);
      };
      int begin = half_count;
      int end = half_count;
      while (end < std::ssize(slices) && fits_rod(slices[end])) ++end;
      while (begin > 0 && fits_rod(slices[begin - 1])) --begin;
      if (end == half_count || end - begin < 3) return false;
      rod.faces.clear();
      std::ranges::copy_if(region_, std::back_inserter(rod.faces),
                           [&](int face) { return get_slice_index(face) >= begin && get_slice_index(face) < end; });
      const double previous_length = rod.length;
      fit_axis(std::span(slices).subspan(begin, end - begin), rod);
      if (strict_count > 0 || iteration == 8 || (iteration > 1 && rod.length <= previous_length)) ++strict_count;
      half_count = std::min(2 * half_count, kMaxSliceIndex);
    }
    return true;
  }

  static void fit_axis(std::span<const Slice> slices, Rod& rod) {
    const auto count = static_cast<double>(slices.size());
    Eigen::Vector3d center = Eigen::Vector3d::Zero();
    Eigen::Vector3d direction = Eigen::Vector3d::Zero();
    double radius = 0;
    double radius_slope = 0;
    double variance = 0;
    for (double coordinate = -kSliceLength * (count - 1) / 2; const Slice& slice : slices) {
      center += slice.position_sum / slice.area;
      direction += coordinate / slice.area * slice.position_sum;
      radius += slice.radius_sum / slice.area;
      radius_slope += coordinate * slice.radius_sum / slice.area;
      variance += coordinate * coordinate;
      coordinate += kSliceLength;
    }
    rod.center = center / count;
    rod.direction = direction.normalized();
    rod.radius = radius / count;
    rod.length = kSliceLength * count;
    const double radius_change = std::abs(radius_slope / variance) * rod.length;
    rod.taper = radius_change > kMinTaperRadiusChange && rod.length > 14 && radius_change < rod.radius
                    ? radius_slope / (variance * rod.radius)
                    : 0;
  }

  const Surface& surface_;
  double tolerance_;
  double max_radius_ = 0;  // Of the ring that `find_ring` found last.
  std::vector<int> region_;
  std::vector<int> visit_stamps_;
  int stamp_ = 0;
  std::vector<bool> is_tried_;
  std::vector<bool> is_assigned_;
};

}  // namespace

std::vector<Rod> detect_rods(const Surface& surface, double tolerance) {
  return RodDetector(surface, tolerance).detect_rods();
}

}  // namespace whittle::finishing
