#include "core/annotation/constraints/displacement_constraints.h"

#include <optional>
#include <ranges>

#include "core/base/parallel.h"
#include "core/geometry/morphology.h"
#include "core/geometry/rasterizer.h"

namespace whittle {
namespace {

constexpr double kMinCornerDisplacement = 0.25;  // In voxels.
constexpr float kStrokeProximityPixels = 2.5F;   // In pixels.
// Pixels of an add stroke's boundary that smoothing may remove. Otherwise the surface would retain input jitter.
constexpr float kStrokeSmoothingTolerance = 0.5F;
constexpr std::size_t kStrokeLookupBatchSize = 1024;

Eigen::Vector2f project_voxel_to_pixel(const ViewFrustum& frustum, const Eigen::Vector3d& voxel) {
  return frustum.project(voxel.cast<float>()).head<2>();
}

bool is_mask_pixel_set(const Mask& mask, const Eigen::Vector2f& pixel) {
  const Eigen::Vector2i nearest_pixel = (pixel.array() + 0.5F).cast<int>();
  return mask.get_pixel_or(nearest_pixel.x(), nearest_pixel.y(), 0) != 0;
}

float sample_stroke_distance(const AddStrokeConstraint& constraint, const Eigen::Vector3d& voxel) {
  const Eigen::Vector2f pixel = project_voxel_to_pixel(constraint.frustum, voxel);
  return sample_bilinear(*constraint.stroke_distance, pixel.x(), pixel.y(), StrokeDistanceMaps::kMaxDistance);
}

bool is_constraint_affected(const AddStrokeConstraint& constraint, const Cage& cage,
                            const Points& corner_displacements) {
  const double max_distance = std::min<double>(cage.cell_size, StrokeDistanceMaps::kMaxDistance - 1);
  for (std::size_t i = 0; i < corner_displacements.size(); ++i) {
    if (corner_displacements[i].norm() > kMinCornerDisplacement &&
        sample_stroke_distance(constraint, cage.corners[i].position) < max_distance)
      return true;
  }
  return false;
}

Mesh extract_faces_near_stroke(const Points& vertices, const Faces& faces, const AddStrokeConstraint& constraint) {
  std::vector<float> stroke_distances(vertices.size());
  parallel_for(vertices.size(), kStrokeLookupBatchSize, [&](std::size_t begin, std::size_t end) {
    // Two separate loops, so that the first is vectorized.
    std::array<int, kStrokeLookupBatchSize> pixel_indices{};
    const ViewFrustum frustum = constraint.frustum;
    const auto max_coordinate = static_cast<float>(frustum.size() - 1);
    const auto round_to_pixel = [&](float value) {
      return static_cast<int>(std::min(std::max(value + 0.5F, 0.0F), max_coordinate));
    };
    for (std::size_t i = begin; i < end; ++i) {
      const Eigen::Vector3f pixel = frustum.project(vertices[i].cast<float>());
      pixel_indices[i - begin] = (round_to_pixel(pixel.y()) * frustum.size()) + round_to_pixel(pixel.x());
    }
    for (std::size_t i = begin; i < end; ++i)
      stroke_distances[i] = constraint.stroke_distance->pixels[pixel_indices[i - begin]];
  });
  Faces nearby_faces;
  std::ranges::copy_if(faces, std::back_inserter(nearby_faces),
                       [&](const Eigen::Vector3i& face) { return stroke_distances[face[0]] < kStrokeProximityPixels; });
  return make_compact_mesh(vertices, std::move(nearby_faces));
}

Mask render_stroke_coverage(const Points& vertices, const Faces& faces, const AddStrokeConstraint& constraint) {
  return compute_coverage_mask(
      rasterize_mesh(extract_faces_near_stroke(vertices, faces, constraint), make_identity_grid(), constraint.frustum)
          .depth);
}

Points compute_displaced_vertices(const DragProblem& problem, const Points& corner_displacements) {
  Points displaced_vertices =
      interpolate_cage_displacements(problem.cage, corner_displacements, problem.mesh.vertices.size());
  std::ranges::transform(displaced_vertices, problem.mesh.vertices, displaced_vertices.begin(), std::plus());
  return displaced_vertices;
}

std::optional<Mask> find_pixels_to_preserve(const AddStrokeConstraint& constraint, const DragProblem& problem,
                                            const Points& displaced_vertices) {
  const Mask coverage_after = render_stroke_coverage(displaced_vertices, problem.mesh.faces, constraint);
  // Unless an interior pixel is uncovered, only the stroke's boundary is, and by less than a voxel.
  const auto is_uncovered_interior = [&](const Eigen::Vector2i& stroke_pixel) {
    return coverage_after(stroke_pixel.x(), stroke_pixel.y()) == 0 &&
           (*constraint.stroke_distance)(stroke_pixel.x(), stroke_pixel.y()) < -0.4F;
  };
  if (std::ranges::none_of(constraint.pixels, is_uncovered_interior)) return std::nullopt;
  const Mask coverage_before = render_stroke_coverage(problem.mesh.vertices, problem.mesh.faces, constraint);
  Mask uncovered_mask(coverage_before.width, coverage_before.height);
  for (const Eigen::Vector2i& pixel : constraint.pixels) {
    uncovered_mask(pixel.x(), pixel.y()) =
        coverage_before(pixel.x(), pixel.y()) > coverage_after(pixel.x(), pixel.y()) ? 1 : 0;
  }
  std::optional<Mask> preserved_mask;
  const Eigen::Vector2f handle_pixel = project_voxel_to_pixel(constraint.frustum, problem.cage.center);
  const auto is_near_handle = [&](const Eigen::Vector2i& pixel) {
    return (pixel.cast<float>() - handle_pixel).norm() < kStrokeProximityPixels;
  };
  for (const PixelComponent& component : find_pixel_components(dilate_mask(uncovered_mask))) {
    if (std::ranges::any_of(component.pixels, is_near_handle)) continue;
    const auto is_newly_uncovered_interior = [&](const Eigen::Vector2i& stroke_pixel) {
      return uncovered_mask(stroke_pixel.x(), stroke_pixel.y()) != 0 && is_uncovered_interior(stroke_pixel);
    };
    if (std::ranges::none_of(component.pixels, is_newly_uncovered_interior)) continue;
    if (!preserved_mask) preserved_mask.emplace(uncovered_mask.width, uncovered_mask.height);
    for (const Eigen::Vector2i& pixel : component.pixels)
      (*preserved_mask)(pixel.x(), pixel.y()) = uncovered_mask(pixel.x(), pixel.y());
  }
  return preserved_mask;
}

// A cage cell that covers a preserved pixel, and therefore may move only along `ray_direction`.
struct RayConstrainedCell {
  int cell_index;
  Eigen::Vector3d ray_direction;
};

std::vector<RayConstrainedCell> find_ray_constrained_cells(const Mask& preserved_mask, const ViewFrustum& frustum,
                                                           const DragProblem& problem) {
  std::vector<RayConstrainedCell> constrained_cells;
  for (const Cage::VertexBinding& binding : problem.cage.bindings) {
    const Eigen::Vector2f pixel = project_voxel_to_pixel(frustum, problem.mesh.vertices[binding.vertex_index]);
    if (!is_mask_pixel_set(preserved_mask, pixel)) continue;
    constrained_cells.push_back(
        {.cell_index = binding.cell_index, .ray_direction = frustum.cast_ray(pixel).step.cast<double>().normalized()});
  }
  return constrained_cells;
}

// Returns the indices of the vertices of `mesh` that project near an interior point of `constraint` that
// `displaced_vertices` leave uncovered. Cracks also open between pixel centers, so coverage is supersampled 2x2.
std::vector<int> find_uncovering_vertices(const AddStrokeConstraint& constraint, const GridTransform& grid,
                                          const Mesh& mesh, const Points& displaced_vertices) {
  const ViewFrustum supersampled_frustum(constraint.scribble->view, grid, 2 * constraint.frustum.size(), 0.5F);
  const Image<int> face_indices = rasterize_mesh(extract_faces_near_stroke(displaced_vertices, mesh.faces, constraint),
                                                 make_identity_grid(), supersampled_frustum)
                                      .face_index;
  Mask uncovered_mask(constraint.frustum.size(), constraint.frustum.size());
  for (const Eigen::Vector2i& pixel : constraint.pixels) {
    for (const Eigen::Vector2i& subpixel_offset : {Eigen::Vector2i(0, 0), {0, 1}, {1, 0}, {1, 1}}) {
      const Eigen::Vector2i subpixel = 2 * pixel + subpixel_offset;
      const Eigen::Array2f sample_position = (subpixel.cast<float>().array() - 0.5F) / 2;
      if (face_indices(subpixel.x(), subpixel.y()) < 0 &&
          sample_bilinear(*constraint.stroke_distance, sample_position.x(), sample_position.y(),
                          StrokeDistanceMaps::kMaxDistance) < -kStrokeSmoothingTolerance)
        uncovered_mask(pixel.x(), pixel.y()) = 1;
    }
  }
  if (std::ranges::max(uncovered_mask.pixels) == 0) return {};
  uncovered_mask = dilate_mask(dilate_mask(uncovered_mask));
  std::vector<int> vertex_indices;
  for (int vertex_index = 0; vertex_index < std::ssize(mesh.vertices); ++vertex_index) {
    if (is_mask_pixel_set(uncovered_mask, project_voxel_to_pixel(constraint.frustum, mesh.vertices[vertex_index])))
      vertex_indices.push_back(vertex_index);
  }
  return vertex_indices;
}

}  // namespace

void preserve_add_strokes(const ShapeState& state, const Mesh& mesh, Points& displacements) {
  std::vector<std::shared_ptr<const AddStrokeConstraint>> violated_constraints = state.constraints.add_constraints;
  for (const double fraction : {0.75, 0.67, 0.5, 0.0}) {
    if (violated_constraints.empty()) return;
    Points displaced_vertices(displacements.size());
    std::ranges::transform(displacements, mesh.vertices, displaced_vertices.begin(), std::plus());
    std::vector<std::vector<int>> uncovering_vertices(violated_constraints.size());
    parallel_for(uncovering_vertices.size(), 1, [&](std::size_t i, std::size_t /*end*/) {
      uncovering_vertices[i] = find_uncovering_vertices(*violated_constraints[i], state.grid, mesh, displaced_vertices);
      if (uncovering_vertices[i].empty()) violated_constraints[i] = nullptr;
    });
    std::erase(violated_constraints, nullptr);
    for (const int vertex_index : std::views::join(uncovering_vertices)) displacements[vertex_index] *= fraction;
  }
}

AddStrokeConstraint restrict_to_covered_pixels(AddStrokeConstraint constraint, const Mesh& mesh) {
  const Mask coverage_mask = render_stroke_coverage(mesh.vertices, mesh.faces, constraint);
  std::erase_if(constraint.pixels,
                [&](const Eigen::Vector2i& pixel) { return coverage_mask(pixel.x(), pixel.y()) == 0; });
  return constraint;
}

double compute_max_step_fraction(const StrokeConstraints& constraints, const Eigen::Vector3d& position,
                                 const Eigen::Vector3d& displacement) {
  // The step length is below the minimum stroke width, so no erased region is skipped.
  const int step_count = static_cast<int>(displacement.norm() / 0.6) + 1;
  int step = 1;
  while (step <= step_count && !is_erased(constraints, position + displacement * step / step_count)) ++step;
  if (step > step_count || is_erased(constraints, position)) return 1;
  double allowed_steps = step - 1;
  for (int iteration = 1; iteration <= 5; ++iteration) {
    const double candidate_steps = allowed_steps + std::ldexp(1.0, -iteration);
    if (!is_erased(constraints, position + displacement * candidate_steps / step_count))
      allowed_steps = candidate_steps;
  }
  return allowed_steps / step_count;
}

void clamp_to_erased_region(const StrokeConstraints& constraints, const DragProblem& problem,
                            Points& corner_displacements) {
  const Points displacements =
      interpolate_cage_displacements(problem.cage, corner_displacements, problem.mesh.vertices.size());
  std::vector<double> corner_fractions(corner_displacements.size(), 1);
  for (const Cage::VertexBinding& binding : problem.cage.bindings) {
    const double fraction = compute_max_step_fraction(constraints, problem.mesh.vertices[binding.vertex_index],
                                                      displacements[binding.vertex_index]);
    for (const int corner_index : problem.cage.cells[binding.cell_index].corner_indices)
      corner_fractions[corner_index] = std::min(corner_fractions[corner_index], fraction);
  }
  std::ranges::transform(corner_displacements, corner_fractions, corner_displacements.begin(), std::multiplies());
}

void preserve_add_strokes(const StrokeConstraints& constraints, const DragProblem& problem,
                          Points& corner_displacements) {
  const Cage& cage = problem.cage;
  std::vector<std::shared_ptr<const AddStrokeConstraint>> affected_constraints;
  std::ranges::copy_if(
      constraints.add_constraints, std::back_inserter(affected_constraints),
      [&](const auto& constraint) { return is_constraint_affected(*constraint, cage, corner_displacements); });
  if (affected_constraints.empty()) return;
  const Points displaced_vertices = compute_displaced_vertices(problem, corner_displacements);
  std::vector<std::vector<RayConstrainedCell>> constrained_cells(affected_constraints.size());
  parallel_for(affected_constraints.size(), 1, [&](std::size_t i, std::size_t /*end*/) {
    if (const auto preserved_mask = find_pixels_to_preserve(*affected_constraints[i], problem, displaced_vertices))
      constrained_cells[i] = find_ray_constrained_cells(*preserved_mask, affected_constraints[i]->frustum, problem);
  });
  for (const RayConstrainedCell& constrained_cell : std::views::join(constrained_cells)) {
    for (const int corner_index : cage.cells[constrained_cell.cell_index].corner_indices) {
      corner_displacements[corner_index] =
          constrained_cell.ray_direction * constrained_cell.ray_direction.dot(corner_displacements[corner_index]);
    }
  }
}

}  // namespace whittle
