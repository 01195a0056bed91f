#include "ui/tools/exact_tool.h"

namespace whittle::ui {
namespace {

constexpr std::size_t kMaxSurfacePathPointCount = 1000;

Highlight compute_lock_highlight(const Snapshot& snapshot) {
  const Eigen::Affine3d voxel_from_world = snapshot.state.grid.voxel_from_world();
  Highlight highlight(snapshot.mesh->vertices.size());
  if (!snapshot.state.lock_mask) return highlight;
  std::ranges::transform(snapshot.mesh->vertices, highlight.begin(), [&](const Eigen::Vector3d& vertex) {
    return sample_fraction(*snapshot.state.lock_mask, (voxel_from_world * vertex).cast<float>());
  });
  return highlight;
}

class SurfaceBrushTool final : public ExactTool {
 public:
  SurfaceBrushTool(BrushMode mode, int width_px) : mode_(mode), radius_px_(width_px / 2.0) {}

  void handle_hover(const PointerEvent& event, bool /*is_over_view*/) override {
    if (mode_ != BrushMode::kFreeze) return;
    if (std::exchange(highlighted_scene_, event.scene) != event.scene)
      lock_highlight_ = std::make_shared<Highlight>(compute_lock_highlight(event.scene->snapshot));
    mutable_preview().highlight = lock_highlight_;
  }

 private:
  bool begin_gesture(const PointerEvent& event) override {
    brush_ = {.mode = mode_, .points = {}};
    append_point(event, event.position);
    return true;
  }

  void update_gesture(const PointerEvent& press_event, const QPointF& position,
                      Qt::KeyboardModifiers /*modifiers*/) override {
    if (QLineF(last_position_, position).length() >= radius_px_ / 4) append_point(press_event, position);
  }

  void append_point(const PointerEvent& press_event, const QPointF& position) {
    last_position_ = position;
    const Mesh& mesh = *press_event.scene->snapshot.mesh;
    const std::optional<int> index = press_event.projection.pick_vertex(mesh, position);
    if (!index || brush_.points.size() == kMaxSurfacePathPointCount) return;
    brush_.points.push_back(mesh.vertices[*index]);
    brush_.radius_m = radius_px_ / press_event.projection.compute_pixels_per_m(brush_.points.front());
    mutable_preview().edit = brush_;
  }

  BrushMode mode_;
  double radius_px_;
  SurfaceBrush brush_;
  QPointF last_position_;
  std::shared_ptr<const RenderScene> highlighted_scene_;
  std::shared_ptr<const Highlight> lock_highlight_;
};

}  // namespace

std::unique_ptr<ExactTool> make_surface_brush_tool(BrushMode mode, int width_px) {
  return std::make_unique<SurfaceBrushTool>(mode, width_px);
}

}  // namespace whittle::ui
