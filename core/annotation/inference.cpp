#include "core/annotation/inference.h"

namespace whittle {

ShapeState predict_shape(const ShapeState& state, const ShapePredictor& predictor, const Obstacles& obstacles) {
  const bool has_no_input = !state.observation->frame && !state.lock_mask && state.evidence->points.empty() &&
                            state.constraints.add_constraints.empty() && std::ranges::min(state.shape->cells) >= 0;
  return apply_volume_constraints(
      state, has_no_input ? ShapePrediction{.sdf = SdfVolume(kFarOutside)} : predictor.predict_volume(state), obstacles,
      predictor.get_pipeline_options(state));
}

Mesh update_refined_mesh(const Snapshot* previous, const ShapeState& state, const ShapePredictor& predictor,
                         const Obstacles& obstacles) {
  SurfaceMesh surface = extract_surface(*state.shape);
  if (surface.mesh.empty()) return {};
  std::vector<RetainedVertex> retained_vertices = find_retained_vertices(surface, state.grid, previous);
  const Points displacements =
      apply_displacement_constraints(previous, state, surface, predictor.predict_vertex_displacements(state, surface),
                                     obstacles, predictor.get_pipeline_options(state), retained_vertices);
  const Eigen::Affine3d world_from_voxel = state.grid.world_from_voxel();
  const VertexQuantizer quantize(state.grid);
  Points& vertices = surface.mesh.vertices;
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    vertices[i] = retained_vertices[i].weight == 1
                      ? retained_vertices[i].position_m
                      : quantize(world_from_voxel * Eigen::Vector3d(vertices[i] + displacements[i]));
  }
  return std::move(surface.mesh);
}

Mesh extract_refined_mesh(const ShapeState& state, const ShapePredictor& predictor, const Obstacles& obstacles) {
  return update_refined_mesh(nullptr, state, predictor, obstacles);
}

}  // namespace whittle
