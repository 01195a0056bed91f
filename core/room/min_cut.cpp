#include "core/room/min_cut.h"

#include <unordered_map>

namespace whittle {
namespace {

// A graph over a node subset, with unit-capacity arcs in both directions. All sources are merged into vertex 0, and all
// sinks into the last vertex.
class FlowNetwork {
 public:
  FlowNetwork(const SurfaceGraph& graph, const std::vector<int>& nodes, int source_count, int sink_count)
      : source_count_(source_count), arcs_of_vertex_(nodes.size() - source_count - sink_count + 2) {
    std::unordered_map<int, int> vertex_of_node;
    for (int i = 0; i < std::ssize(nodes); ++i) vertex_of_node[nodes[i]] = get_vertex(i);
    for (int i = 0; i < std::ssize(nodes); ++i) {
      for (const int neighbor : graph.neighbors[nodes[i]]) {
        const auto other = vertex_of_node.find(neighbor);
        if (other == vertex_of_node.end() || other->second <= get_vertex(i)) continue;
        add_arc(get_vertex(i), other->second);
        add_arc(other->second, get_vertex(i));
      }
    }
  }

  // Adds one unit of flow along a shortest path (Edmonds and Karp). Returns false if the flow is maximal.
  bool augment_flow() {
    incoming_arcs_.assign(arcs_of_vertex_.size(), -1);
    incoming_arcs_.front() = 0;
    std::vector<int> queue{0};
    for (std::size_t i = 0; i < queue.size() && incoming_arcs_.back() < 0; ++i) {
      for (const int arc : arcs_of_vertex_[queue[i]]) {
        if (capacities_[arc] == 0 || incoming_arcs_[heads_[arc]] >= 0) continue;
        incoming_arcs_[heads_[arc]] = arc;
        queue.push_back(heads_[arc]);
      }
    }
    if (incoming_arcs_.back() < 0) return false;
    for (int vertex = get_sink(); vertex != 0; vertex = heads_[incoming_arcs_[vertex] ^ 1]) {
      --capacities_[incoming_arcs_[vertex]];
      ++capacities_[incoming_arcs_[vertex] ^ 1];
    }
    return true;
  }

  // Valid only after `augment_flow` has returned false.
  [[nodiscard]] bool is_on_source_side(int index) const { return incoming_arcs_[get_vertex(index)] >= 0; }

 private:
  [[nodiscard]] int get_sink() const { return static_cast<int>(arcs_of_vertex_.size()) - 1; }
  [[nodiscard]] int get_vertex(int index) const { return std::clamp(index - source_count_ + 1, 0, get_sink()); }

  void add_arc(int tail, int head) {
    arcs_of_vertex_[tail].push_back(static_cast<int>(heads_.size()));
    heads_.push_back(head);
    capacities_.push_back(1);
  }

  int source_count_;
  std::vector<std::vector<int>> arcs_of_vertex_;
  std::vector<int> heads_;  // For each arc. Arcs `2 * i` and `2 * i + 1` are opposite.
  std::vector<int> capacities_;
  std::vector<int> incoming_arcs_;  // For each vertex, the arc by which the last search reached it, or -1.
};

}  // namespace

std::optional<GraphCut> find_min_cut(const SurfaceGraph& graph, const std::vector<int>& nodes, int source_count,
                                     int sink_count, int max_edge_count) {
  FlowNetwork network(graph, nodes, source_count, sink_count);
  GraphCut cut;
  while (network.augment_flow()) {
    if (++cut.edge_count > max_edge_count) return std::nullopt;
  }
  for (int i = 0; i < std::ssize(nodes); ++i)
    (network.is_on_source_side(i) ? cut.source_side : cut.sink_side).push_back(nodes[i]);
  return cut;
}

}  // namespace whittle
