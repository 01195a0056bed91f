#pragma once

// OpenGL resources shared by the renderers. The context must be current during their construction, use and destruction.

#include <QOpenGLBuffer>
#include <QOpenGLFramebufferObject>
#include <QOpenGLFunctions_3_3_Core>
#include <QOpenGLShaderProgram>
#include <QOpenGLVertexArrayObject>

#include "ui/render_scene.h"

namespace whittle::ui {

/// Compiles and links `program` from the shaders `name`.vert and `name`.frag.
void build_shader_program(QOpenGLShaderProgram& program, const QString& name);

template <typename Element>
void upload_buffer(QOpenGLBuffer& buffer, const std::vector<Element>& values) {
  buffer.create();
  buffer.bind();
  buffer.allocate(values.data(), static_cast<int>(values.size() * sizeof(Element)));
}

/// Vertex data on the GPU, with positions in attribute 0 and normals in attribute 1.
struct GpuMesh {
  void upload(const VertexData& vertex_data, QOpenGLShaderProgram& program);

  QOpenGLVertexArrayObject vertex_array;
  QOpenGLBuffer vertex_buffer{QOpenGLBuffer::VertexBuffer};
  QOpenGLBuffer index_buffer{QOpenGLBuffer::IndexBuffer};
  int element_count = 0;  ///< The index count of a mesh, or the vertex count of a point cloud.
};

/// An offscreen framebuffer, and the postprocessing pass that turns it into an image.
class RenderTarget : private QOpenGLFunctions_3_3_Core {
 public:
  RenderTarget();

  /// Binds and clears the framebuffer, and enables the depth test.
  void begin_frame(const QSizeF& size, double pixel_ratio);
  /// Returns the image with outlines and ambient occlusion, tuned to features that are `feature_px` device pixels wide
  /// and `feature_depth` deep, as a fraction of the depth range.
  [[nodiscard]] QImage finish_frame(double feature_px, double feature_depth);

 private:
  void ensure_capacity();

  QOpenGLShaderProgram postprocess_program_;
  std::unique_ptr<QOpenGLFramebufferObject> scene_framebuffer_;
  GLuint depth_texture_ = 0;
  std::unique_ptr<QOpenGLFramebufferObject> output_framebuffer_;
  QOpenGLVertexArrayObject empty_vertex_array_;
  QSize size_;
  double pixel_ratio_ = 1;
};

}  // namespace whittle::ui
