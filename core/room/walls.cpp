#include "core/room/walls.h"

#include <map>

#include "core/base/random.h"
#include "core/room/surface_graph.h"

namespace whittle {
namespace {

using Line = Eigen::Hyperplane<double, 2>;

constexpr double kWallSpacingM = 0.04;
constexpr double kMaxWarpM = 0.05;
constexpr double kMinNormalCosine = 0.9;
constexpr double kMaxWallGapM = 1.3;  // A doorway, or the part that a piece of furniture occludes.
constexpr double kColumnWidthM = 0.1;
constexpr double kMinWallHeightM = 0.5;
constexpr double kMinWallLengthM = 0.4;
constexpr double kFurnitureHeightM = 1.15;  // Backrests and counters are lower.
constexpr double kTallFurnitureHeightM = 2.15;
constexpr int kMaxLineCount = 60;
constexpr std::size_t kMaxWallCount = 200;  // `LayoutLabel` stores the wall index in one byte.

// Nodes that lie in one vertical plane, without a long gap.
struct WallCandidate {
  Line line;
  std::vector<int> nodes;
  double begin_m = 0;
  double end_m = 0;
};

double project_onto_line(const Line& line, const Eigen::Vector3d& point) {
  return (line.normal().x() * point.y()) - (line.normal().y() * point.x());
}

// A Hough transform in plan view, in which each node votes for the directions near its normal.
class HoughAccumulator {
 public:
  explicit HoughAccumulator(const SurfaceGraph& graph) : graph_(graph), counts_(kOffsetCount, kAngleCount) {
    for (int angle_index = 0; angle_index < kAngleCount; ++angle_index)
      directions_.emplace_back(std::cos(kPi * angle_index / kAngleCount), std::sin(kPi * angle_index / kAngleCount));
  }

  void add_votes(int node, int weight) {
    for (int angle_index = 0; angle_index < kAngleCount; ++angle_index) {
      if (std::abs(directions_[angle_index].dot(graph_.normals[node].head<2>())) < kMinNormalCosine) continue;
      const double offset =
          (directions_[angle_index].dot(graph_.points[node].head<2>()) / kMaxWarpM) + (kOffsetCount / 2.0);
      if (offset < 1 || offset >= kOffsetCount - 1) continue;
      counts_(static_cast<int>(offset), angle_index) += weight;
      counts_(static_cast<int>(offset) + 1, angle_index) += weight;
    }
  }

  [[nodiscard]] Line find_peak() const {
    const auto index = static_cast<int>(std::ranges::max_element(counts_.pixels) - counts_.pixels.begin());
    return {directions_[index / kOffsetCount], ((kOffsetCount / 2.0) - (index % kOffsetCount)) * kMaxWarpM};
  }

 private:
  static constexpr int kAngleCount = 180;
  static constexpr int kOffsetCount = 2400;

