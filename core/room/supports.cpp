#include "core/room/supports.h"

#include <map>
#include <set>

#include "core/base/parallel.h"
#include "core/room/surface_graph.h"
#include "core/room/walls.h"

namespace whittle {
namespace {

constexpr double kWallExtensionM = 0.4;  // Occlusion may hide the ends of a wall from the search.
constexpr double kMaxRecessDepthM = 0.3;

// A plane with a smooth offset along its normal: the local median over the nodes that are near it and parallel to it.
class WarpedPlane {
 public:
  WarpedPlane(const Plane& plane, const PointCloud& nodes, double scale) : plane_(plane) {
    axes_.row(0) = plane.normal().cross(Eigen::Vector3d::Unit(std::abs(plane.normal().z()) > 0.7 ? 0 : 2)).normalized();
    axes_.row(1) = plane.normal().cross(axes_.row(0).transpose());
    const Points inliers = gather_by_index(nodes.points, filter_indices(nodes.points.size(), [&](int i) {
                                             return plane.absDistance(nodes.points[i]) < 0.08 * scale &&
                                                    std::abs(plane.normal().dot(nodes.normals[i])) > 0.93;
                                           }));
    tolerance_m_ = 0.012 * scale;
    if (inliers.empty()) return;
    for (const Eigen::Vector3d& point : inliers) box_.extend(axes_ * point);
    cell_size_m_ = std::max(0.2 * scale, box_.sizes().maxCoeff() / 300);
    estimate_offsets(inliers);
    std::vector<double> residuals_m;
    for (const Eigen::Vector3d& point : inliers) residuals_m.push_back(std::abs(compute_height_m(point)));
    tolerance_m_ = std::clamp(5 * compute_quantile(residuals_m, 0.5), tolerance_m_, 0.04 * scale);
  }

  // Depth noise at long range and the folds of a curtain spread `points` to both sides, whereas furniture is only in
  // front.
  void widen_tolerance(const Points& points) {
    std::vector<double> heights_m{0};
    for (const Eigen::Vector3d& point : points) {
      if (plane_.absDistance(point) < kMaxRecessDepthM) heights_m.push_back(compute_height_m(point));
    }
    const double quartile_m = std::min(-compute_quantile(heights_m, 0.25), compute_quantile(heights_m, 0.75));
    tolerance_m_ = std::clamp(4.5 * quartile_m, tolerance_m_, 0.18);
  }

  // Returns whether `point` is on the surface or behind it. `normal` is zero if it is unknown.
  [[nodiscard]] bool is_at_or_behind(const Eigen::Vector3d& point, const Eigen::Vector3d& normal) const {
    return plane_.signedDistance(point) < 0.2 &&
           compute_height_m(point) < tolerance_m_ * (normal.dot(plane_.normal()) > 0.8 ? 1.7 : 1);
  }

 private:
  [[nodiscard]] Eigen::Array2d to_grid_position(const Eigen::Vector3d& point) const {
    return (((axes_ * point).cwiseMax(box_.min()).cwiseMin(box_.max()) - box_.min()) / cell_size_m_).array() + 1;
  }

  void estimate_offsets(const Points& inliers) {
    const Eigen::Array2i size = (box_.sizes() / cell_size_m_).array().cast<int>() + 4;
    std::vector<std::vector<float>> samples(size.prod());
    for (const Eigen::Vector3d& point : inliers) {
      const Eigen::Array2i cell = to_grid_position(point).round().cast<int>();
      for (int i = 0; i < 9; ++i) {
        const int cell_index = ((cell.y() + (i / 3) - 1) * size.x()) + cell.x() + (i % 3) - 1;
        samples[cell_index].push_back(static_cast<float>(plane_.signedDistance(point)));
      }
    }
    offsets_m_ = {size.x(), size.y()};
    std::ranges::transform(samples, offsets_m_.pixels.begin(), [](const std::vector<float>& values) {
      return values.size() < 8 ? 0 : compute_median(values);
    });
  }

