#include "core/annotation/constraints/stroke_locality.h"

#include "core/annotation/constraints/add_stroke_solver.h"
#include "core/annotation/constraints/edit_lock.h"
#include "core/annotation/constraints/loop_fill.h"
#include "core/geometry/connected_components.h"
#include "core/geometry/kd_tree.h"
#include "core/geometry/morphology.h"

namespace whittle {
namespace {

// A thinner change is noise in the prediction, and would connect a region to the whole surface.
constexpr int kMinChangeSteps = static_cast<int>(kStepsPerVoxel / 4);
constexpr float kStrokeContactPixels = 1;
// In voxels.
constexpr double kMonotonicTolerance = 0.35;
constexpr double kMaxCorrespondenceDistance = 3;
constexpr double kMinCorrespondenceCosine = 0.5;

// Returns weights in [0, `kFullScale`] around the connected regions that are inside `larger` and outside `smaller`, and
// that touch the strokes in `stroke_distance`.
HalfResolutionVolume compute_change_weights(const SdfVolume& larger, const SdfVolume& smaller,
                                            const Image<float>& stroke_distance, const ViewFrustum& frustum) {
  HalfResolutionVolume weights;
  if (std::ranges::min(stroke_distance.pixels) > 0) return weights;
  SdfVolume difference;
  // NOLINTNEXTLINE(modernize-use-ranges): the ranges overload tests the end of both ranges, and is not vectorized.
  std::transform(larger.cells.begin(), larger.cells.end(), smaller.cells.begin(), difference.cells.begin(),
                 [](int large, int small) -> std::int8_t {
                   return large < 0 && small >= 0 && small - large >= kMinChangeSteps ? kFarInside : kFarOutside;
                 });
  const ConnectedComponents regions(difference, VoxelClass::kInside);
  std::vector<bool> touches_stroke(regions.count());
  for (const ConnectedComponents::Run& run : regions.runs()) {
    for (int x = run.begin; x < run.end && !touches_stroke[run.component_index]; ++x) {
      const Eigen::Vector3f pixel = frustum.project(Eigen::Vector3i(x, run.y, run.z).cast<float>());
      touches_stroke[run.component_index] = sample_bilinear(stroke_distance, pixel.x(), pixel.y(),
                                                            StrokeDistanceMaps::kMaxDistance) < kStrokeContactPixels;
    }
  }
  for (const ConnectedComponents::Run& run : regions.runs()) {
    for (int x = run.begin; x < run.end && touches_stroke[run.component_index]; ++x)
      weights(x / 2, run.y / 2, run.z / 2) = static_cast<std::int8_t>(kFullScale);
  }
  return add_lock_margin(add_lock_margin(std::move(weights)));
}

// Restores the material of `previous` along the view rays of `constraint` that `shape` no longer covers. The network's
// extension of an erase stroke, unlike the stroke itself, does not override an earlier add stroke.
void restore_added_material(const AddStrokeConstraint& constraint, const SdfVolume& previous,
                            const HalfResolutionVolume& removal_weights, SdfVolume& shape) {
  Mask uncovered_mask = find_uncovered_pixels(constraint, shape);
  if (std::ranges::max(uncovered_mask.pixels) == 0) return;
  std::ranges::transform(uncovered_mask.pixels, find_uncovered_pixels(constraint, previous).pixels,
                         uncovered_mask.pixels.begin(), std::greater());
  uncovered_mask = dilate_mask(dilate_mask(uncovered_mask));
  for_each_voxel(make_index_box(HalfResolutionVolume::kSize), [&](const Eigen::Vector3i& cell) {
    if (removal_weights(cell) == 0) return;
    for_each_voxel({2 * cell, 2 * cell + Eigen::Vector3i::Ones()}, [&](const Eigen::Vector3i& voxel) {
      if (shape(voxel) <= previous(voxel)) return;
      const Eigen::Vector3i pixel = round_to_voxel(constraint.frustum.project(voxel.cast<float>()));
      if (uncovered_mask.get_pixel_or(pixel.x(), pixel.y(), 0) != 0) shape(voxel) = previous(voxel);
    });
  });
}

}  // namespace

std::optional<StrokeMode> find_uniform_stroke_mode(std::span<const std::shared_ptr<const Scribble>> scribbles) {
  std::optional<StrokeMode> mode;
  for (const std::shared_ptr<const Scribble>& scribble : scribbles) {
    for (const Stroke& stroke : scribble->strokes) {
      if (mode && *mode != stroke.mode) return std::nullopt;
      mode = stroke.mode;
    }
  }
  return mode;
}

std::optional<StrokeMode> find_edit_mode(const Snapshot& previous, const ShapeState& state) {
  if (previous.state.scribbles.size() < state.scribbles.size())
    return find_uniform_stroke_mode(std::span(state.scribbles).subspan(previous.state.scribbles.size()));
  const ShapeState baked_state = bake_drags(previous);
  const SdfVolume old_shape = baked_state.grid == state.grid
                                  ? *baked_state.shape
                                  : resample_volume(*baked_state.shape, baked_state.grid, state.grid);
  std::size_t added_count = 0;
  std::size_t removed_count = 0;
  for (std::size_t i = 0; i < old_shape.cells.size(); ++i) {
    if ((old_shape.cells[i] < 0) != (state.shape->cells[i] < 0))
      ++(old_shape.cells[i] < 0 ? removed_count : added_count);
  }
  if (removed_count == 0 && added_count > 0) return StrokeMode::kAdd;
  if (added_count == 0 && removed_count > 0) return StrokeMode::kErase;
  return std::nullopt;
}

SdfVolume confine_to_strokes(const ShapeState& state, const SdfVolume& prediction) {
  const Scribble& scribble = *state.scribbles.back();
  const SdfVolume& previous = *state.shape;
  const ViewFrustum frustum = make_stroke_frustum(scribble.view, state.grid);
  const StrokeDistanceMaps stroke_distances = fill_enclosed_regions(rasterize_strokes(scribble.strokes, frustum));
  HalfResolutionVolume addition_weights = compute_change_weights(prediction, previous, stroke_distances.add, frustum);
  HalfResolutionVolume removal_weights = compute_change_weights(previous, prediction, stroke_distances.erase, frustum);
  if (!find_uniform_stroke_mode(std::span(state.scribbles).last(1))) {
    // Strokes of both modes can move a part, which needs both kinds of change wherever either touches.
    std::ranges::transform(addition_weights.cells, removal_weights.cells, addition_weights.cells.begin(),
                           std::ranges::max);
    removal_weights = addition_weights;
  }
  SdfVolume shape = previous;
  for_each_voxel(make_index_box(HalfResolutionVolume::kSize), [&](const Eigen::Vector3i& cell) {
    if (addition_weights(cell) == 0 && removal_weights(cell) == 0) return;
    for_each_voxel({2 * cell, 2 * cell + Eigen::Vector3i::Ones()}, [&](const Eigen::Vector3i& voxel) {
      const int change = prediction(voxel) - previous(voxel);
      const std::int8_t weight = change < 0 ? addition_weights(cell) : removal_weights(cell);
      shape(voxel) = static_cast<std::int8_t>(previous(voxel) + (change * weight / static_cast<int>(kFullScale)));
    });
  });
  if (std::ranges::max(removal_weights.cells) > 0) {
    for (const std::shared_ptr<const AddStrokeConstraint>& constraint : state.constraints.add_constraints) {
      if (constraint->scribble != state.scribbles.back())
        restore_added_material(*constraint, previous, removal_weights, shape);
    }
  }
  return subtract_volume(shape, *state.constraints.erased_sdf);
}

void enforce_monotonic_volume(StrokeMode mode, const SdfVolume& previous, SdfVolume& shape) {
  const auto select_code = [is_add = mode == StrokeMode::kAdd](std::int8_t a, std::int8_t b) {
    return (a < b) == is_add ? a : b;
  };
  // NOLINTNEXTLINE(modernize-use-ranges): the ranges overload tests the end of both ranges, and is not vectorized.
  std::transform(shape.cells.begin(), shape.cells.end(), previous.cells.begin(), shape.cells.begin(), select_code);
}

void enforce_monotonic_surface(StrokeMode mode, const Snapshot& previous, const SurfaceMesh& surface,
                               const GridTransform& grid, const std::vector<RetainedVertex>& retained_vertices,
                               Points& displacements) {
  if (previous.mesh->empty()) return;
  const Mesh previous_mesh = transform_mesh(*previous.mesh, grid.voxel_from_world());
  const Points previous_normals = compute_vertex_normals(previous_mesh);
  const KdTree tree(previous_mesh.vertices);
  for (std::size_t i = 0; i < displacements.size(); ++i) {
    if (retained_vertices[i].weight == 1) continue;
    const Eigen::Vector3d position = surface.mesh.vertices[i] + displacements[i];
    const int nearest_index = tree.find_nearest_index(position);
    const Eigen::Vector3d offset = position - previous_mesh.vertices[nearest_index];
    const Eigen::Vector3d& normal = previous_normals[nearest_index];
    if (offset.norm() > kMaxCorrespondenceDistance || normal.dot(surface.normals[i]) < kMinCorrespondenceCosine)
      continue;
    const Eigen::Vector3d forbidden_direction = mode == StrokeMode::kAdd ? Eigen::Vector3d(-normal) : normal;
    displacements[i] -= std::max(offset.dot(forbidden_direction) - kMonotonicTolerance, 0.0) * forbidden_direction;
  }
}

}  // namespace whittle
