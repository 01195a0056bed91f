#include "core/room/plane_sweep.h"

#include "core/base/random.h"
#include "core/room/footprint.h"
#include "core/room/min_cut.h"

namespace whittle {
namespace {

constexpr int kSweepDirectionCount = 18;
constexpr double kMinSideLengthM = 0.28;
constexpr double kMinSideAreaM2 = 0.1;
constexpr double kMinSweepLengthM = 0.8;

// Limits on the edge count of a planar cut, and of the minimum cut near it, relative to a typical cross section.
constexpr double kMaxPlanarSectionRatio = 0.8;
constexpr double kMaxSectionRatio = 0.5;
constexpr double kMaxSmoothFraction = 0.75;
constexpr double kMaxContactLengthM = 1.2;
constexpr double kEdgesPerBoundaryNode = 4;
constexpr double kMaxCutDeviationM = 0.14;  // The distance of a minimum cut from its plane.

struct WeakSection {
  double cost = std::numeric_limits<double>::max();
  double balance = 0;
  double typical_edge_count = 0;
  double position_m = 0;
};

// Returns 1 if `size` is half of `total_size`, and less otherwise. This weight prevents a backrest from being cut off
// before two chairs are separated.
double compute_balance(double size, double total_size) {
  return 4 * size * (total_size - size) / (total_size * total_size);
}

WeakSection find_weakest_section(const SurfaceGraph& graph, const PlaneSweep& sweep) {
  const std::vector<double>& positions_m = sweep.positions_m;
  const double length_m = positions_m.back() - positions_m.front();
  if (length_m < kMinSweepLengthM) return {};
  std::vector<std::ptrdiff_t> indices;
  std::vector<double> section_edge_counts;
  const double step_m = std::max(graph.spacing_m / 2, length_m / 400);
  for (int step = 0; step * step_m < length_m; ++step) {
    indices.push_back(std::ranges::lower_bound(positions_m, positions_m.front() + (step * step_m)) -
                      positions_m.begin());
    section_edge_counts.push_back(sweep.edge_counts[indices.back()]);
  }
  WeakSection weakest;
  const auto margin_step_count = static_cast<std::ptrdiff_t>(std::ceil(kMinSideLengthM / step_m));
  for (std::ptrdiff_t i = margin_step_count; i < std::ssize(section_edge_counts) - margin_step_count; ++i) {
    if (graph.compute_area_m2(std::min(indices[i], std::ssize(positions_m) - indices[i])) < kMinSideAreaM2) continue;
    const auto cut = section_edge_counts.begin() + i;
    const double typical_edge_count = std::min(compute_quantile({section_edge_counts.begin(), cut}, 0.6),
                                               compute_quantile({cut, section_edge_counts.end()}, 0.6));
    if (*cut >= kMaxPlanarSectionRatio * typical_edge_count) continue;
    const double balance = compute_balance(static_cast<double>(i) * step_m, length_m);
    const double cost = *cut / typical_edge_count / (balance * balance);
    if (cost < weakest.cost) {
      weakest = {.cost = cost,
                 .balance = balance,
                 .typical_edge_count = typical_edge_count,
                 .position_m = positions_m[indices[i]]};
    }
  }
  return weakest;
}

// Objects touch along a short crease, whereas a cut through one object is long or crosses smooth surfaces.
bool is_contact(const SurfaceGraph& graph, const GraphCut& cut) {
  std::vector<bool> is_on_sink_side(graph.points.size());
  for (const int node : cut.sink_side) is_on_sink_side[node] = true;
  int boundary_count = 0;
  int smooth_count = 0;
  for (const int node : cut.source_side) {
    const std::vector<int>& neighbors = graph.neighbors[node];
    if (std::ranges::none_of(neighbors, [&](int neighbor) { return is_on_sink_side[neighbor]; })) continue;
    ++boundary_count;
    const auto is_parallel = [&](int neighbor) {
      return std::abs(graph.normals[node].dot(graph.normals[neighbor])) > 0.95;
    };
    if (std::ranges::all_of(neighbors, is_parallel)) ++smooth_count;
  }
  return smooth_count <= kMaxSmoothFraction * boundary_count && boundary_count * graph.spacing_m < kMaxContactLengthM;
}

// Touching objects interlock, so the cut may deviate from the plane.
std::optional<GraphCut> find_weakest_cut(const SurfaceGraph& graph, const std::vector<int>& nodes) {
  if (graph.compute_area_m2(nodes.size()) < 2 * kMinSideAreaM2 ||
      Footprint(gather_by_index(graph.points, nodes)).compute_diameter_m() < kMaxChairDiameterM)
    return std::nullopt;
  std::optional<GraphCut> weakest;
  double min_cost = std::numeric_limits<double>::max();
  for (const PlaneSweep& sweep : sweep_vertical_planes(graph, nodes)) {
    const WeakSection section = find_weakest_section(graph, sweep);
    if (section.typical_edge_count == 0) continue;
    const auto count_nodes_beyond = [&](double sign) {
      return static_cast<int>(std::ranges::count_if(sweep.positions_m, [&](double position_m) {
        return sign * (position_m - section.position_m) > kMaxCutDeviationM;
      }));
    };
    if (count_nodes_beyond(-1) == 0 || count_nodes_beyond(1) == 0) continue;
    const double max_edge_count = std::min(std::min(kMaxSectionRatio, min_cost) * section.typical_edge_count,
                                           kEdgesPerBoundaryNode * kMaxContactLengthM / graph.spacing_m);
    std::optional<GraphCut> cut = find_min_cut(graph, sweep.nodes, count_nodes_beyond(-1), count_nodes_beyond(1),
                                               static_cast<int>(max_edge_count));
    if (!cut || !is_contact(graph, *cut)) continue;
    const double balance = section.balance * compute_balance(static_cast<double>(cut->source_side.size()),
                                                             static_cast<double>(nodes.size()));
    const double cost = cut->edge_count / section.typical_edge_count / (balance * balance);
    if (cost >= min_cost) continue;
    min_cost = cost;
    weakest = std::move(cut);
  }
  return weakest;
}

}  // namespace

PlaneSweep sweep_plane(const SurfaceGraph& graph, std::vector<int> nodes, const Eigen::Vector3d& normal) {
  const auto get_position = [&](int node) { return normal.dot(graph.points[node]); };
  std::ranges::stable_sort(nodes, {}, get_position);
  std::vector<bool> is_ahead(graph.points.size());
  std::vector<bool> is_behind(graph.points.size());
  for (const int node : nodes) is_ahead[node] = true;
  PlaneSweep sweep{.nodes = std::move(nodes), .positions_m = {}, .edge_counts = {0}};
  for (const int node : sweep.nodes) {
    is_ahead[node] = false;
    is_behind[node] = true;
    double edge_count = sweep.edge_counts.back();
    for (const int neighbor : graph.neighbors[node])
      edge_count += (is_ahead[neighbor] ? 1 : 0) - (is_behind[neighbor] ? 1 : 0);
    sweep.edge_counts.push_back(edge_count);
    sweep.positions_m.push_back(get_position(node));
  }
  return sweep;
}

std::vector<PlaneSweep> sweep_vertical_planes(const SurfaceGraph& graph, const std::vector<int>& nodes) {
  std::vector<PlaneSweep> sweeps;
  for (int i = 0; i < kSweepDirectionCount; ++i) {
    const double angle = kPi * i / kSweepDirectionCount;
    sweeps.push_back(sweep_plane(graph, nodes, {std::cos(angle), std::sin(angle), 0}));
  }
  return sweeps;
}

std::vector<std::vector<int>> split_at_weak_sections(const SurfaceGraph& graph, std::vector<int> nodes) {
  std::vector<std::vector<int>> components;
  std::vector<std::vector<int>> pending{std::move(nodes)};
  while (!pending.empty()) {
    std::vector<int> component = std::move(pending.back());
    pending.pop_back();
    if (const std::optional<GraphCut> cut = find_weakest_cut(graph, component)) {
      pending.append_range(find_components(graph, cut->source_side));
      pending.append_range(find_components(graph, cut->sink_side));
    } else {
      components.push_back(std::move(component));
    }
  }
  return components;
}

}  // namespace whittle