  [[nodiscard]] double compute_height_m(const Eigen::Vector3d& point) const {
    if (offsets_m_.empty()) return plane_.signedDistance(point);
    const Eigen::Array2f position = to_grid_position(point).cast<float>();
    return plane_.signedDistance(point) - sample_bilinear(offsets_m_, position.x(), position.y(), 0);
  }

  Plane plane_;
  Eigen::Matrix<double, 2, 3> axes_;
  Eigen::AlignedBox2d box_;
  double cell_size_m_ = 1;
  double tolerance_m_ = 0;
  Image<float> offsets_m_;
};

PointCloud estimate_world_normals(const RoomLayout& layout, const PointCloud& cloud) {
  SurfaceGraph graph =
      build_surface_graph({.points = subsample_points(cloud.points, 1'000'000)}, layout, 0.04 * layout.scale);
  const Eigen::Isometry3d world_from_room = compute_room_from_world(layout).inverse();
  for (Eigen::Vector3d& point : graph.points) point = world_from_room * point;
  for (Eigen::Vector3d& normal : graph.normals) normal = world_from_room.linear() * normal;
  return {.points = std::move(graph.points), .normals = std::move(graph.normals)};
}

// Doors and windows are recessed into a wall, unless another room is behind it. `nodes` are those near `wall`.
double estimate_wall_depth_m(const RoomLayout& layout, const Wall& wall, const Points& nodes) {
  const auto floor_point_count = std::ranges::count_if(nodes, [&](const Eigen::Vector3d& point) {
    return layout.floor && layout.floor->absDistance(point) < 0.05 && wall.plane.signedDistance(point) < -0.18;
  });
  return static_cast<double>(floor_point_count) > 25 * wall.length_m ? 0.12 : kMaxRecessDepthM;
}

// Returns the height of a horizontal surface just below `box`, which is in the room's frame, if it covers much of the
// surrounding area.
std::optional<double> find_surface_below(const Room& room, const std::vector<int>& point_indices,
                                         const Eigen::AlignedBox3d& box) {
  constexpr double kLayerThicknessM = 0.015;
  const double cell_size_m = std::max(0.04, room.connectivity_radius_m);
  const Eigen::AlignedBox3d region(box.min() - Eigen::Vector3d(0.12, 0.12, 0.2),
                                   Eigen::Vector3d(box.max().x() + 0.12, box.max().y() + 0.12, box.min().z() + 0.03));
  std::vector<bool> is_object_point(room.cloud.points.size());
  for (const int point_index : point_indices) is_object_point[point_index] = true;
  struct Layer {
    std::set<std::pair<int, int>> cells;
    std::vector<double> heights_m;
  };
  std::map<long, Layer> layers;
  const Eigen::Isometry3d room_from_world = compute_room_from_world(room.layout);
  for (std::size_t i = 0; i < is_object_point.size(); ++i) {
    const Eigen::Vector3d point = room_from_world * room.cloud.points[i];
    if (is_object_point[i] || room.layout_labels[i] != LayoutLabel::kNone || !region.contains(point)) continue;
    const Eigen::Vector3i cell = ((point - region.min()) / cell_size_m).cast<int>();
    for (const long layer_index :
         {std::lround(point.z() / kLayerThicknessM), std::lround(point.z() / kLayerThicknessM) + 1}) {
      layers[layer_index].cells.emplace(cell.x(), cell.y());
      layers[layer_index].heights_m.push_back(point.z());
    }
  }
  const double border_area_m2 = region.sizes().head<2>().prod() - box.sizes().head<2>().prod();
  std::optional<double> height_m;
  double min_cell_count = 0.4 * border_area_m2 / (cell_size_m * cell_size_m);
  // Layers are visited in ascending order, so that the top of a slab takes precedence over its underside.
  for (const auto& [layer_index, layer] : layers) {
    if (static_cast<double>(layer.cells.size()) < min_cell_count) continue;
    min_cell_count = std::max(min_cell_count, 0.7 * static_cast<double>(layer.cells.size()));
    height_m = compute_quantile(layer.heights_m, 0.5);
  }
  return height_m;
}

// A deep object at the height of a seat or a table more likely stands on legs that were not scanned.
bool is_wall_mounted(const RoomLayout& layout, const Points& points, double bottom_m) {
  return std::ranges::any_of(layout.walls, [&](const Wall& wall) {
    std::vector<double> depths_m;
    for (const Eigen::Vector3d& point : points) depths_m.push_back(wall.plane.absDistance(point));
    const auto [min_depth_m, max_depth_m] = std::ranges::minmax(depths_m);
    return projects_onto_wall(wall, points.front(), kWallExtensionM) && min_depth_m < 0.12 &&
           (max_depth_m < 0.38 || bottom_m > 1);
  });
}

}  // namespace

std::vector<LayoutLabel> classify_layout_points(const RoomLayout& layout, const PointCloud& cloud) {
  const PointCloud nodes = estimate_world_normals(layout, cloud);
  std::optional<WarpedPlane> floor;
  if (layout.floor) floor.emplace(*layout.floor, nodes, layout.scale);
  std::vector<WarpedPlane> walls;
  std::vector<double> depths_m;
  for (const Wall& wall : layout.walls) {
    const auto is_near_wall = [&](int i) {
      return wall.plane.absDistance(nodes.points[i]) < kMaxRecessDepthM &&
             projects_onto_wall(wall, nodes.points[i], kWallExtensionM);
    };
    const PointCloud nearby_nodes = gather_by_index(nodes, filter_indices(nodes.points.size(), is_near_wall));
    walls.emplace_back(wall.plane, nearby_nodes, 1).widen_tolerance(nearby_nodes.points);
    depths_m.push_back(estimate_wall_depth_m(layout, wall, nearby_nodes.points));
  }
  const auto classify_point = [&](const Eigen::Vector3d& point, const Eigen::Vector3d& normal) {
    if (floor && floor->is_at_or_behind(point, normal)) return LayoutLabel::kFloor;
    if (layout.ceiling && layout.ceiling->signedDistance(point) < 0) return LayoutLabel::kCeiling;
    for (std::size_t i = 0; i < walls.size(); ++i) {
      const Wall& wall = layout.walls[i];
      const double min_height_m = projects_onto_wall(wall, point, 0) ? -depths_m[i] : -2 * wall.tolerance_m;
      if (wall.plane.signedDistance(point) > min_height_m && projects_onto_wall(wall, point, kWallExtensionM) &&
          walls[i].is_at_or_behind(point, normal))
        return static_cast<LayoutLabel>(static_cast<int>(LayoutLabel::kFirstWall) + i);
    }
    return LayoutLabel::kNone;
  };
  std::vector<LayoutLabel> layout_labels(cloud.points.size());
  for_each_index(layout_labels.size(), [&](std::size_t i) {
    layout_labels[i] =
        classify_point(cloud.points[i], cloud.normals.empty() ? Eigen::Vector3d::Zero() : cloud.normals[i]);
  });
  return layout_labels;
}

std::optional<Plane> find_supporting_plane(const Room& room, const std::vector<int>& point_indices) {
  const Points sample = subsample_points(gather_by_index(room.cloud.points, point_indices), 2000);
  const Eigen::Isometry3d room_from_world = compute_room_from_world(room.layout);
  Points room_sample = sample;
  for (Eigen::Vector3d& point : room_sample) point = room_from_world * point;
  // A room may have steps, and a mirror produces points below the floor.
  if (compute_fraction_if(room_sample, [](const auto& point) { return point.z() < -0.05; }) > 0.02) return std::nullopt;
  const Eigen::AlignedBox3d box = compute_robust_bounds(room_sample, 0.002);
  if (box.min().z() < 0.25 * room.layout.scale) return room.layout.floor;
  if (const std::optional<double> height_m = find_surface_below(room, point_indices, box)) {
    return Plane(room_from_world.linear().row(2).transpose(), room_from_world.translation().z() - *height_m);
  }
  return is_wall_mounted(room.layout, sample, box.min().z()) ? std::nullopt : room.layout.floor;
}

}  // namespace whittle
