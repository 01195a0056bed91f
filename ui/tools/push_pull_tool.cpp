#include "core/annotation/tools/push_pull.h"
#include "ui/tools/exact_tool.h"

namespace whittle::ui {
namespace {

constexpr double kMinPushPullDistancePx = 2;

class PushPullTool final : public ExactTool {
 public:
  void handle_hover(const PointerEvent& event, bool is_over_view) override {
    const Snapshot& snapshot = event.scene->snapshot;
    std::shared_ptr<const Highlight>& highlight = mutable_preview().highlight;
    const std::optional<int> index =
        is_over_view ? event.projection.pick_vertex(*snapshot.mesh, event.position) : std::nullopt;
    if (!index || world_mesh_ != snapshot.mesh) highlight.reset();
    if (!index || (highlight && (*highlight)[*index] > 0)) return;
    if (std::exchange(world_mesh_, snapshot.mesh) != snapshot.mesh)
      surface_ = SurfaceMesh(transform_mesh(*snapshot.mesh, snapshot.state.grid.voxel_from_world()));
    highlight.reset();
    const std::optional<FlatFace> face = find_flat_face(surface_, surface_.mesh.vertices[*index]);
    if (!face) return;
    auto weights = std::make_shared<Highlight>(surface_.mesh.vertices.size());
    for (const int face_vertex_index : face->vertex_indices) (*weights)[face_vertex_index] = 1;
    highlight = std::move(weights);
    normal_ = snapshot.state.grid.axes * face->plane.normal();
  }

 private:
  bool begin_gesture(const PointerEvent& event) override {
    mutable_preview() = {};
    handle_hover(event, true);
    const Mesh& mesh = *event.scene->snapshot.mesh;
    const std::optional<int> index = event.projection.pick_vertex(mesh, event.position);
    if (!index || !preview().highlight) return false;
    face_point_ = mesh.vertices[*index];
    snapper_ = AxisSnapper(*event.scene, normal_);
    return true;
  }

  void update_gesture(const PointerEvent& press_event, const QPointF& position,
                      Qt::KeyboardModifiers modifiers) override {
    const Projection& projection = press_event.projection;
    const double pixels_per_m = projection.compute_pixels_per_m(face_point_);
    // A face that is viewed head-on is pulled by moving the cursor up.
    const QPointF step_px = project_axis(projection, face_point_, normal_).value_or(QPointF(0, -pixels_per_m));
    double distance_m =
        QPointF::dotProduct(position - press_event.position, step_px) / QPointF::dotProduct(step_px, step_px);
    const double face_coordinate_m = normal_.dot(face_point_);
    const double snapped_distance_m =
        snapper_.snap_coordinate(face_coordinate_m + distance_m, pixels_per_m) - face_coordinate_m;
    // The face does not snap to its own position.
    if (!modifiers.testFlag(Qt::ControlModifier) &&
        std::abs(snapped_distance_m) > press_event.scene->snapshot.state.grid.voxel_m)
      distance_m = snapped_distance_m;
    Preview& preview = mutable_preview();
    preview.guide_line = {face_point_, face_point_ + distance_m * normal_};
    preview.lengths_m = {distance_m};
    preview.edit.reset();
    if (std::abs(distance_m) * pixels_per_m >= kMinPushPullDistancePx)
      preview.edit = PushPull{.at = face_point_, .distance_m = distance_m};
  }

  std::shared_ptr<const Mesh> world_mesh_;
  SurfaceMesh surface_{Mesh()};  // `world_mesh_` in voxels.
  Eigen::Vector3d normal_ = Eigen::Vector3d::UnitZ();
  Eigen::Vector3d face_point_ = Eigen::Vector3d::Zero();
  AxisSnapper snapper_;
};

}  // namespace

std::unique_ptr<ExactTool> make_push_pull_tool() { return std::make_unique<PushPullTool>(); }

}  // namespace whittle::ui
