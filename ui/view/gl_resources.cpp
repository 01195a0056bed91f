#include "ui/view/gl_resources.h"

namespace whittle::ui {

void build_shader_program(QOpenGLShaderProgram& program, const QString& name) {
  program.addShaderFromSourceFile(QOpenGLShader::Vertex, ":/shaders/" + name + ".vert");
  program.addShaderFromSourceFile(QOpenGLShader::Fragment, ":/shaders/" + name + ".frag");
  program.link();
}

void GpuMesh::upload(const VertexData& vertex_data, QOpenGLShaderProgram& program) {
  const QOpenGLVertexArrayObject::Binder binder(&vertex_array);
  upload_buffer(vertex_buffer, vertex_data.vertices);
  upload_buffer(index_buffer, vertex_data.faces);
  for (const int attribute : {0, 1}) {
    program.enableAttributeArray(attribute);
    program.setAttributeBuffer(attribute, GL_FLOAT, attribute * static_cast<int>(sizeof(Eigen::Vector3f)), 3,
                               sizeof(VertexData::Vertex));
  }
  element_count =
      static_cast<int>(vertex_data.faces.empty() ? vertex_data.vertices.size() : 3 * vertex_data.faces.size());
}

RenderTarget::RenderTarget() {
  initializeOpenGLFunctions();
  build_shader_program(postprocess_program_, "postprocess");
  glGenTextures(1, &depth_texture_);
}

// The framebuffers never shrink, because views of different sizes share them.
void RenderTarget::ensure_capacity() {
  if (scene_framebuffer_ && size_.boundedTo(scene_framebuffer_->size()) == size_) return;
  const QSize capacity = scene_framebuffer_ ? size_.expandedTo(scene_framebuffer_->size()) : size_;
  output_framebuffer_ = std::make_unique<QOpenGLFramebufferObject>(capacity);
  scene_framebuffer_ = std::make_unique<QOpenGLFramebufferObject>(capacity);
  scene_framebuffer_->bind();
  glBindTexture(GL_TEXTURE_2D, depth_texture_);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT32F, capacity.width(), capacity.height(), 0, GL_DEPTH_COMPONENT,
               GL_FLOAT, nullptr);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, depth_texture_, 0);
}

void RenderTarget::begin_frame(const QSizeF& size, double pixel_ratio) {
  size_ = (size * pixel_ratio).toSize();
  pixel_ratio_ = pixel_ratio;
  ensure_capacity();
  scene_framebuffer_->bind();
  glViewport(0, 0, size_.width(), size_.height());
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  glEnable(GL_DEPTH_TEST);
  glEnable(GL_PROGRAM_POINT_SIZE);
}

QImage RenderTarget::finish_frame(double feature_px, double feature_depth) {
  glDisable(GL_DEPTH_TEST);
  output_framebuffer_->bind();
  postprocess_program_.bind();
  glActiveTexture(GL_TEXTURE1);
  glBindTexture(GL_TEXTURE_2D, depth_texture_);
  glActiveTexture(GL_TEXTURE0);
  glBindTexture(GL_TEXTURE_2D, scene_framebuffer_->texture());
  postprocess_program_.setUniformValue("depth_texture", 1);
  glUniform2i(postprocess_program_.uniformLocation("viewport_size"), size_.width(), size_.height());
  postprocess_program_.setUniformValue("feature_px", static_cast<float>(feature_px));
  postprocess_program_.setUniformValue("feature_depth", static_cast<float>(feature_depth));
  const QOpenGLVertexArrayObject::Binder binder(&empty_vertex_array_);
  glDrawArrays(GL_TRIANGLES, 0, 3);
  glBindTexture(GL_TEXTURE_2D, 0);
  QImage image(size_, QImage::Format_ARGB32_Premultiplied);
  glReadPixels(0, 0, size_.width(), size_.height(), GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV, image.bits());
  image.setDevicePixelRatio(pixel_ratio_);
  return image;
}

}  // namespace whittle::ui
