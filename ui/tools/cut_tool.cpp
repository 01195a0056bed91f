#include "ui/tools/exact_tool.h"

namespace whittle::ui {
namespace {

constexpr double kMinCutLinePx = 8;

class CutTool final : public ExactTool {
  bool begin_gesture(const PointerEvent& event) override { return !event.scene->snapshot.mesh->empty(); }

  void update_gesture(const PointerEvent& press_event, const QPointF& position,
                      Qt::KeyboardModifiers modifiers) override {
    mutable_preview() = {};
    if ((position - press_event.position).manhattanLength() < kMinCutLinePx) return;
    const RenderScene& scene = *press_event.scene;
    const Projection& projection = press_event.projection;
    const double depth = (projection.view.world_from_camera.inverse() * scene.object_frame.center).z();
    const Eigen::Vector2d start = projection.map_to_view_plane(press_event.position);
    const Eigen::Vector2d end = snap_line_end(start, projection.map_to_view_plane(position));
    const ViewRay start_ray = cast_view_ray(projection.view, start);
    const Points line{start_ray.pointAt(depth), cast_view_ray(projection.view, end).pointAt(depth)};
    Plane plane((line[1] - line[0]).cross(start_ray.direction()).normalized(), line[0]);

    const Points& vertices = scene.snapshot.mesh->vertices;
    const auto is_removed = [&](const Eigen::Vector3d& vertex) { return plane.signedDistance(vertex) > 0; };
    if ((compute_fraction_if(vertices, is_removed) > 0.5) != modifiers.testFlag(Qt::ControlModifier))
      plane.coeffs() *= -1;
    auto highlight = std::make_shared<Highlight>(vertices.size());
    std::ranges::transform(vertices, highlight->begin(),
                           [&](const Eigen::Vector3d& vertex) { return is_removed(vertex) ? 1.0F : 0.0F; });
    mutable_preview() = {.edit = PlaneCut{.point = line[1], .normal = plane.normal()},
                         .highlight = std::move(highlight),
                         .guide_line = line,
                         .lengths_m = {}};
  }
};

}  // namespace

std::unique_ptr<ExactTool> make_cut_tool() { return std::make_unique<CutTool>(); }

}  // namespace whittle::ui
