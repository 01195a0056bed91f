#include "core/io/detail/edit_handlers.h"

#include <format>

#include "core/annotation/apply_edit.h"
#include "core/annotation/mirror.h"
#include "core/annotation/view_suggestion.h"
#include "core/base/errors.h"
#include "core/formats/glb_frame.h"
#include "core/formats/mesh_files.h"
#include "core/room/registration.h"

namespace whittle {
namespace {

// Applies `action`, which recomputes the observation, as a step of `kind`. A dimension that the user specified also
// applies to the new shape, which is rescaled in the same step.
void apply_preserving_size(const Action& action, StepKind kind, Workspace& workspace, const Progress& progress) {
  Annotation& annotation = workspace.get_open_annotation();
  Project& project = *workspace.project();
  const int object_id = workspace.get_current_object().id;
  const std::optional<Side> side = project.find_measured_side(object_id);
  if (!side || annotation.mesh().empty()) {
    annotation.apply(action, progress);
    return;
  }
  const auto transient_annotation =
      project.make_transient_annotation(object_id, workspace.make_edit_context(object_id));
  transient_annotation->apply(action, progress);
  const Measure measure{.side = *side, .length_m = compute_side_length(annotation.current(), *side)};
  const Snapshot new_snapshot = transient_annotation->mesh().empty()
                                    ? transient_annotation->current()
                                    : scale_to_dimension(transient_annotation->current(), measure);
  project.append_step(object_id, kind, new_snapshot);
  workspace.activate_object(object_id);
}

Reselect fit_mask_to_frame(const Mask& mask, const Observation& observation) {
  return {observation.frame && observation.photo_scale != 1
              ? fit_mask_to_size(mask, observation.frame->size(), "the mask")
              : mask};
}

}  // namespace

void handle_action(const Action& action, Workspace& workspace, const Progress& progress) {
  const std::shared_ptr<const Observation> previous_observation = workspace.get_open_annotation().state().observation;
  if (const auto* reselect = std::get_if<Reselect>(&action)) {
    apply_preserving_size(fit_mask_to_frame(reselect->mask, *previous_observation), StepKind::kMask, workspace,
                          progress);
  } else if (std::holds_alternative<CorrectCamera>(action)) {
    apply_preserving_size(action, StepKind::kCamera, workspace, progress);
  } else {
    workspace.get_open_annotation().apply(action, progress);
  }
  if (const auto* measure = std::get_if<Measure>(&action))
    workspace.project()->set_measured_side(workspace.get_current_object().id, measure->side);
  // Setting or undoing the size or the camera of a photo moves its object, so the mirror plane must be estimated again.
  if (previous_observation->sketch && previous_observation->grid != workspace.annotation()->state().observation->grid &&
      workspace.annotation()->mirror())
    handle_mirror({}, workspace);
}

void handle_mirror(const Mirror& request, Workspace& workspace) {
  Annotation& annotation = workspace.get_open_annotation();
  std::optional<Plane> plane;
  if (request.on) {
    plane = request.plane ? *request.plane : estimate_symmetry_plane(bake_drags(annotation.current()));
    const GridTransform& grid = annotation.state().grid;
    if (!(plane->absDistance(grid.center) < grid.side_m())) {
      throw InputError(std::format(
          "the mirror plane must be within {:.3g} m of the object, got {:.3g} m; specify a point on it in world meters",
          grid.side_m(), plane->absDistance(grid.center)));
    }
  }
  workspace.project()->set_mirror(workspace.get_current_object().id, plane);
  annotation.set_mirror(plane);
}

void handle_start_from(const StartFrom& request, Workspace& workspace, const Progress& progress) {
  const Snapshot& current = workspace.get_open_annotation().current();
  const MeshSource& source = request.source;
  const GlbFrame glb_frame = read_glb_frame(source.mesh);
  Mesh mesh =
      transform_mesh(request.fits ? read_mesh(source.mesh) : read_mesh_in_meters(source), glb_frame.frame_from_scene);
  if (request.fits) {
    const Eigen::Vector3d default_up = get_default_mesh_up(source.mesh);
    const std::optional<Eigen::Vector3d> up = source.up ? source.up : normalize_up_vector(glb_frame.up);
    const Points up_candidates = up ? Points{*up} : Points{default_up, Eigen::Vector3d(0, 1, 1) - default_up};
    const Eigen::Affine3d transform = fit_mesh_to_snapshot(mesh, up_candidates, current);
    mesh = transform_mesh(std::move(mesh), transform);
  }
  record_input(source.mesh);
  handle_action(Adopt{.mesh = std::make_shared<Mesh>(std::move(mesh))}, workspace, progress);
}

Answer handle_suggest(const Suggest& request, Workspace& workspace) {
  return {.view = suggest_view(bake_drags(workspace.get_open_annotation().current()), request.unlike)};
}

}  // namespace whittle
