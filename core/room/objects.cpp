#include "core/room/objects.h"

#include "core/geometry/kd_tree.h"
#include "core/room/segments.h"

namespace whittle {
namespace {

constexpr double kNodeSpacingM = 0.022;  // Times `RoomLayout::scale`, as are the next two.
constexpr double kMaxPartGapM = 0.16;
constexpr double kMinObjectSizeM = 0.22;
constexpr double kMaxObjectSizeM = 5;
constexpr double kMaxBaseHeightM = 0.24;  // Times `RoomLayout::scale`.
constexpr double kMaxObjectBottomM =
    1.1;  // A part that starts higher, and not on a tabletop, is usually a wall remnant.
constexpr double kMaxFurnitureHeightM = 2.1;
constexpr double kMaxFixtureDepthM = 0.17;

double compute_node_fraction(const ObjectPart& part, const auto& predicate) {
  return static_cast<double>(std::ranges::count_if(part.nodes, predicate)) / static_cast<double>(part.nodes.size());
}

// Returns the fraction of the nodes of `part` that are within `margin_m` of the footprint of `other`.
double compute_footprint_overlap(const SurfaceGraph& graph, const ObjectPart& part, const ObjectPart& other,
                                 double margin_m) {
  if (part.footprint.get_bounds().exteriorDistance(other.footprint.get_bounds()) > margin_m) return 0;
  return compute_node_fraction(part, [&](int node) { return other.footprint.contains(graph.points[node], margin_m); });
}

// Returns whether `part` could be a complete object: it rests on the floor and is neither thin nor flat.
bool is_freestanding(const ObjectPart& part, double scale) {
  return part.bottom_m < 0.18 * scale && part.top_m > 0.25 * scale && part.footprint.compute_width_m() > 0.15 * scale;
}

// Returns whether the body of `part` extends to the floor, as in a bin or a box, unlike legs that may support more.
bool has_solid_base(const SurfaceGraph& graph, const ObjectPart& part, double scale) {
  const double center_height_m = std::midpoint(part.bottom_m, part.top_m);
  return is_freestanding(part, scale) && part.footprint.compute_diameter_m() < 0.7 &&
         compute_node_fraction(part, [&](int node) { return graph.points[node].z() < center_height_m; }) > 0.25;
}

// Returns the fraction of the nodes of `part` that lie on horizontal surfaces, such as seats, tops and shelves.
double compute_horizontal_fraction(const SurfaceGraph& graph, const ObjectPart& part) {
  return compute_node_fraction(part, [&](int node) { return std::abs(graph.normals[node].z()) > 0.8; });
}

// Returns whether `part` is a smaller patch of the top of `table`, separated from it by a hole in the scan.
bool is_tabletop_continuation(const SurfaceGraph& graph, const ObjectPart& part, const ObjectPart& table,
                              double height_m) {
  const auto is_in_tabletop = [&](int node) {
    return std::abs(graph.points[node].z() - height_m) < 0.02 && std::abs(graph.normals[node].z()) > 0.8;
  };
  return !part.tabletop_height_m && part.top_m < height_m + 0.04 &&
         part.footprint.compute_gap_m(table.footprint) < 0.12 && compute_node_fraction(part, is_in_tabletop) > 0.5;
}

// Returns whether `part` is a leg, apron or body that extends up to the top of `table`, or a frame that surrounds it.
bool is_attached_to_tabletop(const SurfaceGraph& graph, const ObjectPart& part, const ObjectPart& table,
                             double height_m) {
  if (part.top_m < height_m - 0.16 || part.bottom_m > height_m + 0.03) return false;
  const bool is_side_panel =
      part.top_m > height_m - 0.07 &&
      compute_node_fraction(part, [&](int node) { return graph.points[node].z() > height_m + 0.05; }) < 0.1 &&
      part.bottom_m < height_m / 2 && part.footprint.compute_gap_m(table.footprint) < 0.1 &&
      compute_footprint_overlap(graph, part, table, 0.3) > 0.6 && compute_horizontal_fraction(graph, part) < 0.15;
  if (is_side_panel || is_tabletop_continuation(graph, part, table, height_m)) return true;
  if (part.top_m < height_m + 0.05) return compute_footprint_overlap(graph, part, table, 0.07) > 0.75;
  const bool is_headboard = part.footprint.compute_width_m() < 0.2 && part.footprint.compute_diameter_m() > 0.8 &&
                            part.bottom_m < height_m - 0.1 && compute_footprint_overlap(graph, part, table, 0.2) > 0.8;
  return is_headboard || (compute_footprint_overlap(graph, table, part, 0.03) > 0.7 &&
                          compute_footprint_overlap(graph, part, table, 0.2) > 0.8);
}

// Returns whether `part` is a pedestal or leg of `table` whose upper end was occluded, and not a bin or stool below it.
bool is_tabletop_support(const SurfaceGraph& graph, const ObjectPart& part, const ObjectPart& table, double height_m) {
  if (part.top_m > height_m + 0.05 || compute_footprint_overlap(graph, part, table, 0.07) < 0.75) return false;
  if (!is_freestanding(part, 1)) return true;
  Points upper_points = gather_by_index(graph.points, part.nodes);
  std::erase_if(upper_points,
                [&](const Eigen::Vector3d& point) { return point.z() < std::midpoint(part.bottom_m, part.top_m); });
  const Eigen::Vector2d center = table.footprint.get_bounds().center();
  return Footprint(upper_points).compute_width_m() < 0.15 || part.footprint.contains({center.x(), center.y(), 0}, 0);
}

bool is_resting_on_tabletop(const SurfaceGraph& graph, const ObjectPart& part, const ObjectPart& table,
                            double height_m) {
  return part.bottom_m > height_m - 0.02 && part.bottom_m < height_m + 0.25 &&
         compute_footprint_overlap(graph, part, table, 0) > 0.6;
}

// Returns whether `part` is a post end, a runner or noise on `table`, the shelves of a hutch, or a pillow on a
// mattress.
bool is_tabletop_detail(const SurfaceGraph& graph, const ObjectPart& part, const ObjectPart& table, double height_m) {
  if (!part.is_on_tabletop || !is_resting_on_tabletop(graph, part, table, height_m)) return false;
  const bool is_bed =
      height_m < 0.68 && table.footprint.compute_width_m() > 0.7 && table.footprint.compute_diameter_m() > 1.8;
  const bool is_hutch = part.footprint.compute_diameter_m() > 0.75 * table.footprint.compute_diameter_m() &&
                        compute_horizontal_fraction(graph, part) > 0.15;
  return is_bed || is_hutch || part.nodes.size() < 16 || part.top_m < height_m + 0.05 ||
         part.footprint.compute_diameter_m() < 0.065;
}

// Calls `action(part, table)` for each pair of a part and a tabletop that satisfies `predicate`.
void visit_tabletop_pairs(const SurfaceGraph& graph, std::vector<ObjectPart>& parts, const auto& predicate,
                          const auto& action) {
  for (ObjectPart& table : parts) {
    if (!table.tabletop_height_m) continue;
    for (ObjectPart& part : parts) {
      if (&part != &table && !part.nodes.empty() && !table.nodes.empty() &&
          part.footprint.get_bounds().exteriorDistance(table.footprint.get_bounds()) < 0.2 &&
          predicate(graph, part, table, table.tabletop_height_m.value()))
        action(part, table);
    }
  }
  std::erase_if(parts, [](const ObjectPart& part) { return part.nodes.empty(); });
}

// Returns the cost of merging `part` into the larger `target_part`, or `std::nullopt` if they cannot be merged.
std::optional<double> compute_join_cost(const SurfaceGraph& graph, const ObjectPart& part,
                                        const ObjectPart& target_part, double scale) {
  const double max_gap_m = (part.is_on_tabletop ? 0.3 : 1) * kMaxPartGapM * scale;
  if (part.footprint.get_bounds().exteriorDistance(target_part.footprint.get_bounds()) > max_gap_m) return std::nullopt;
  if (target_part.tabletop_height_m || part.is_on_tabletop != target_part.is_on_tabletop) return std::nullopt;
  const double vertical_gap_m = std::max(part.bottom_m - target_part.top_m, target_part.bottom_m - part.top_m);
  const double gap_m = part.footprint.compute_gap_m(target_part.footprint);
  if (vertical_gap_m > 0.45 * scale || gap_m > max_gap_m) return std::nullopt;
  const double overlap = std::max(compute_footprint_overlap(graph, part, target_part, graph.spacing_m),
                                  compute_footprint_overlap(graph, target_part, part, 0));
  if (overlap > 0.6) return -overlap;
  if (has_solid_base(graph, part, scale) &&
      (target_part.footprint.compute_width_m() > 0.3 || has_solid_base(graph, target_part, scale)))
    return std::nullopt;
  if (gap_m > graph.spacing_m && is_freestanding(part, scale) && is_freestanding(target_part, scale))
    return std::nullopt;
  const double diameter_m = part.footprint.compute_union(target_part.footprint).compute_diameter_m();
  const double max_diameter_m = std::max(kMaxChairDiameterM, 1.08 * target_part.footprint.compute_diameter_m());
  if (diameter_m > max_diameter_m) return std::nullopt;
  return (diameter_m / max_diameter_m) + (gap_m / max_gap_m) - overlap;
}

// Removes low bases from `parts`: the bases of swivel chairs interlock, and would connect the seats above them.
// `label_nodes_near_floor` labels their nodes later.
void remove_bases(const SurfaceGraph& graph, double scale, std::vector<ObjectPart>& parts) {
  const auto upper_parts = std::ranges::stable_partition(
      parts, [&](const ObjectPart& part) { return part.top_m < kMaxBaseHeightM * scale; });
  for (ObjectPart& base : std::ranges::subrange(parts.begin(), upper_parts.begin())) {
    double overlap = 0;
    for (const ObjectPart& part : upper_parts) overlap += compute_footprint_overlap(graph, base, part, graph.spacing_m);
    if (overlap > 0.5) base.nodes.clear();
  }
  std::erase_if(parts, [](const ObjectPart& part) { return part.nodes.empty(); });
}

// Merges each of `parts`, smallest first, into the larger part with the lowest cost. Returns whether any was merged.
bool join_parts(const SurfaceGraph& graph, double scale, std::vector<ObjectPart>& parts) {
  std::ranges::stable_sort(parts, {}, [](const ObjectPart& part) { return part.nodes.size(); });
  for (auto part = parts.begin(); part != parts.end(); ++part) {
    if (part->tabletop_height_m) continue;
    ObjectPart* best_target = nullptr;
    double best_cost = std::numeric_limits<double>::max();
    for (auto target_part = part + 1; target_part != parts.end(); ++target_part) {
      const double cost = compute_join_cost(graph, *part, *target_part, scale).value_or(best_cost);
      if (cost >= best_cost) continue;
      best_cost = cost;
      best_target = &*target_part;
    }
    if (best_target != nullptr) best_target->merge_part(*part);
  }
  return std::erase_if(parts, [](const ObjectPart& part) { return part.nodes.empty(); }) > 0;
}

// Returns whether `part` is a fixture of a detected wall, or a wall that was too short or too noisy to be detected.
bool is_wall_remnant(const SurfaceGraph& graph, const ObjectPart& part, const std::vector<double>& wall_distances_m) {
  if (compute_node_fraction(part, [&](int node) { return wall_distances_m[node] < kMaxFixtureDepthM; }) > 0.9)
    return true;
  if (part.is_on_tabletop || part.tabletop_height_m) return false;
  const double horizontal_fraction = compute_horizontal_fraction(graph, part);
  const bool is_near_wall = compute_node_fraction(part, [&](int node) { return wall_distances_m[node] < 0.5; }) > 0.85;
  if (part.top_m > kMaxFurnitureHeightM) return horizontal_fraction < (is_near_wall ? 0.3 : 0.2);
  if (is_near_wall && part.bottom_m > 0.6)
    return horizontal_fraction < 0.15 || graph.compute_area_m2(part.nodes.size()) < 0.25;
  if (is_near_wall && part.top_m > 1.5 && horizontal_fraction < 0.06) return true;
  const bool is_large = part.footprint.compute_diameter_m() > 0.7 || part.top_m - part.bottom_m > 1.2;
  return is_large && horizontal_fraction < 0.08 && part.footprint.compute_width_m() < kMaxFixtureDepthM;
}

bool is_plausible_object(const SurfaceGraph& graph, const ObjectPart& part, double scale) {
  const double height_m = part.top_m - part.bottom_m;
  const double size_m = std::max(part.footprint.compute_diameter_m(), height_m);
  if (size_m > kMaxObjectSizeM) return false;
  if (part.is_on_tabletop) return true;
  if (part.tabletop_height_m) return part.bottom_m < kMaxFurnitureHeightM - 0.5;
  const double min_size_m = kMinObjectSizeM * scale;
  const double width_m = part.footprint.compute_width_m();
  return part.bottom_m < kMaxObjectBottomM && part.top_m > 0.8 * min_size_m && width_m > 0.4 * min_size_m &&
         std::max(size_m, part.bottom_m < min_size_m ? part.top_m : 0) > min_size_m &&
         graph.compute_area_m2(part.nodes.size()) > 0.7 * min_size_m * min_size_m;
}

// Feet and casters are near the floor, where nodes belong to no part, and are often not connected to anything.
void label_nodes_near_floor(const SurfaceGraph& graph, const std::vector<ObjectPart>& objects, double scale,
                            std::vector<int>& labels) {
  for (int node = 0; node < graph.get_node_count(); ++node) {
    const Eigen::Vector3d& point = graph.points[node];
    if (labels[node] >= 0 || point.z() > kMaxBaseHeightM * scale) continue;
    double best_cost = std::numeric_limits<double>::max();
    for (int object_index = 0; object_index < std::ssize(objects); ++object_index) {
      const ObjectPart& object = objects[object_index];
      if (object.is_on_tabletop || !object.footprint.contains(point, 0.08 * scale)) continue;
      const double cost = (object.footprint.get_bounds().center() - point.head<2>()).norm() + (object.bottom_m / 2);
      if (cost >= best_cost) continue;
      best_cost = cost;
      labels[node] = object_index;
    }
  }
}

std::vector<ObjectPart> assemble_objects(const SurfaceGraph& graph, const RoomLayout& layout) {
  std::vector<ObjectPart> parts = find_object_parts(graph, layout);
  if (layout.floor) remove_bases(graph, layout.scale, parts);
  const auto merge_into_table = [](ObjectPart& part, ObjectPart& table) { table.merge_part(part); };
  visit_tabletop_pairs(graph, parts, is_resting_on_tabletop,
                       [](ObjectPart& part, ObjectPart& /*table*/) { part.is_on_tabletop = true; });
  visit_tabletop_pairs(graph, parts, is_attached_to_tabletop, merge_into_table);
  while (join_parts(graph, layout.scale, parts)) {
  }
  visit_tabletop_pairs(graph, parts, is_attached_to_tabletop, merge_into_table);
  visit_tabletop_pairs(graph, parts, is_tabletop_support, merge_into_table);
  visit_tabletop_pairs(graph, parts, is_tabletop_detail, merge_into_table);
  return parts;
}

// Labels long backrests and headboards next to a wall. They were excluded as wall fixtures, but do not extend beyond
// their object.
void label_backrests(const SurfaceGraph& graph, const std::vector<ObjectPart>& objects, std::vector<int>& labels) {
  const auto is_candidate = [&](int node) { return labels[node] < 0 && graph.points[node].z() > kMaxBaseHeightM; };
  for (std::vector<int>& nodes : find_components(graph, filter_indices(labels.size(), is_candidate))) {
    const ObjectPart part(graph, std::move(nodes));
    const double length_m = part.footprint.compute_diameter_m();
    if (length_m < 0.7) continue;
    const auto matching_object = std::ranges::find_if(objects, [&](const ObjectPart& object) {
      return part.top_m < object.top_m + 0.7 && part.bottom_m < object.top_m &&
             length_m > 0.5 * object.footprint.compute_diameter_m() &&
             compute_footprint_overlap(graph, part, object, 0.14) > 0.97;
    });
    if (matching_object == objects.end()) continue;
    for (const int node : part.nodes) labels[node] = static_cast<int>(matching_object - objects.begin());
  }
}

std::vector<int> label_nodes(const SurfaceGraph& graph, const std::vector<ObjectPart>& objects,
                             const RoomLayout& layout) {
  std::vector<int> labels(graph.points.size(), -1);
  for (int object_index = 0; object_index < std::ssize(objects); ++object_index) {
    for (const int node : objects[object_index].nodes) labels[node] = object_index;
  }
  label_backrests(graph, objects, labels);
  dilate_labels(graph, 3, labels);
  if (layout.floor) label_nodes_near_floor(graph, objects, layout.scale, labels);
  return labels;
}

// Assigns each unlabeled node the label of the nearest labeled node, by graph distance where a path exists.
void complete_labels(const SurfaceGraph& graph, std::vector<int>& labels) {
  dilate_labels(graph, graph.get_node_count(), labels);
  const std::vector<int> labeled_nodes = filter_indices(labels.size(), [&](int node) { return labels[node] >= 0; });
  if (labeled_nodes.empty()) {
    std::ranges::fill(labels, 0);
    return;
  }
  const KdTree tree(gather_by_index(graph.points, labeled_nodes));
  for (std::size_t node = 0; node < labels.size(); ++node) {
    if (labels[node] < 0) labels[node] = labels[labeled_nodes[tree.find_nearest_index(graph.points[node])]];
  }
}

}  // namespace

SurfaceGraph build_object_graph(const Room& room, const std::vector<int>& point_indices, const Faces& faces) {
  std::vector<int> local_indices(faces.empty() ? 0 : room.cloud.points.size(), -1);
  for (int i = 0; !faces.empty() && i < std::ssize(point_indices); ++i) local_indices[point_indices[i]] = i;
  Faces local_faces;
  for (const Eigen::Vector3i& face : faces) {
    const Eigen::Vector3i corners(local_indices[face[0]], local_indices[face[1]], local_indices[face[2]]);
    if (corners.minCoeff() >= 0) local_faces.push_back(corners);
  }
  return build_surface_graph({.points = gather_by_index(room.cloud.points, point_indices)}, room.layout,
                             kNodeSpacingM * room.layout.scale, local_faces);
}

std::vector<int> label_objects(const SurfaceGraph& graph, const RoomLayout& layout) {
  std::vector<ObjectPart> objects = assemble_objects(graph, layout);
  const std::vector<double> wall_distances_m = compute_wall_distances_m(graph, layout);
  std::erase_if(objects, [&](const ObjectPart& object) {
    return !is_plausible_object(graph, object, layout.scale) || is_wall_remnant(graph, object, wall_distances_m);
  });
  return label_nodes(graph, objects, layout);
}

std::vector<int> label_all_nodes(const SurfaceGraph& graph, const RoomLayout& layout) {
  RoomLayout layout_without_walls = layout;
  layout_without_walls.walls.clear();
  std::vector<ObjectPart> objects = assemble_objects(graph, layout_without_walls);
  std::size_t max_node_count = 0;
  for (const ObjectPart& object : objects) max_node_count = std::max(max_node_count, object.nodes.size());
  std::erase_if(objects, [&](const ObjectPart& object) {
    return !object.is_on_tabletop && 10 * object.nodes.size() < max_node_count &&
           graph.compute_area_m2(object.nodes.size()) < std::pow(kMinObjectSizeM * layout.scale, 2);
  });
  std::vector<int> labels = label_nodes(graph, objects, layout);
  complete_labels(graph, labels);
  return labels;
}

std::vector<std::vector<int>> group_points(const SurfaceGraph& graph, const std::vector<int>& labels,
                                           const std::vector<int>& point_indices) {
  std::vector<std::vector<int>> groups = group_by_label(gather_by_index(labels, graph.node_of_point));
  for (std::vector<int>& group : groups) group = gather_by_index(point_indices, group);
  return groups;
}

}  // namespace whittle
