#include "ui/room/room_renderer.h"

#include <QElapsedTimer>

#include "core/geometry/decimation.h"
#include "ui/theme.h"

namespace whittle::ui {
namespace {

constexpr int kRoomColorAttribute = 2;
constexpr double kInteractiveFrameBudgetMs = 14;
constexpr double kIdleFrameBudgetMs = 120;
constexpr int kMinDrawnPointCount = 30'000;
constexpr double kCoarseLodCellCount =
    24;  // Vertex clustering cells along a shape's longest side, while the camera moves.

}  // namespace

RoomRenderer::RoomRenderer() {
  initializeOpenGLFunctions();
  build_shader_program(program_, "room");
}

void RoomRenderer::upload_vertex_colors(GpuMesh& gpu_mesh, QOpenGLBuffer& buffer,
                                        const RoomScene::VertexColors& colors) {
  const QOpenGLVertexArrayObject::Binder binder(&gpu_mesh.vertex_array);
  upload_buffer(buffer, colors);
  program_.enableAttributeArray(kRoomColorAttribute);
  program_.setAttributeBuffer(kRoomColorAttribute, GL_UNSIGNED_BYTE, 0, 4);
}

void RoomRenderer::upload_buffers(const RoomRenderRequest& request) {
  const RoomScene& scene = *request.scene;
  const RoomRenderRequest previous_request = std::exchange(uploaded_request_, request);
  if (previous_request.scene != request.scene) {
    scan_points_.upload(scene.points, program_);
    scan_mesh_.upload(scene.mesh, program_);
    mesh_draw_time_ms_ = 0;
    lod_cache_.clear();
  }
  if (previous_request.scene != request.scene || previous_request.has_instance_colors != request.has_instance_colors) {
    const bool is_tinted = request.has_instance_colors || scene.point_colors.empty();
    upload_vertex_colors(scan_points_, point_color_buffer_,
                         is_tinted ? scene.point_instance_colors : scene.point_colors);
    upload_vertex_colors(scan_mesh_, mesh_color_buffer_, is_tinted ? scene.mesh_instance_colors : scene.mesh_colors);
  }
  if (previous_request.selected_points != request.selected_points)
    selected_points_.upload(request.selected_points ? *request.selected_points : VertexData(), program_);
  if (previous_request.ground_truth_meshes != request.ground_truth_meshes) {
    Mesh merged_mesh;
    for (const Mesh& mesh : request.ground_truth_meshes ? *request.ground_truth_meshes : std::vector<Mesh>())
      append_mesh(merged_mesh, mesh);
    ground_truth_mesh_.upload(make_vertex_data(unweld_vertices(merged_mesh), scene.world_from_room()), program_);
  }
  upload_shapes(request);
}

void RoomRenderer::upload_shapes(const RoomRenderRequest& request) {
  std::erase_if(lod_cache_, [](const auto& cache_entry) { return cache_entry.first.use_count() == 1; });
  const Eigen::Affine3d world_from_room = request.scene->world_from_room();
  for (const RoomObjectMesh& room_object : request.room_objects) {
    const auto [entry, is_new] = lod_cache_.try_emplace(room_object.mesh);
    if (!is_new || room_object.mesh->empty()) continue;
    const double cell_m = compute_bounds(room_object.mesh->vertices).sizes().maxCoeff() / kCoarseLodCellCount;
    entry->second.fine.upload(make_vertex_data(*room_object.mesh, world_from_room), program_);
    entry->second.coarse.upload(
        make_vertex_data(simplify_by_vertex_clustering(*room_object.mesh, cell_m), world_from_room), program_);
  }
}

void RoomRenderer::draw_scan(const RoomRenderRequest& request, double pixels_per_m) {
  program_.setUniformValue("diffuse_weight",
                           request.has_instance_colors || request.scene->point_colors.empty() ? 1.0F : 0.0F);
  QElapsedTimer timer;
  timer.start();
  const auto finish_and_measure_ms = [&] {
    glFinish();
    return std::max(1e-6 * static_cast<double>(timer.nsecsElapsed()), 0.1);
  };
  if (!request.scene->mesh.faces.empty() &&
      (!request.is_camera_moving || mesh_draw_time_ms_ < 2 * kInteractiveFrameBudgetMs)) {
    const QOpenGLVertexArrayObject::Binder binder(&scan_mesh_.vertex_array);
    glDrawElements(GL_TRIANGLES, scan_mesh_.element_count, GL_UNSIGNED_INT, nullptr);
    mesh_draw_time_ms_ = finish_and_measure_ms();
    return;
  }
  const double point_budget =
      points_per_ms_ * (request.is_camera_moving ? kInteractiveFrameBudgetMs : kIdleFrameBudgetMs);
  const int point_count = static_cast<int>(
      std::min<double>(std::max<double>(point_budget, kMinDrawnPointCount), scan_points_.element_count));
  const double spacing_px = std::sqrt(request.scene->area_m2 / std::max(point_count, 1)) * pixels_per_m;
  program_.setUniformValue("point_size_px",
                           static_cast<float>(std::clamp(1.4 * spacing_px, 1.5, 9 * request.pixel_ratio)));
  const QOpenGLVertexArrayObject::Binder binder(&scan_points_.vertex_array);
  glDrawArrays(GL_POINTS, 0, point_count);
  points_per_ms_ = std::lerp(points_per_ms_, point_count / finish_and_measure_ms(), 0.5);
}

void RoomRenderer::draw_uniform_color(GpuMesh& gpu_mesh, GLenum primitive_type, const QColor& color) {
  if (gpu_mesh.element_count == 0) return;
  const QOpenGLVertexArrayObject::Binder binder(&gpu_mesh.vertex_array);
  program_.setAttributeValue(kRoomColorAttribute, color);
  program_.setUniformValue("diffuse_weight", 1.0F);
  if (primitive_type == GL_POINTS) {
    glDrawArrays(primitive_type, 0, gpu_mesh.element_count);
  } else {
    glDrawElements(primitive_type, gpu_mesh.element_count, GL_UNSIGNED_INT, nullptr);
  }
}

QImage RoomRenderer::render_image(const RoomRenderRequest& request) {
  upload_buffers(request);
  const RoomScene& scene = *request.scene;
  const Eigen::Vector3d center = scene.world_from_room() * scene.scan_bounds.center();
  const double depth_range_m = 2 * std::max(scene.scan_bounds.diagonal().norm(), scene.room().connectivity_radius_m);
  const double pixels_per_m =
      std::min(request.projection.compute_pixels_per_m(center), 1000.0 / scene.room().layout.scale) *
      request.pixel_ratio;
  render_target_.begin_frame(request.projection.widget_size, request.pixel_ratio);
  program_.bind();
  const Eigen::Matrix4f clip_from_room =
      (request.projection.clip_from_world(center, depth_range_m) * scene.world_from_room().matrix()).cast<float>();
  const Eigen::Matrix3f camera_from_room =
      (request.projection.view.world_from_camera.linear().transpose() * scene.world_from_room().linear()).cast<float>();
  glUniformMatrix4fv(program_.uniformLocation("clip_from_room"), 1, GL_FALSE, clip_from_room.data());
  glUniformMatrix3fv(program_.uniformLocation("camera_from_room"), 1, GL_FALSE, camera_from_room.data());
  const auto set_depth_bias = [&](double radius_multiple) {
    program_.setUniformValue("depth_bias",
                             static_cast<float>(radius_multiple * scene.room().connectivity_radius_m / depth_range_m));
  };

  set_depth_bias(0);
  if (request.is_scan_visible) draw_scan(request, pixels_per_m);
  set_depth_bias(1.5);  // Prevents z-fighting between a shape and the points that it was predicted from.
  glEnable(GL_CULL_FACE);
  for (const RoomObjectMesh& room_object : request.room_objects) {
    const QColor color = is_locked(room_object.status) ? QColor(130, 205, 150) : QColor(172, 196, 235);
    MeshLods& lods = lod_cache_.at(room_object.mesh);
    draw_uniform_color(
        request.is_camera_moving ? lods.coarse : lods.fine, GL_TRIANGLES,
        std::ranges::contains(request.selected_object_ids, room_object.object_id) ? kSelectionColor : color);
  }
  glDisable(GL_CULL_FACE);
  draw_uniform_color(ground_truth_mesh_, GL_TRIANGLES, kGroundTruthColor);
  set_depth_bias(3);
  program_.setUniformValue("point_size_px", static_cast<float>(std::clamp(
                                                0.4 * scene.room().connectivity_radius_m * pixels_per_m, 2.0, 6.0)));
  draw_uniform_color(selected_points_, GL_POINTS, kSelectionColor);
  const double feature_m = 2 * scene.room().connectivity_radius_m;
  return render_target_.finish_frame(0.3 * feature_m * pixels_per_m, 0.5 * feature_m / depth_range_m);
}

}  // namespace whittle::ui
