#include "ui/tools/exact_tool.h"

namespace whittle::ui {
namespace {

constexpr double kMinDrawingPlaneCosine = 0.3;
constexpr double kMinPrimitiveSidePx = 2;

// In voxels.
constexpr double kSupportProbeDistance = 1.5;
constexpr double kFlushInset =
    0.06;  // Offsets the dilation of added solids, which would leave a ridge on a flush face.
constexpr double kSubtractionOvershoot = 2;  // Keeps a subtraction that is flush with the surface from leaving slivers.

class PrimitiveTool final : public ExactTool {
 public:
  PrimitiveTool(PrimitiveKind kind, bool is_subtracted) : kind_(kind), is_subtracted_(is_subtracted) {}

 private:
  bool begin_gesture(const PointerEvent& event) override {
    const RenderScene& scene = *event.scene;
    const ObjectFrame& frame = scene.object_frame;
    const Eigen::Vector3d eye_direction = compute_eye_direction(event.projection.view, frame.center);
    Eigen::Vector3d normal = frame.find_nearest_axis(eye_direction);
    plane_point_ = frame.center;
    if (const std::optional<int> index = event.projection.pick_vertex(*scene.snapshot.mesh, event.position)) {
      plane_point_ = scene.snapshot.mesh->vertices[*index];
      const Eigen::Vector3d face_normal =
          frame.find_nearest_axis(scene.observation().grid.axes * scene.surface.vertices[*index].normal.cast<double>());
      if (face_normal.dot(eye_direction) > kMinDrawingPlaneCosine) normal = face_normal;
    }
    const Eigen::Vector3d right = frame.axes.col(std::abs(normal.dot(frame.axes.col(0))) < 0.5 ? 0 : 1);
    axes_ << right, normal.cross(right), normal;
    for (int axis = 0; axis < 3; ++axis) snappers_[axis] = AxisSnapper(scene, axes_.col(axis));
    return true;
  }

  void update_gesture(const PointerEvent& press_event, const QPointF& position,
                      Qt::KeyboardModifiers modifiers) override {
    const Projection& projection = press_event.projection;
    const bool should_snap = !modifiers.testFlag(Qt::ControlModifier);
    const Eigen::Vector3d start = compute_corner(projection, press_event.position, should_snap);
    Eigen::Vector3d diagonal = compute_corner(projection, position, should_snap) - start;
    // Two corners that snap to the same target would leave no thickness.
    if (diagonal.head<2>().cwiseAbs().minCoeff() == 0) diagonal = compute_corner(projection, position, false) - start;
    if (modifiers.testFlag(Qt::ShiftModifier))
      diagonal.head<2>() = diagonal.head<2>().cwiseSign() * diagonal.head<2>().cwiseAbs().maxCoeff();
    Eigen::AlignedBox3d box = Eigen::AlignedBox3d(start).extend(start + diagonal);
    mutable_preview() = {};
    if (!(box.sizes().head<2>().minCoeff() * projection.compute_pixels_per_m(plane_point_) >= kMinPrimitiveSidePx))
      return;
    mutable_preview().lengths_m = {box.sizes().x(), box.sizes().y()};
    set_default_depth(press_event.scene->snapshot.state, box);
    if (is_subtracted_) extend_past_surface(press_event.scene->snapshot.state.grid.voxel_m, box);
    mutable_preview().edit = Primitive{.kind = kind_,
                                       .is_subtracted = is_subtracted_,
                                       .center = axes_ * box.center(),
                                       .size_m = box.sizes(),
                                       .right = axes_.col(0),
                                       .up = axes_.col(2)};
  }

  // Returns the point of the drawing plane at the widget `position`, in the coordinates of `axes_`.
  [[nodiscard]] Eigen::Vector3d compute_corner(const Projection& projection, const QPointF& position,
                                               bool should_snap) const {
    const ViewRay ray = cast_view_ray(projection.view, projection.map_to_view_plane(position));
    Eigen::Vector3d corner = axes_.transpose() * ray.intersectionPoint(Plane(axes_.col(2), plane_point_));
    for (int axis = 0; should_snap && axis < 2; ++axis)
      corner[axis] = snappers_[axis].snap_coordinate(corner[axis], projection.compute_pixels_per_m(plane_point_));
    return corner;
  }

  // An added primitive stands on the face that it was drawn on. Any other spans the depth of the shape.
  void set_default_depth(const ShapeState& state, Eigen::AlignedBox3d& box) const {
    const auto is_solid_at_height = [&](double height_voxels) {
      const Eigen::Vector3d point = axes_ * box.center() + height_voxels * state.grid.voxel_m * axes_.col(2);
      return sample_sdf(*state.shape, (state.grid.voxel_from_world() * point).cast<float>()) < 0;
    };
    const double shorter_side_m = box.sizes().head<2>().minCoeff();
    const Eigen::AlignedBox1d& extent_m = snappers_[2].extent_m();
    if (extent_m.isEmpty()) {
      box.min().z() -= shorter_side_m / 2;
      box.max().z() += shorter_side_m / 2;
    } else if (!is_subtracted_ && (is_solid_at_height(-0.5) || is_solid_at_height(-kSupportProbeDistance)) &&
               !is_solid_at_height(kSupportProbeDistance)) {
      box.min().z() -= state.grid.voxel_m;
      box.max().z() += shorter_side_m;
    } else {
      const double inset_m = std::min(kFlushInset * state.grid.voxel_m, extent_m.sizes()[0] / 4);
      box.min().z() = extent_m.min()[0] + inset_m;
      box.max().z() = extent_m.max()[0] - inset_m;
    }
  }

  void extend_past_surface(double voxel_m, Eigen::AlignedBox3d& box) const {
    for (int axis = kind_ == PrimitiveKind::kBox ? 0 : 2; axis < 3; ++axis) {
      const Eigen::AlignedBox1d& extent_m = snappers_[axis].extent_m();
      if (box.min()[axis] < extent_m.min()[0] + (voxel_m / 2)) box.min()[axis] -= kSubtractionOvershoot * voxel_m;
      if (box.max()[axis] > extent_m.max()[0] - (voxel_m / 2)) box.max()[axis] += kSubtractionOvershoot * voxel_m;
    }
  }

  PrimitiveKind kind_;
  bool is_subtracted_;
  Eigen::Matrix3d axes_ = Eigen::Matrix3d::Identity();  // The last column is the drawing plane's normal.
  Eigen::Vector3d plane_point_ = Eigen::Vector3d::Zero();
  std::array<AxisSnapper, 3> snappers_;
};

}  // namespace

std::unique_ptr<ExactTool> make_primitive_tool(PrimitiveKind kind, bool is_subtracted) {
  return std::make_unique<PrimitiveTool>(kind, is_subtracted);
}

}  // namespace whittle::ui
