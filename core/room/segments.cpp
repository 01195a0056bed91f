#include "core/room/segments.h"

#include "core/room/plane_sweep.h"
#include "core/room/walls.h"

namespace whittle {
namespace {

constexpr double kFloorMarginM = 0.1;  // Times `RoomLayout::scale`.
constexpr double kWallMarginM = 0.11;
constexpr double kMinFixtureLengthM = 0.75;
constexpr double kMinFixtureHeightM = 0.9;
constexpr double kMinTabletopAreaM2 = 0.22;  // Times `RoomLayout::scale`.
constexpr double kMinTabletopWidthM = 0.3;
constexpr double kMaxArmrestWidthM = 0.11;
constexpr double kMinTabletopHeightM = 0.15;

constexpr double kMaxSeatHeightM = 0.62;
constexpr double kTabletopThicknessM = 0.07;
constexpr std::size_t kMinPartNodeCount = 4;

// Baseboards, sills, radiators, door frames and remnants of the wall itself are longer, taller or more slender than a
// backrest.
void exclude_wall_fixtures(const SurfaceGraph& graph, const RoomLayout& layout, std::vector<bool>& is_available) {
  const std::vector<double> distances_m = compute_wall_distances_m(graph, layout);
  const auto is_in_margin = [&](int node) { return is_available[node] && distances_m[node] < kWallMarginM; };
  for (const std::vector<int>& nodes : find_components(graph, filter_indices(graph.points.size(), is_in_margin))) {
    const Eigen::Vector3d size = compute_bounds(gather_by_index(graph.points, nodes)).sizes();
    const double length_m = size.head<2>().norm();
    if (length_m < kMinFixtureLengthM && size.z() < std::min(kMinFixtureHeightM, 0.3 + (2 * length_m))) continue;
    for (const int node : nodes) is_available[node] = false;
  }
}

// Rejects a `patch` with many points above it: a shelf is covered by the next shelf, and a seat or a mattress has an
// adjacent backrest or headboard.
bool is_tabletop(const SurfaceGraph& graph, const std::vector<int>& patch, double height_m) {
  if (patch.empty() || height_m < kMinTabletopHeightM || height_m > kMaxWardrobeHeightM) return false;
  const Footprint footprint(gather_by_index(graph.points, patch));
  if (footprint.compute_width_m() < kMinTabletopWidthM) return false;
  const bool is_low = height_m < kMaxSeatHeightM;
  const auto above_count = std::ranges::count_if(graph.points, [&](const Eigen::Vector3d& point) {
    return point.z() > height_m + 0.04 && point.z() < height_m + 0.5 && footprint.contains(point, is_low ? 0.2 : 0);
  });
  return static_cast<double>(above_count) < (is_low ? 0.2 : 0.8) * static_cast<double>(patch.size());
}

// Adds the rim and the underside, whose fitted normals are not vertical, to `nodes`, and clears them in `is_available`.
void grow_tabletop(const SurfaceGraph& graph, double height_m, std::vector<int>& nodes,
                   std::vector<bool>& is_available) {
  std::erase_if(nodes, [&](int node) { return !is_available[node]; });
  for (const int node : nodes) is_available[node] = false;
  std::size_t begin = 0;
  for (int step = 0; step < 2; ++step) {
    for (const std::size_t end = nodes.size(); begin < end; ++begin) {
      for (const int neighbor : graph.neighbors[nodes[begin]]) {
        const double z = graph.points[neighbor].z();
        if (!is_available[neighbor] || z > std::max(height_m, graph.points[nodes[begin]].z()) + 0.015 ||
            z < height_m - kTabletopThicknessM)
          continue;
        is_available[neighbor] = false;
        nodes.push_back(neighbor);
      }
    }
  }
}

std::vector<ObjectPart> extract_tabletops(const SurfaceGraph& graph, double scale, std::vector<bool>& is_available) {
  const auto is_horizontal = [&](int node) { return is_available[node] && std::abs(graph.normals[node].z()) > 0.94; };
  std::vector<ObjectPart> tabletops;
  for (std::vector<int>& patch : find_components(graph, filter_indices(graph.points.size(), is_horizontal))) {
    std::vector<double> heights_m;
    heights_m.reserve(patch.size());
    for (const int node : patch) heights_m.push_back(graph.points[node].z());
    const double height_m = compute_quantile(heights_m, 0.6);
    std::erase_if(patch, [&](int node) { return std::abs(graph.points[node].z() - height_m) > 0.05; });
    if (graph.compute_area_m2(patch.size()) < kMinTabletopAreaM2 * scale) continue;
    patch = remove_narrow_extensions(graph, patch, kMaxArmrestWidthM / 2);
    if (!is_tabletop(graph, patch, height_m)) continue;
    grow_tabletop(graph, height_m, patch, is_available);
    if (!patch.empty()) tabletops.emplace_back(graph, std::move(patch)).tabletop_height_m = height_m;
  }
  return tabletops;
}

}  // namespace

ObjectPart::ObjectPart(const SurfaceGraph& graph, std::vector<int> part_nodes)
    : nodes(std::move(part_nodes)), footprint(gather_by_index(graph.points, nodes)) {
  const Eigen::AlignedBox3d box = compute_bounds(gather_by_index(graph.points, nodes));
  bottom_m = box.min().z();
  top_m = box.max().z();
}

void ObjectPart::merge_part(ObjectPart& other) {
  nodes.append_range(std::exchange(other.nodes, {}));
  footprint = footprint.compute_union(other.footprint);
  bottom_m = std::min(bottom_m, other.bottom_m);
  top_m = std::max(top_m, other.top_m);
}

std::vector<ObjectPart> find_object_parts(const SurfaceGraph& graph, const RoomLayout& layout) {
  std::vector<bool> is_available(graph.points.size());
  for (std::size_t node = 0; node < is_available.size(); ++node)
    is_available[node] = !layout.floor || graph.points[node].z() > kFloorMarginM * layout.scale;
  std::vector<ObjectPart> parts = extract_tabletops(graph, layout.scale, is_available);
  exclude_wall_fixtures(graph, layout, is_available);
  const std::vector<int> remaining_nodes =
      filter_indices(is_available.size(), [&](int node) { return is_available[node]; });
  for (const std::vector<int>& component : find_components(graph, remaining_nodes)) {
    if (component.size() < kMinPartNodeCount) continue;
    for (std::vector<int>& basin : split_at_constrictions(graph, component)) {
      for (std::vector<int>& nodes : split_at_weak_sections(graph, std::move(basin)))
        parts.emplace_back(graph, std::move(nodes));
    }
  }
  return parts;
}

std::vector<double> compute_wall_distances_m(const SurfaceGraph& graph, const RoomLayout& layout) {
  const Eigen::Isometry3d world_from_room = compute_room_from_world(layout).inverse();
  std::vector<double> distances_m(graph.points.size(), std::numeric_limits<double>::infinity());
  for (std::size_t node = 0; node < distances_m.size(); ++node) {
    const Eigen::Vector3d point = world_from_room * graph.points[node];
    for (const Wall& wall : layout.walls) {
      if (projects_onto_wall(wall, point, 1))
        distances_m[node] = std::min(distances_m[node], wall.plane.absDistance(point));
    }
  }
  return distances_m;
}

}  // namespace whittle
