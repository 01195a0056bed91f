#include "ui/tools/component_tool.h"

#include "core/geometry/disjoint_sets.h"

namespace whittle::ui {

void ComponentTool::handle_hover(const Mesh& mesh, const Projection& projection, const QPointF& position) {
  const std::optional<int> picked_vertex = projection.pick_vertex(mesh, position);
  if (!picked_vertex) return;
  removal_ = DropPiece{mesh.vertices[*picked_vertex]};
  DisjointSets components(mesh.vertices.size());
  for (const Eigen::Vector3i& face : mesh.faces) {
    components.merge_sets(face[0], face[1]);
    components.merge_sets(face[0], face[2]);
  }
  Highlight weights(mesh.vertices.size());
  for (int vertex = 0; vertex < std::ssize(weights); ++vertex)
    weights[vertex] = components.find_root(vertex) == components.find_root(*picked_vertex) ? 1 : 0;
  if (2 * std::ranges::count(weights, 1) < std::ssize(weights))
    highlight_ = std::make_shared<Highlight>(std::move(weights));
}

}  // namespace whittle::ui
