#include "core/annotation/tools/symmetrize.h"
#include <format>
#include "core/annotation/tools/apply_tool.h"
#include "core/annotation/tools/refined_volume.h"
#include "core/annotation/tools/shape_editor.h"
#include "core/annotation/tools/symmetric_shapes.h"
#include "core/annotation/tools/tool_geometry.h"
#include "core/base/errors.h"

namespace whittle {
namespace {

void validate_symmetrize(const Symmetrize& request, const GridTransform& grid) {
  if (request.kind == SymmetryKind::kRotation) {
    if (request.fold_count < 2 || request.fold_count > Symmetrize::kMaxFoldCount)
      throw InputError(std::format("count must be in [2, {}], got {}", Symmetrize::kMaxFoldCount, request.fold_count));
  } else if (request.fold_count != 0) {
    throw InputError("count applies only to rotational symmetry");
  }
  if (request.normal && request.kind != SymmetryKind::kMirror)
    throw InputError("normal applies only to mirror symmetry; the axis of the other kinds is vertical");
  if (request.kind == SymmetryKind::kMirror && request.point && !request.normal)
    throw InputError("a mirror plane with a point also requires a normal");
  if (request.source_direction && request.kind == SymmetryKind::kRevolution)
    throw InputError("keep does not apply to a solid of revolution");
  if (request.point) validate_tool_position("point", *request.point, grid);
  if (request.normal) validate_tool_direction("normal", *request.normal);
  if (request.source_direction) validate_tool_direction("keep", *request.source_direction);
  if (request.height_range_m) validate_tool_interval("heights", *request.height_range_m, grid);
}

SymmetryInput make_symmetry_input(const ShapeState& state, const std::optional<Eigen::Vector2d>& height_range_m) {
  SymmetryInput input{.state = &state};
  const VoxelPoints surface_points = extract_surface_points(*state.shape);
  if (surface_points.empty()) throw InputError("cannot make an empty shape symmetric");
  if (height_range_m) {
    Eigen::AlignedBox3f bounds;
    for (const Eigen::Vector3f& point : surface_points) bounds.extend(point);
    const Eigen::Vector2f heights = (*height_range_m / state.grid.voxel_m).cast<float>();
    // A limit at the bottom or the top of the shape includes the surface there.
    if (heights[0] > 0) input.min_z = bounds.min().z() + heights[0];
    if (heights[1] < bounds.sizes().z() - 1) input.max_z = bounds.min().z() + heights[1];
  }
  const auto select_points = [&](const VoxelPoints& points) {
    Points selected_points;
    for (const Eigen::Vector3f& point : points) {
      if (input.compute_weight(point.z()) > 0) selected_points.emplace_back(point.cast<double>());
    }
    return selected_points;
  };
  input.surface_points = select_points(surface_points);
  input.observed_points = subsample_points(select_points(state.evidence->points), kSourceSampleCount);
  if (input.surface_points.empty())
    throw InputError("heights contains no part of the shape; it is measured from the shape's lowest point");
  return input;
}

SymmetricShape make_symmetric_shape(const SymmetryInput& input, const Symmetrize& request,
                                    const std::optional<Plane>& mirror) {
  const GridTransform& grid = input.state->grid;
  std::optional<Eigen::Vector3d> direction;
  if (request.source_direction) direction = grid.axes.transpose() * request.source_direction->normalized();
  if (request.kind == SymmetryKind::kMirror)
    return make_mirrored_shape(input, find_mirror_plane(input, request, mirror), direction);

  const Eigen::Vector2f axis = find_rotation_axis(input, request);
  if (request.kind == SymmetryKind::kRevolution) return make_revolved_shape(input, axis);
  if (direction && direction->head<2>().norm() < 0.1)
    throw InputError("keep must point away from the axis, but is vertical");
  const float azimuth = direction ? static_cast<float>(std::atan2(direction->y(), direction->x()))
                                  : select_sector_azimuth(input, axis, request.fold_count);
  return make_copied_shape(input, make_sector_source(input, axis, request.fold_count, azimuth));
}

// Replaces the shape of `state` with the symmetric shape of `source_state`, which has the same grid.
ShapeState apply_symmetry(const ShapeState& state, const ShapeState& source_state, const Symmetrize& symmetrize,
                          const std::optional<Plane>& mirror) {
  validate_symmetrize(symmetrize, state.grid);
  const SymmetryInput input = make_symmetry_input(source_state, symmetrize.height_range_m);
  const SymmetricShape symmetric_shape = make_symmetric_shape(input, symmetrize, mirror);
  ShapeEditor editor(state, symmetric_shape.bounds);
  const Eigen::AlignedBox3f bounds =
      compute_focus_bounds(state).extend(compute_focus_bounds(source_state)).extend(symmetric_shape.bounds);
  editor.update_distances(bounds, [&](const Eigen::Vector3f& point, float distance) {
    const float weight = input.compute_weight(point.z());
    return weight == 0 ? distance : std::lerp(distance, symmetric_shape.compute_distance(point), weight);
  });
  // The source is locked too, because a network would change it and its copies differently.
  editor.lock_voxels(bounds, [&](const Eigen::Vector3f& point, float distance) {
    return distance < 1 && input.compute_weight(point.z()) > 0;
  });
  return std::move(editor).commit();
}

}  // namespace

SymmetryFrame detect_symmetry_frame(const ShapeState& state, const Symmetrize& symmetrize,
                                    const std::optional<Plane>& mirror) {
  const SymmetryInput input = make_symmetry_input(state, symmetrize.height_range_m);
  Eigen::Vector3d point = compute_bounds(input.surface_points).center();
  if (symmetrize.kind != SymmetryKind::kMirror) point.head<2>() = find_rotation_axis(input, symmetrize).cast<double>();
  const Plane plane = symmetrize.kind == SymmetryKind::kRevolution ? find_protrusion_plane(input, point)
                                                                   : find_mirror_plane(input, symmetrize, mirror);
  if (symmetrize.kind == SymmetryKind::kMirror) point = plane.projection(point);
  return {.point = state.grid.world_from_voxel() * point, .normal = state.grid.axes * plane.normal()};
}

ShapeState apply_tool(const ShapeState& state, const Symmetrize& symmetrize, const std::optional<Plane>& mirror) {
  return apply_symmetry(state, state, symmetrize, mirror);
}

ShapeState symmetrize_refined_surface(const ShapeState& state, const Mesh& mesh, const Symmetrize& symmetrize,
                                      const std::optional<Plane>& mirror) {
  ShapeState source_state = state;
  if (!mesh.empty()) source_state.shape = std::make_shared<SdfVolume>(voxelize_refined_surface(state, mesh));
  return apply_symmetry(state, source_state, symmetrize, mirror);
}

}  // namespace whittle
