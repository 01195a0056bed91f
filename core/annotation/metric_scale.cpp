#include "core/annotation/metric_scale.h"

#include <format>
#include <map>

#include "core/base/errors.h"
#include "core/observation/photo_observation.h"

namespace whittle {
namespace {

// Scales about the camera center, so that projections into the photo are unchanged. Data in voxels is unaffected.
class ScaleVisitor {
 public:
  ScaleVisitor(const Eigen::Vector3d& camera_center, double factor)
      : factor_(factor),
        transform_(Eigen::Translation3d(camera_center) * Eigen::Scaling(factor) *
                   Eigen::Translation3d(-camera_center)) {}

  void operator()(Eigen::Vector3d& point) const { point = transform_ * point; }
  void operator()(Mesh& mesh) const { mesh = transform_mesh(std::move(mesh), transform_); }
  void operator()(GridTransform& grid) const {
    (*this)(grid.center);
    grid.voxel_m *= factor_;
  }

  void operator()(View& view, std::vector<Stroke>& strokes) const {
    view.world_from_camera.translation() = transform_ * view.world_from_camera.translation();
    for (Stroke& stroke : strokes) {
      if (stroke.scoop_depth_m) *stroke.scoop_depth_m *= factor_;
      if (view.intrinsics) continue;
      stroke.width *= factor_;
      for (Eigen::Vector2d& point : stroke.points) point *= factor_;
    }
  }
  void operator()(Scribble& scribble) const { (*this)(scribble.view, scribble.strokes); }
  void operator()(Drag& drag) const {
    (*this)(drag.from);
    (*this)(drag.to);
    if (drag.reach_m) *drag.reach_m *= factor_;
  }
  void operator()(DropPiece& removal) const { (*this)(removal.at); }
  void operator()(Predict /*unused*/) const {}
  void operator()(Adopt& adopt) const { adopt.mesh = make_scaled_copy(*adopt.mesh); }
  void operator()(Move& move) const { move.shift *= factor_; }
  void operator()(Symmetrize& symmetrize) const {
    if (symmetrize.point) (*this)(*symmetrize.point);
    if (symmetrize.height_range_m) *symmetrize.height_range_m *= factor_;
  }
  void operator()(Section& section) const {
    (*this)(section.view, section.strokes);
    if (section.depth_range_m) *section.depth_range_m *= factor_;
  }
  void operator()(Primitive& primitive) const {
    (*this)(primitive.center);
    primitive.size_m *= factor_;
  }
  void operator()(PlaneCut& cut) const { (*this)(cut.point); }
  void operator()(PushPull& push_pull) const {
    (*this)(push_pull.at);
    push_pull.distance_m *= factor_;
  }
  void operator()(SurfaceBrush& brush) const {
    for (Eigen::Vector3d& point : brush.points) (*this)(point);
    brush.radius_m *= factor_;
  }
  void operator()(ToolEdit& tool) const { std::visit(*this, tool); }
  void operator()(EditRecord& edit) const {
    std::visit(*this, edit.change);
    if (edit.mirror)
      edit.mirror = Plane(edit.mirror->normal(), transform_ * edit.mirror->projection(Eigen::Vector3d::Zero()));
  }

  void operator()(ShapeState& state) const {
    state.observation = std::make_shared<Observation>(scale_photo_observation(*state.observation, factor_));
    (*this)(state.grid);
    std::map<std::shared_ptr<const Scribble>, std::shared_ptr<const Scribble>> scaled_scribbles;
    const auto replace_with_scaled_copy = [&](std::shared_ptr<const Scribble>& scribble) {
      scribble = scaled_scribbles.try_emplace(scribble, make_scaled_copy(*scribble)).first->second;
    };
    std::ranges::for_each(state.scribbles, replace_with_scaled_copy);
    for (std::shared_ptr<const AddStrokeConstraint>& constraint : state.constraints.add_constraints) {
      auto scaled_constraint = std::make_shared<AddStrokeConstraint>(*constraint);
      replace_with_scaled_copy(scaled_constraint->scribble);
      scaled_constraint->frustum = make_stroke_frustum(scaled_constraint->scribble->view, state.grid);
      constraint = std::move(scaled_constraint);
    }
  }

  template <typename Value>
  [[nodiscard]] std::shared_ptr<const Value> make_scaled_copy(Value value) const {
    (*this)(value);
    return std::make_shared<const Value>(std::move(value));
  }

 private:
  double factor_;
  Eigen::Affine3d transform_;
};

}  // namespace

double compute_side_length(const Snapshot& snapshot, Side side) {
  if (snapshot.mesh->empty()) return 0;
  const Eigen::Isometry3d object_from_world =
      compute_world_from_object(*snapshot.mesh, *snapshot.state.observation).inverse();
  const Eigen::Vector3d size = compute_bounds(transform_mesh(*snapshot.mesh, object_from_world).vertices).sizes();
  return size[std::array{1, 0, 2}[static_cast<int>(side)]];
}

Snapshot scale_to_dimension(Snapshot snapshot, const Measure& measure) {
  const Observation& observation = *snapshot.state.observation;
  if (!observation.sketch || observation.units == Units::kPix3d)
    throw InputError("only an object from a single photo can be scaled to a size; other inputs define their own scale");
  if (!(measure.length_m >= 1e-3 && measure.length_m <= 1e3)) {
    throw InputError(std::format("{} must be from 1 mm to 1 km, got {} m",
                                 kSideNames.at(static_cast<std::size_t>(measure.side)), measure.length_m));
  }
  if (snapshot.mesh->empty()) throw InputError("cannot scale an empty shape to a size");
  const ScaleVisitor scaler(observation.sketch->world_from_camera.translation(),
                            measure.length_m / compute_side_length(snapshot, measure.side));
  const bool is_dragged = snapshot.mesh != snapshot.base_mesh;
  snapshot.mesh = scaler.make_scaled_copy(*snapshot.mesh);
  snapshot.base_mesh = is_dragged ? scaler.make_scaled_copy(*snapshot.base_mesh) : snapshot.mesh;
  if (snapshot.finished_mesh) snapshot.finished_mesh = scaler.make_scaled_copy(*snapshot.finished_mesh);
  for (std::shared_ptr<const EditRecord>& edit : snapshot.edits) edit = scaler.make_scaled_copy(*edit);
  scaler(snapshot.state);
  return snapshot;
}

}  // namespace whittle
