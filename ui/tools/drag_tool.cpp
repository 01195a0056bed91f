#include "ui/tools/drag_tool.h"

namespace whittle::ui {
namespace {

// A unit normal whose screen projection is shorter than this gives no usable drag direction.
constexpr double kMinProjectedNormalLength = 0.3;

Highlight compute_drag_highlight(const DragProblem& drag_problem) {
  const Points displacements = interpolate_cage_displacements(
      drag_problem.cage, compute_falloff_displacements(drag_problem.cage, Eigen::Vector3d::UnitX()),
      drag_problem.mesh.vertices.size());
  Highlight highlight(displacements.size());
  std::ranges::transform(displacements, highlight.begin(),
                         [](const Eigen::Vector3d& displacement) { return static_cast<float>(displacement.x()); });
  return highlight;
}

// Averages the normals within about two voxels of `vertex_index`, so that the direction is stable between vertices.
Eigen::Vector3d compute_smoothed_normal(const VertexData& surface, int vertex_index) {
  Eigen::Vector3f sum = Eigen::Vector3f::Zero();
  const VertexData::Vertex& center_vertex = surface.vertices[vertex_index];
  for (const VertexData::Vertex& neighbor : surface.vertices) {
    const bool is_near = (neighbor.position - center_vertex.position).squaredNorm() < 6.0F / kGridSize / kGridSize;
    if (is_near && neighbor.normal.dot(center_vertex.normal) > 0) sum += neighbor.normal;
  }
  return sum.normalized().cast<double>();
}

}  // namespace

void DragTool::handle_hover(const RenderScene& scene, const Projection& projection, const QPointF& position,
                            const DragOptions& options) {
  const Mesh& mesh = *scene.snapshot.mesh;
  const std::optional<int> vertex_index = projection.pick_vertex(mesh, position);
  if (!vertex_index) return;
  const Eigen::Vector3d& vertex_position = mesh.vertices[*vertex_index];
  drag_ = {.from = vertex_position,
           .to = vertex_position,
           .reach_m = options.radius_voxels * scene.snapshot.state.grid.voxel_m};
  normal_ = scene.observation().grid.axes * compute_smoothed_normal(scene.surface, *vertex_index);
  highlight_ = std::make_shared<Highlight>(compute_drag_highlight(prepare_drag(scene.snapshot, *drag_)));
}

void DragTool::handle_press(const QPointF& position) {
  if (drag_) press_position_ = position;
}

void DragTool::handle_move(const Projection& projection, const QPointF& position, bool is_along_normal) {
  if (!press_position_ || !drag_) return;
  // Ignores the cursor jitter of a click.
  if (drag_->to == drag_->from && (position - *press_position_).manhattanLength() < 3) return;
  Eigen::Vector3d projected = projection.view.project({drag_->from}).front();
  projected.head<2>() += projection.map_to_view_plane(position) - projection.map_to_view_plane(*press_position_);
  Eigen::Vector3d displacement = projection.view.unproject(projected) - drag_->from;
  if (is_along_normal) {
    const Eigen::Matrix3d camera_axes = projection.view.world_from_camera.linear();
    Eigen::Vector3d projected_normal = normal_ - camera_axes.col(2) * camera_axes.col(2).dot(normal_);
    if (projected_normal.norm() < kMinProjectedNormalLength) projected_normal = -camera_axes.col(1);
    displacement = normal_ * displacement.dot(projected_normal) / projected_normal.squaredNorm();
  }
  drag_->to = drag_->from + displacement;
}

std::optional<Drag> DragTool::get_active_drag() const {
  return drag_ && drag_->to != drag_->from ? drag_ : std::nullopt;
}

std::optional<Drag> DragTool::handle_release() {
  std::optional<Drag> finished_drag = get_active_drag();
  cancel();
  return finished_drag;
}

}  // namespace whittle::ui