  const SurfaceGraph& graph_;
  std::vector<Eigen::Vector2d> directions_;
  Image<int> counts_;
};

bool is_line_inlier(const SurfaceGraph& graph, int node, const Line& line, double tolerance_m) {
  return line.absDistance(graph.points[node].head<2>()) <= tolerance_m &&
         std::abs(line.normal().dot(graph.normals[node].head<2>())) >= kMinNormalCosine;
}

Line fit_line(const SurfaceGraph& graph, const std::vector<int>& nodes) {
  Eigen::Vector2d mean = Eigen::Vector2d::Zero();
  for (const int node : nodes) mean += graph.points[node].head<2>() / static_cast<double>(nodes.size());
  Eigen::Matrix2d scatter = Eigen::Matrix2d::Zero();
  for (const int node : nodes) {
    const Eigen::Vector2d offset = graph.points[node].head<2>() - mean;
    scatter += offset * offset.transpose();
  }
  const double angle = std::atan2(2 * scatter(0, 1), scatter(0, 0) - scatter(1, 1)) / 2;
  return {Eigen::Vector2d(-std::sin(angle), std::cos(angle)), mean};
}

// Orients the line of `candidate` toward the side with nearly all nearby points, or else along its nodes' normals.
void orient_candidate(const SurfaceGraph& graph, bool has_normals, WallCandidate& candidate) {
  const auto update_extent = [&] {
    std::vector<double> positions;
    positions.reserve(candidate.nodes.size());
    for (const int node : candidate.nodes) positions.push_back(project_onto_line(candidate.line, graph.points[node]));
    candidate.begin_m = compute_quantile(positions, 0.005);
    candidate.end_m = compute_quantile(positions, 0.995);
  };
  update_extent();
  double side_vote_sum = 0;
  double vote_count = 0;
  for (const Eigen::Vector3d& point : graph.points) {
    const double position_m = project_onto_line(candidate.line, point);
    const double signed_distance_m = candidate.line.signedDistance(point.head<2>());
    if (position_m < candidate.begin_m || position_m > candidate.end_m || std::abs(signed_distance_m) < 0.15 ||
        std::abs(signed_distance_m) > 2)
      continue;
    side_vote_sum += std::copysign(1, signed_distance_m);
    ++vote_count;
  }
  if (has_normals && std::abs(side_vote_sum) < 0.8 * vote_count) {
    side_vote_sum = 0;
    for (const int node : candidate.nodes) side_vote_sum += candidate.line.normal().dot(graph.normals[node].head<2>());
  }
  if (side_vote_sum < 0) candidate.line.coeffs() *= -1;
  update_extent();
}

// Returns whether `candidate` only crosses unrelated surfaces: the median angle of their normals to its own exceeds 10
// degrees.
bool is_oblique(const SurfaceGraph& graph, const WallCandidate& candidate) {
  std::vector<double> angles;
  for (const Eigen::Vector3d& normal : gather_by_index(graph.normals, candidate.nodes)) {
    angles.push_back(
        std::atan(project_onto_line(candidate.line, normal) / candidate.line.normal().dot(normal.head<2>())));
  }
  return std::abs(compute_quantile(angles, 0.5)) > 10 * kDegree;
}

std::vector<WallCandidate> split_at_gaps(const SurfaceGraph& graph, const Line& line, const std::vector<int>& inliers) {
  // Small patches are other surfaces that cross the plane.
  std::vector<int> nodes;
  for (const std::vector<int>& patch : find_components(graph, inliers)) {
    if (graph.compute_area_m2(patch.size()) > 0.03) nodes.append_range(patch);
  }
  const auto get_position = [&](int node) { return project_onto_line(line, graph.points[node]); };
  std::ranges::sort(nodes, {}, get_position);
  std::vector<WallCandidate> candidates;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (i == 0 || get_position(nodes[i]) - get_position(nodes[i - 1]) > kMaxWallGapM)
      candidates.push_back({.line = line, .nodes = {}});
    candidates.back().nodes.push_back(nodes[i]);
  }
  std::erase_if(candidates,
                [&](const auto& candidate) { return graph.compute_area_m2(candidate.nodes.size()) < 0.15; });
  for (WallCandidate& candidate : candidates) candidate.line = fit_line(graph, candidate.nodes);
  std::erase_if(candidates, [&](const auto& candidate) { return is_oblique(graph, candidate); });
  return candidates;
}

std::vector<WallCandidate> find_wall_candidates(const SurfaceGraph& graph) {
  std::vector<int> remaining_nodes = filter_indices(graph.points.size(), [&](int node) {
    return graph.normals[node].head<2>().norm() > kMinNormalCosine && graph.points[node].z() > 0.05;
  });
  HoughAccumulator votes(graph);
  for (const int node : remaining_nodes) votes.add_votes(node, 1);
  std::vector<WallCandidate> candidates;
  for (int attempt = 0; attempt < kMaxLineCount; ++attempt) {
    const Line peak = votes.find_peak();
    Line line = peak;
    std::vector<int> inliers;
    for (int pass = 0; pass < 3; ++pass) {
      inliers.clear();
      std::ranges::copy_if(remaining_nodes, std::back_inserter(inliers),
                           [&](int node) { return is_line_inlier(graph, node, line, kMaxWarpM); });
      if (graph.compute_area_m2(inliers.size()) < 0.15) return candidates;
      line = fit_line(graph, inliers);
    }
    candidates.append_range(split_at_gaps(graph, line, inliers));
    std::erase_if(remaining_nodes, [&](int node) {
      const bool is_used =
          is_line_inlier(graph, node, peak, kMaxWarpM) || is_line_inlier(graph, node, line, 1.5 * kMaxWarpM);
      if (is_used) votes.add_votes(node, -1);
      return is_used;
    });
  }
  return candidates;
}

// A vertical strip of a candidate, with counts of the nodes in front of it and behind it.
struct WallColumn {
  double bottom_m = std::numeric_limits<double>::max();
  double top_m = 0;
  int behind_count = 0;
  int floor_count = 0;
  int cap_vote_sum = 0;  // The node count at `top_m` behind the column, minus twice the count in front of it.
};

struct WallEvidence {
  double length_m = 0;           // Total width of the columns at least `kMinWallHeightM` tall.
  double clear_length_m = 0;     // The part of `length_m` with no points close behind it.
  double grounded_length_m = 0;  // The part of `clear_length_m` that extends down to a floor in front.
  double capped_length_m = 0;    // The part of `length_m` from whose top a surface extends only backward.
  double clear_top_m = 0;
  double top_m = 0;
  double inlier_fraction = 0;  // The fraction of all nodes that belong to the candidate.
  double behind_fraction = 0;  // The fraction of all nodes in the half-space behind the plane.
  double front_fraction = 0;   // The fraction of all nodes farther in front than the depth of furniture.
};

// Adds a point at `height_m`, which lies `signed_distance_m` in front of the candidate, to the counts of `column`.
void count_nearby_point(double signed_distance_m, double height_m, WallColumn& column) {
  if (signed_distance_m < -0.14 && height_m < column.top_m + 0.15) ++column.behind_count;
  if (std::abs(signed_distance_m) > 0.14 && std::abs(height_m - column.top_m) < 0.1)
    column.cap_vote_sum += signed_distance_m < 0 ? 1 : -2;
  if (signed_distance_m > 0.1 && std::abs(height_m) < 0.06) ++column.floor_count;
}

WallEvidence collect_wall_evidence(const SurfaceGraph& graph, const WallCandidate& candidate) {
  const double width_m = std::max(kColumnWidthM, 2 * graph.spacing_m);
  const auto get_column_index = [&](const Eigen::Vector3d& point) {
    return std::lround(project_onto_line(candidate.line, point) / width_m);
  };
  std::map<long, WallColumn> columns;
  for (const Eigen::Vector3d& point : gather_by_index(graph.points, candidate.nodes)) {
    WallColumn& column = columns[get_column_index(point)];
    column.bottom_m = std::min(column.bottom_m, point.z());
    column.top_m = std::max(column.top_m, point.z());
  }
  WallEvidence evidence{.inlier_fraction = static_cast<double>(candidate.nodes.size()) / graph.get_node_count()};
  for (const Eigen::Vector3d& point : graph.points) {
    const double signed_distance_m = candidate.line.signedDistance(point.head<2>());
    if (signed_distance_m < -0.2) evidence.behind_fraction += 1.0 / graph.get_node_count();
    if (signed_distance_m > 0.9) evidence.front_fraction += 1.0 / graph.get_node_count();
    const auto column = std::abs(signed_distance_m) < 0.7 ? columns.find(get_column_index(point)) : columns.end();
    if (column != columns.end()) count_nearby_point(signed_distance_m, point.z(), column->second);
  }
  std::vector<double> tops_m{0};
  std::vector<double> clear_tops_m{0};
  for (const auto& [index, column] : columns) {
    if (column.top_m < kMinWallHeightM) continue;
    evidence.length_m += width_m;
    tops_m.push_back(column.top_m);
    if (column.cap_vote_sum > 5) evidence.capped_length_m += width_m;
    if (column.behind_count > 2) continue;
    evidence.clear_length_m += width_m;
    clear_tops_m.push_back(column.top_m);
    if (column.bottom_m < 0.3 && column.floor_count > 2) evidence.grounded_length_m += width_m;
  }
  evidence.top_m = compute_quantile(tops_m, 0.8);
  evidence.clear_top_m = compute_quantile(clear_tops_m, 0.8);
  return evidence;
}

// Distinguishes walls from furniture, which has a top and sides behind each face, and a floor or a wall behind those.
bool is_wall(const WallEvidence& evidence, double scan_top_m) {
  if (evidence.length_m < kMinWallLengthM) return false;
  const double min_top_m = std::min(scan_top_m - 0.35, kTallFurnitureHeightM);
  if (evidence.length_m > 1 && evidence.top_m > kTallFurnitureHeightM &&
      evidence.capped_length_m < evidence.length_m / 2)
    return true;
  const bool is_clear = evidence.clear_length_m > std::min(0.6 * evidence.length_m, 1.0);
  if (!is_clear || evidence.front_fraction < 0.1) return false;
  const bool is_above_furniture = evidence.clear_top_m > kFurnitureHeightM;
  if (evidence.behind_fraction < std::min(0.03, 1.5 * evidence.inlier_fraction))
    return is_above_furniture || evidence.grounded_length_m > kMinWallLengthM;
  return is_above_furniture && evidence.clear_top_m > min_top_m && evidence.clear_length_m > 0.8;
}

Wall make_wall(const SurfaceGraph& graph, const WallCandidate& candidate, const Eigen::Isometry3d& world_from_room) {
  const Line& line = candidate.line;
  const Eigen::Vector3d normal(line.normal().x(), line.normal().y(), 0);
  const Eigen::Vector3d tangent = Eigen::Vector3d::UnitZ().cross(normal);
  const Eigen::Vector3d origin = world_from_room * ((candidate.begin_m * tangent) - (line.offset() * normal));
  std::vector<double> residuals_m;
  residuals_m.reserve(candidate.nodes.size());
  for (const int node : candidate.nodes) residuals_m.push_back(line.absDistance(graph.points[node].head<2>()));
  return {.plane = Plane(world_from_room.linear() * normal, origin),
          .baseline = {origin, world_from_room.linear() * tangent},
          .length_m = candidate.end_m - candidate.begin_m,
          .tolerance_m = std::clamp(3.5 * compute_quantile(residuals_m, 0.68), 0.015, 0.06)};
}

// Returns whether `wall` is within 0.3 m in front of `other_wall`, as a backrest, a headboard or a radiator is.
bool is_directly_in_front(const Wall& wall, const Wall& other_wall) {
  return std::ranges::all_of(std::array{0.1, 0.9}, [&](double fraction) {
    const Eigen::Vector3d point = wall.baseline.pointAt(fraction * wall.length_m);
    const double signed_distance_m = other_wall.plane.signedDistance(point);
    return signed_distance_m > 0 && signed_distance_m < 0.3 && projects_onto_wall(other_wall, point, 0);
  });
}

}  // namespace

