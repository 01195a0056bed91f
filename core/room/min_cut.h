#pragma once

#include "core/room/surface_graph.h"

namespace whittle {

struct GraphCut {
  std::vector<int> source_side;
  std::vector<int> sink_side;
  int edge_count = 0;
};

/// Returns the partition of `nodes` that cuts the fewest edges, with the first `source_count` on one side and the last
/// `sink_count` on the other. Returns `std::nullopt` if it cuts more than `max_edge_count`.
[[nodiscard]] std::optional<GraphCut> find_min_cut(const SurfaceGraph& graph, const std::vector<int>& nodes,
                                                   int source_count, int sink_count, int max_edge_count);

}  // namespace whittle
