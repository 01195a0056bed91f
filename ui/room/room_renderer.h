#pragma once

#include <map>

#include "ui/room/room_scene.h"
#include "ui/view/gl_resources.h"

namespace whittle::ui {

/// Renders rooms with OpenGL, adapting the level of detail to a frame time budget. Its context must be current during
/// construction, use and destruction.
class RoomRenderer : private QOpenGLFunctions_3_3_Core {
 public:
  RoomRenderer();

  /// Renders `request` on a transparent background.
  [[nodiscard]] QImage render_image(const RoomRenderRequest& request);

 private:
  struct MeshLods {
    GpuMesh fine;
    GpuMesh coarse;
  };

  void upload_buffers(const RoomRenderRequest& request);
  void upload_shapes(const RoomRenderRequest& request);
  void draw_scan(const RoomRenderRequest& request, double pixels_per_m);
  void upload_vertex_colors(GpuMesh& gpu_mesh, QOpenGLBuffer& buffer, const RoomScene::VertexColors& colors);
  void draw_uniform_color(GpuMesh& gpu_mesh, GLenum primitive_type, const QColor& color);

  QOpenGLShaderProgram program_;
  RenderTarget render_target_;
  RoomRenderRequest uploaded_request_;
  GpuMesh scan_points_;
  QOpenGLBuffer point_color_buffer_;
  GpuMesh scan_mesh_;
  QOpenGLBuffer mesh_color_buffer_;
  GpuMesh selected_points_;
  GpuMesh ground_truth_mesh_;
  std::map<std::shared_ptr<const Mesh>, MeshLods> lod_cache_;
  double points_per_ms_ = 5000;   // A moving average of the measured throughput.
  double mesh_draw_time_ms_ = 0;  // The last measured draw time of `scan_mesh_`.
};

}  // namespace whittle::ui
