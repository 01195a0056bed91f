#include "core/annotation/shape_state.h"

#include <format>

#include "core/annotation/constraints/add_stroke_solver.h"
#include "core/annotation/constraints/displacement_constraints.h"
#include "core/annotation/constraints/edit_lock.h"
#include "core/base/errors.h"
#include "core/geometry/closed_mesh_sdf.h"
#include "core/geometry/occupancy.h"
#include "core/observation/grid_fitting.h"

namespace whittle {
namespace {

constexpr float kStrokeMargin = 5;  // A stroke within this many voxels of the grid boundary counts as outside.
constexpr float kShapeMargin = 3;   // A shape within this many voxels of the grid boundary has reached it.
constexpr double kMaxGridGrowthFactor = 6;
constexpr float kMaxVoxelCoordinate = 1e6;  // Single precision cannot resolve voxels beyond this coordinate.

GridTransform fit_grid_to_bounds(const Eigen::AlignedBox3f& box, const GridTransform& grid) {
  return {.axes = grid.axes,
          .center = grid.world_from_voxel() * box.center().cast<double>(),
          .voxel_m = grid.voxel_m * std::max(1.0, kGridPaddingFactor * box.sizes().maxCoeff() / kGridSize)};
}

bool exceeds_max_grid_size(const GridTransform& grid, const ShapeState& state) {
  return !(grid.voxel_m <= kMaxGridGrowthFactor * state.observation->grid.voxel_m);
}

ShapeState resample_state(ShapeState state, const GridTransform& grid) {
  state.shape = std::make_shared<SdfVolume>(resample_volume(*state.shape, state.grid, grid));
  if (state.lock_mask)
    state.lock_mask = std::make_shared<HalfResolutionVolume>(resample_volume(*state.lock_mask, state.grid, grid));
  state.evidence = std::make_shared<EvidenceVolumes>(compute_evidence_volumes(*state.observation, grid));
  // Add strokes stay satisfiable in the new grid, because it contains the shape, which contains their material.
  state.grid = grid;
  state.constraints = {};
  const Eigen::AlignedBox3f focus_bounds = compute_focus_bounds(state);
  for (const std::shared_ptr<const Scribble>& scribble : state.scribbles) {
    state.constraints = add_scribble_constraints(std::move(state.constraints), scribble, grid, focus_bounds);
  }
  if (state.lock_mask)
    state.constraints = remove_overridden_constraints(std::move(state.constraints), *state.shape, *state.lock_mask);
  unerase_shape(*state.shape, state.constraints);
  return state;
}

// Returns the view rays along the boundaries of the add strokes of `scribble`.
std::vector<Ray> compute_stroke_boundary_rays(const Scribble& scribble, const GridTransform& grid) {
  const ViewFrustum frustum(scribble.view, grid, kGridSize);
  std::vector<Ray> rays;
  for (const Stroke& stroke : scribble.strokes) {
    if (stroke.mode != StrokeMode::kAdd) continue;
    const auto radius = static_cast<float>(stroke.width * frustum.pixels_per_plane_unit() / 2);
    for (const Eigen::Vector2d& point : stroke.points) {
      for (int direction_index = 0; direction_index < 8; ++direction_index) {
        const Eigen::Rotation2Df rotation(static_cast<float>(direction_index) * std::numbers::pi_v<float> / 4);
        rays.push_back(frustum.cast_ray(frustum.to_pixel(point) + rotation * Eigen::Vector2f(radius, 0)));
      }
    }
  }
  return rays;
}

bool misses_grid(const Ray& ray) {
  const auto [min_depth, max_depth] = ray.intersect_box(get_grid_interior(kStrokeMargin));
  return !(max_depth - min_depth > kStrokeMargin);
}

// Returns `state` in a grid that contains the object and the point of each of `rays` that is nearest to it.
ShapeState grow_grid_for_rays(const std::vector<Ray>& rays, ShapeState state) {
  Eigen::AlignedBox3f required_bounds = compute_focus_bounds(state);
  const Eigen::Vector3f center = required_bounds.center();
  for (const Ray& ray : rays)
    required_bounds.extend(ray.get_point((center - ray.origin).dot(ray.step) / ray.step.squaredNorm()));
  const GridTransform grid = fit_grid_to_bounds(required_bounds, state.grid);
  if (exceeds_max_grid_size(grid, state)) {
    throw InputError(
        std::format("the add stroke is too far from the object, or too wide: the grid would grow by a factor of "
                    "{:.3g}, and the maximum is {}; draw it nearer or narrower",
                    grid.voxel_m / state.observation->grid.voxel_m, kMaxGridGrowthFactor));
  }
  return resample_state(std::move(state), grid);
}

}  // namespace

ShapeState make_initial_state(std::shared_ptr<const Observation> observation) {
  ShapeState state;
  state.grid = observation->grid;
  state.evidence = std::make_shared<EvidenceVolumes>(compute_evidence_volumes(*observation, state.grid));
  state.shape = std::make_shared<SdfVolume>(kFarOutside);
  state.observation = std::move(observation);
  return state;
}

Eigen::AlignedBox3f compute_focus_bounds(const ShapeState& state) {
  Eigen::AlignedBox3f box = OccupancyBitmap(*state.shape).compute_bounds();
  if (box.isEmpty()) {
    for (const Eigen::Vector3f& point : state.evidence->points) box.extend(point);
  }
  return box.isEmpty() ? get_grid_interior(kGridSize / 4.0F) : box;
}

std::optional<ShapeState> grow_grid_if_needed(const ShapeState& state) {
  const Eigen::AlignedBox3f box = OccupancyBitmap(*state.shape).compute_bounds();
  if (box.isEmpty() || get_grid_interior(kShapeMargin).contains(box)) return std::nullopt;
  const GridTransform grid = fit_grid_to_bounds(box, state.grid);
  if (exceeds_max_grid_size(grid, state)) return std::nullopt;
  return resample_state(state, grid);
}

ShapeState grow_grid_to_contain(ShapeState state, const Points& points) {
  const Eigen::Affine3d voxel_from_world = state.grid.voxel_from_world();
  Eigen::AlignedBox3f box;
  for (const Eigen::Vector3d& point : points) box.extend((voxel_from_world * point).cast<float>());
  if (get_grid_interior(kStrokeMargin).contains(box)) return state;
  for (const Eigen::Vector3f& point : state.evidence->points) box.extend(point);
  const GridTransform grid = fit_grid_to_bounds(box, state.grid);
  if (exceeds_max_grid_size(grid, state) || !(box.center().norm() < kMaxVoxelCoordinate)) {
    throw InputError(
        std::format("the mesh is too far from the object, or too large for it: it requires a grid side of {:g} m, and "
                    "the maximum is {:g} m",
                    grid.side_m(), kMaxGridGrowthFactor * state.observation->grid.side_m()));
  }
  return resample_state(std::move(state), grid);
}

ShapeState append_scribble(ShapeState state, Scribble scribble) {
  if (std::optional<ShapeState> grown_state = grow_grid_if_needed(state)) state = *std::move(grown_state);
  if (const std::vector<Ray> rays = compute_stroke_boundary_rays(scribble, state.grid);
      std::ranges::any_of(rays, misses_grid)) {
    state = grow_grid_for_rays(rays, std::move(state));
  }

  if (state.lock_mask) {
    state.lock_mask = std::make_shared<HalfResolutionVolume>(
        unlock_stroke_region(*state.lock_mask, scribble, *state.shape, state.grid));
  }
  state.scribbles.push_back(std::make_shared<Scribble>(std::move(scribble)));
  state.constraints = add_scribble_constraints(std::move(state.constraints), state.scribbles.back(), state.grid,
                                               compute_focus_bounds(state));
  return state;
}

ShapeState apply_drags(ShapeState state, const Mesh& base_mesh, const Mesh& dragged_mesh) {
  Mesh voxel_mesh = transform_mesh(dragged_mesh, state.grid.voxel_from_world());
  if (const Eigen::AlignedBox3f box = compute_bounds(voxel_mesh.vertices).cast<float>();
      !get_grid_interior(kShapeMargin).contains(box)) {
    const GridTransform grid = fit_grid_to_bounds(box, state.grid);
    state = resample_state(std::move(state), grid);
    voxel_mesh = transform_mesh(dragged_mesh, grid.voxel_from_world());
  }
  HalfResolutionVolume lock_mask =
      compute_swept_lock_mask(transform_mesh(base_mesh, state.grid.voxel_from_world()).vertices, voxel_mesh.vertices);
  SdfVolume shape = blend_locked_region(compute_closed_mesh_sdf(voxel_mesh), lock_mask, *state.shape);
  // Voxelization can lose a structure thinner than a voxel. Restore it, so that the loss is not attributed to the drag.
  const SdfVolume dragged_shape = shape;
  for (const std::shared_ptr<const AddStrokeConstraint>& constraint : state.constraints.add_constraints) {
    satisfy_add_constraint(restrict_to_covered_pixels(*constraint, voxel_mesh), dragged_shape,
                           state.evidence->free_space, *state.constraints.erased_sdf, shape);
  }
  return set_locked_shape(std::move(state), std::move(shape), std::move(lock_mask));
}

ShapeState set_locked_shape(ShapeState state, SdfVolume shape, HalfResolutionVolume lock_mask) {
  state.shape = std::make_shared<SdfVolume>(std::move(shape));
  state.constraints = remove_overridden_constraints(std::move(state.constraints), *state.shape, lock_mask);
  if (state.lock_mask)
    std::ranges::transform(lock_mask.cells, state.lock_mask->cells, lock_mask.cells.begin(), std::ranges::max);
  state.lock_mask = std::make_shared<HalfResolutionVolume>(std::move(lock_mask));
  return state;
}

}  // namespace whittle
