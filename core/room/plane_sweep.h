#pragma once

#include "core/room/surface_graph.h"

namespace whittle {

/// The cuts through a node subset by all planes with one normal.
struct PlaneSweep {
  std::vector<int> nodes;           ///< Sorted along the normal.
  std::vector<double> positions_m;  ///< For each of `nodes`, along the normal.
  std::vector<double> edge_counts;  ///< At index `i`, the edges between the first `i` of `nodes` and the others.
};

/// Sweeps vertical planes in evenly spaced directions through `nodes`.
[[nodiscard]] std::vector<PlaneSweep> sweep_vertical_planes(const SurfaceGraph& graph, const std::vector<int>& nodes);

[[nodiscard]] PlaneSweep sweep_plane(const SurfaceGraph& graph, std::vector<int> nodes, const Eigen::Vector3d& normal);

/// Recursively cuts connected `nodes` that are larger than a chair, near vertical planes where a minimum cut has far
/// fewer edges than a typical cross section on either side. Returns the resulting connected components.
[[nodiscard]] std::vector<std::vector<int>> split_at_weak_sections(const SurfaceGraph& graph, std::vector<int> nodes);

}  // namespace whittle