std::vector<Wall> detect_walls(const PointCloud& cloud, const PointCloud& labeled_points, const RoomLayout& layout) {
  const bool is_labeled = !labeled_points.points.empty();
  const SurfaceGraph graph = build_surface_graph(is_labeled ? labeled_points : cloud, layout, kWallSpacingM);
  const double scan_top_m = compute_robust_bounds(graph.points, 0.01).max().z();
  std::vector<Wall> walls;
  for (WallCandidate& candidate : find_wall_candidates(graph)) {
    orient_candidate(graph, !cloud.normals.empty(), candidate);
    const Wall wall = make_wall(graph, candidate, compute_room_from_world(layout).inverse());
    const bool is_accepted =
        is_labeled ||
        (is_wall(collect_wall_evidence(graph, candidate), scan_top_m) &&
         std::ranges::none_of(walls, [&](const Wall& other_wall) { return is_directly_in_front(wall, other_wall); }));
    if (is_accepted && walls.size() < kMaxWallCount) walls.push_back(wall);
  }
  return walls;
}

bool projects_onto_wall(const Wall& wall, const Eigen::Vector3d& point, double margin_m) {
  const double position_m = wall.baseline.direction().dot(point - wall.baseline.origin());
  return position_m > -margin_m && position_m < wall.length_m + margin_m;
}

}  // namespace whittle
