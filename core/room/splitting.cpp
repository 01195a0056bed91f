#include "core/room/splitting.h"

#include "core/room/objects.h"
#include "core/room/plane_sweep.h"

namespace whittle {
namespace {

constexpr double kMinCutFraction = 0.08;  // The minimum fraction of the nodes on each side of a cut.

// Labels the two sides of the plane that minimizes the ratio cut: the cut edge count over the product of their sizes.
std::vector<int> label_weakest_cut(const SurfaceGraph& graph) {
  const int node_count = graph.get_node_count();
  std::vector<int> nodes(node_count);
  std::ranges::iota(nodes, 0);
  std::vector<PlaneSweep> sweeps = sweep_vertical_planes(graph, nodes);
  sweeps.push_back(sweep_plane(graph, nodes, Eigen::Vector3d::UnitZ()));
  // Horizontal cuts are penalized: objects are adjacent more often than stacked, and legs have few edges.
  for (double& edge_count : sweeps.back().edge_counts) edge_count *= 4;
  std::tuple<double, std::size_t, int> best_cut{std::numeric_limits<double>::max(), 0, 0};
  for (std::size_t i = 0; i < sweeps.size(); ++i) {
    for (int prefix_size = 1; prefix_size < node_count; ++prefix_size) {
      if (std::min(prefix_size, node_count - prefix_size) >= kMinCutFraction * node_count) {
        best_cut = std::min(
            best_cut,
            {(sweeps[i].edge_counts[prefix_size] + 1) / prefix_size / (node_count - prefix_size), i, prefix_size});
      }
    }
  }
  const auto [cost, sweep_index, prefix_size] = best_cut;
  std::vector<int> labels(node_count, 0);
  for (int i = 0; i < prefix_size; ++i) labels[sweeps[sweep_index].nodes[i]] = 1;
  return labels;
}

}  // namespace

std::vector<std::vector<int>> split_points(const Room& room, const std::vector<int>& point_indices) {
  if (point_indices.empty()) return {};
  if (point_indices.size() == 1) return {point_indices};
  const SurfaceGraph graph = build_object_graph(room, point_indices);
  if (graph.get_node_count() == 1) {
    const auto midpoint = point_indices.end() - (std::ssize(point_indices) / 2);
    return {{point_indices.begin(), midpoint}, {midpoint, point_indices.end()}};
  }
  std::vector<std::vector<int>> groups = group_points(graph, label_all_nodes(graph, room.layout), point_indices);
  return groups.size() > 1 ? groups : group_points(graph, label_weakest_cut(graph), point_indices);
}

}  // namespace whittle
