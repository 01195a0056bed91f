#include "core/room/surface_graph.h"

#include <Eigen/Eigenvalues>
#include <unordered_map>

#include "core/base/parallel.h"

namespace whittle {
namespace {

constexpr double kAdjacencyRadius = 1.8;  // In multiples of the spacing.
constexpr double kMaxNodesPerPoint = 0.65;
constexpr int kMaxNodeCount = 1'000'000;

void sample_nodes(const PointCloud& cloud, SurfaceGraph& graph) {
  constexpr int kMaxAttemptCount = 8;
  const double node_limit =
      std::min<double>(kMaxNodesPerPoint * static_cast<double>(cloud.points.size()), kMaxNodeCount);
  int node_count = 0;
  for (int attempt = 1;; ++attempt) {
    graph.node_of_point = compute_cell_indices(cloud.points, graph.spacing_m);
    node_count = std::ranges::max(graph.node_of_point) + 1;
    if (node_count <= node_limit || attempt == kMaxAttemptCount) break;
    graph.spacing_m *= std::max(1.2, std::sqrt(node_count / static_cast<double>(kMaxNodeCount)));
  }
  graph.points.assign(node_count, Eigen::Vector3d::Zero());
  graph.normals = graph.points;
  std::vector<int> point_counts(node_count);
  for (std::size_t i = 0; i < cloud.points.size(); ++i) {
    const int node = graph.node_of_point[i];
    graph.points[node] += (cloud.points[i] - graph.points[node]) / ++point_counts[node];
    if (!cloud.normals.empty()) graph.normals[node] += cloud.normals[i];
  }
}

void connect_nearby_nodes(SurfaceGraph& graph) {
  constexpr std::int64_t kStride = 1 << 20;
  const double radius_m = kAdjacencyRadius * graph.spacing_m;
  const auto compute_key = [&](std::size_t node) {
    const Eigen::Array3<std::int64_t> cell =
        (graph.points[node] / radius_m).array().floor().min(1e6).max(-1e6).cast<std::int64_t>();
    return (((cell.z() * kStride) + cell.y()) * kStride) + cell.x();
  };
  std::unordered_map<std::int64_t, std::vector<int>> cells;
  for (int node = 0; node < graph.get_node_count(); ++node) cells[compute_key(node)].push_back(node);
  graph.neighbors.resize(graph.points.size());
  for_each_index(graph.points.size(), [&](std::size_t node) {
    const std::int64_t first_key = compute_key(node) - (kStride * kStride) - kStride - 1;
    for (int i = 0; i < 27; ++i) {
      const auto cell = cells.find(first_key + ((((i / 9) * kStride) + (i / 3 % 3)) * kStride) + (i % 3));
      if (cell == cells.end()) continue;
      std::ranges::copy_if(cell->second, std::back_inserter(graph.neighbors[node]), [&](int other_node) {
        return std::cmp_not_equal(other_node, node) &&
               (graph.points[other_node] - graph.points[node]).norm() < radius_m;
      });
    }
  });
}

void connect_face_corners(const Faces& faces, SurfaceGraph& graph) {
  for (const Eigen::Vector3i& face : faces) {
    for (int corner = 0; corner < 3; ++corner) {
      const int a = graph.node_of_point[face[corner]];
      const int b = graph.node_of_point[face[(corner + 1) % 3]];
      // A longer edge has been resampled.
      const bool is_short = (graph.points[a] - graph.points[b]).norm() < 2 * kAdjacencyRadius * graph.spacing_m;
      if (a == b || !is_short || std::ranges::contains(graph.neighbors[a], b)) continue;
      graph.neighbors[a].push_back(b);
      graph.neighbors[b].push_back(a);
    }
  }
}

// Returns the PCA normal of the nodes within two edges of `node`, in which nearer nodes are counted several times.
Eigen::Vector3d fit_node_normal(const SurfaceGraph& graph, std::size_t node) {
  if (graph.neighbors[node].size() < 2) return graph.normals[node].normalized();
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  Eigen::Matrix3d moments = Eigen::Matrix3d::Zero();
  double sample_count = 0;
  for (const int neighbor : graph.neighbors[node]) {
    for (const int other_node : graph.neighbors[neighbor]) {
      const Eigen::Vector3d offset = graph.points[other_node] - graph.points[node];
      sum += offset;
      moments.noalias() += offset * offset.transpose();
      ++sample_count;
    }
  }
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
  const Eigen::Vector3d normal =
      solver.computeDirect(moments - (sum * sum.transpose() / sample_count)).eigenvectors().col(0);
  return normal.dot(graph.normals[node]) < 0 ? -normal : normal;
}

}  // namespace

Eigen::Isometry3d compute_room_from_world(const RoomLayout& layout) {
  Eigen::Isometry3d world_from_room = layout.world_from_room;
  if (layout.floor) world_from_room.translation() = layout.floor->projection(world_from_room.translation());
  return world_from_room.inverse();
}

SurfaceGraph build_surface_graph(PointCloud cloud, const RoomLayout& layout, double min_spacing_m, const Faces& faces) {
  SurfaceGraph graph;
  graph.spacing_m = min_spacing_m;
  if (cloud.points.empty()) return graph;
  const Eigen::Isometry3d room_from_world = compute_room_from_world(layout);
  for (Eigen::Vector3d& point : cloud.points) point = room_from_world * point;
  for (Eigen::Vector3d& normal : cloud.normals) normal = room_from_world.linear() * normal;
  sample_nodes(cloud, graph);
  connect_nearby_nodes(graph);
  connect_face_corners(faces, graph);
  for_each_index(graph.points.size(), [&](std::size_t node) { graph.normals[node] = fit_node_normal(graph, node); });
  return graph;
}

std::vector<std::vector<int>> find_components(const SurfaceGraph& graph, const std::vector<int>& nodes) {
  std::vector<bool> is_pending(graph.points.size());
  for (const int node : nodes) is_pending[node] = true;
  std::vector<std::vector<int>> components;
  for (const int seed : nodes) {
    if (!is_pending[seed]) continue;
    is_pending[seed] = false;
    std::vector<int>& component = components.emplace_back(1, seed);
    for (std::size_t i = 0; i < component.size(); ++i) {
      for (const int neighbor : graph.neighbors[component[i]]) {
        if (is_pending[neighbor]) component.push_back(neighbor);
        is_pending[neighbor] = false;
      }
    }
  }
  return components;
}

void dilate_labels(const SurfaceGraph& graph, int step_count, std::vector<int>& labels) {
  std::vector<int> frontier = filter_indices(labels.size(), [&](int node) { return labels[node] >= 0; });
  for (int step = 0; step < step_count && !frontier.empty(); ++step) {
    for (const int node : std::exchange(frontier, {})) {
      for (const int neighbor : graph.neighbors[node]) {
        if (labels[neighbor] >= 0) continue;
        labels[neighbor] = labels[node];
        frontier.push_back(neighbor);
      }
    }
  }
}

std::vector<std::vector<int>> group_by_label(const std::vector<int>& labels) {
  std::vector<std::vector<int>> groups(labels.empty() ? 0 : std::max(std::ranges::max(labels) + 1, 0));
  for (int i = 0; i < std::ssize(labels); ++i) {
    if (labels[i] >= 0) groups[labels[i]].push_back(i);
  }
  std::erase_if(groups, std::ranges::empty);
  std::ranges::stable_sort(groups, std::greater{}, std::ranges::size);
  return groups;
}

double compute_quantile(std::vector<double> values, double fraction) {
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(fraction * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, nth);
  return *nth;
}

}  // namespace whittle
