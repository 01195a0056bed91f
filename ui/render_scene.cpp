#include "ui/render_scene.h"

#include "core/finishing/creases.h"
#include "ui/image_conversion.h"

namespace whittle::ui {
namespace {

Eigen::Affine3d compute_world_from_display(const GridTransform& grid) {
  return Eigen::Translation3d(grid.center) * Eigen::Affine3d(grid.axes * grid.side_m());
}

}  // namespace

VertexData make_vertex_data(Mesh mesh, const Eigen::Affine3d& world_from_display) {
  mesh = transform_mesh(std::move(mesh), world_from_display.inverse());
  const Points normals = compute_vertex_normals(mesh);
  VertexData vertex_data{.vertices = {}, .faces = std::move(mesh.faces)};
  for (std::size_t i = 0; i < normals.size(); ++i) {
    vertex_data.vertices.push_back({.position = mesh.vertices[i].cast<float>(), .normal = normals[i].cast<float>()});
  }
  return vertex_data;
}

Mesh unweld_vertices(const Mesh& mesh) {
  Mesh unwelded_mesh;
  for (const Eigen::Vector3i& face : mesh.faces) {
    unwelded_mesh.faces.emplace_back(Eigen::Array3i(0, 1, 2) + static_cast<int>(unwelded_mesh.vertices.size()));
    for (const int vertex : face) unwelded_mesh.vertices.push_back(mesh.vertices[vertex]);
  }
  return unwelded_mesh;
}

RenderScene::RenderScene(const Annotation& annotation, Snapshot displayed_snapshot, const RenderScene* previous_scene)
    : snapshot(std::move(displayed_snapshot)),
      timeline(annotation.timeline()),
      mirror(annotation.mirror()),
      world_from_display(compute_world_from_display(observation().grid)),
      surface(make_vertex_data(*snapshot.mesh, world_from_display)) {
  for (const VertexData::Vertex& vertex : surface.vertices) surface_bounds.extend(vertex.position.cast<double>());
  const bool is_same_object = previous_scene != nullptr && &previous_scene->observation() == &observation();
  object_frame = compute_object_frame(snapshot, mirror, is_same_object ? &previous_scene->object_frame : nullptr);
  if (is_same_object) {
    photo = previous_scene->photo;
    ground_truth = previous_scene->ground_truth;
  } else if (const std::optional<DepthFrame>& frame = observation().frame) {
    photo = to_qimage(*frame);
  }
}

VertexData RenderScene::make_voxel_vertex_data() const {
  const ShapeState state = bake_drags(snapshot);
  return make_vertex_data(extract_voxel_faces(*state.shape, state.grid), world_from_display);
}

VertexData RenderScene::make_finished_vertex_data() const {
  return make_vertex_data(split_at_creases(*snapshot.finished_mesh).mesh, world_from_display);
}

VertexData RenderScene::make_point_vertex_data() const {
  return make_vertex_data({.vertices = observation().surface.points, .faces = {}}, world_from_display);
}

}  // namespace whittle::ui
