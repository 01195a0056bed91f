#pragma once

#include <utility>

#include "core/room/layout.h"

namespace whittle {

/// A voxel sample of scanned surfaces, in which nearby nodes are adjacent.
struct SurfaceGraph {
  double spacing_m = 0;
  Points points;
  /// Fitted to each node's neighborhood; zero for an isolated node. Oriented like the cloud's normals, if it has any.
  Points normals;
  std::vector<std::vector<int>> neighbors;
  std::vector<int> node_of_point;  ///< For each point of the cloud.

  [[nodiscard]] int get_node_count() const { return static_cast<int>(points.size()); }
  /// Returns the approximate surface area that `node_count` nodes cover.
  [[nodiscard]] double compute_area_m2(std::size_t node_count) const {
    return static_cast<double>(node_count) * spacing_m * spacing_m;
  }
};

/// Returns the transform to the room's frame, with z measured from the floor.
[[nodiscard]] Eigen::Isometry3d compute_room_from_world(const RoomLayout& layout);

/// Samples `cloud` in the room's frame, at `min_spacing_m` or as much coarser as a sparse or huge cloud needs. The
/// edges of `faces`, which index the points of `cloud`, also make nodes adjacent.
[[nodiscard]] SurfaceGraph build_surface_graph(PointCloud cloud, const RoomLayout& layout, double min_spacing_m,
                                               const Faces& faces = {});

/// Returns the connected components of the subgraph that `nodes` induce.
[[nodiscard]] std::vector<std::vector<int>> find_components(const SurfaceGraph& graph, const std::vector<int>& nodes);

/// Extends the non-negative `labels` of nodes by `step_count` edges, to nodes with a negative label.
void dilate_labels(const SurfaceGraph& graph, int step_count, std::vector<int>& labels);

/// Returns, for each non-negative value in `labels`, the indices that have it, largest group first.
[[nodiscard]] std::vector<std::vector<int>> group_by_label(const std::vector<int>& labels);

/// Returns the indices in [0, `count`) that satisfy `predicate`.
[[nodiscard]] std::vector<int> filter_indices(std::size_t count, const auto& predicate) {
  std::vector<int> indices;
  for (int index = 0; std::cmp_less(index, count); ++index) {
    if (predicate(index)) indices.push_back(index);
  }
  return indices;
}

/// Returns the value below which `fraction` of `values` lie. `values` must not be empty.
[[nodiscard]] double compute_quantile(std::vector<double> values, double fraction);

}  // namespace whittle
