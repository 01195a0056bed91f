#include "ui/view/render_thread.h"

#include <QOpenGLContext>

#include "ui/room/room_renderer.h"
#include "ui/view/renderer.h"

namespace whittle::ui {
namespace {

QSurfaceFormat make_required_surface_format() {
  QSurfaceFormat format;
  format.setRenderableType(QSurfaceFormat::OpenGL);
  format.setVersion(3, 3);
  format.setProfile(QSurfaceFormat::CoreProfile);
  return format;
}

}  // namespace

bool has_opengl() {
  QOpenGLContext probe_context;
  probe_context.setFormat(make_required_surface_format());
  return probe_context.create() && probe_context.format().version() >= make_required_surface_format().version();
}

struct RenderThread::RenderContext {
  explicit RenderContext(QOffscreenSurface& surface) {
    context.setFormat(make_required_surface_format());
    is_current = context.create() && context.makeCurrent(&surface);
  }

  QOpenGLContext context;
  bool is_current = false;
  // Each renderer is created on first use.
  std::optional<Renderer> renderer;
  std::optional<RoomRenderer> room_renderer;
};

RenderThread::RenderThread() {
  surface_.setFormat(make_required_surface_format());
  surface_.create();
  worker_.moveToThread(&thread_);
  thread_.start();
}

RenderThread::~RenderThread() {
  QMetaObject::invokeMethod(&worker_, [this] {
    context_.reset();
    thread_.quit();
  });
  thread_.wait();
}

template <typename RendererType, typename RenderRequest>
void RenderThread::render_async(std::optional<RendererType> RenderContext::* renderer_member, RenderRequest request,
                                std::function<void(QImage)> on_finished) {
  QMetaObject::invokeMethod(
      &worker_, [this, renderer_member, request = std::move(request), on_finished = std::move(on_finished)] {
        if (!context_) context_ = std::make_unique<RenderContext>(surface_);
        std::optional<RendererType>& renderer = *context_.*renderer_member;
        if (context_->is_current && !renderer) renderer.emplace();
        const QImage image = renderer ? renderer->render_image(request) : QImage();
        QMetaObject::invokeMethod(this, [on_finished, image] { on_finished(image); });
      });
}

void RenderThread::render_async(ShapeRenderRequest request, std::function<void(QImage)> on_finished) {
  render_async(&RenderContext::renderer, std::move(request), std::move(on_finished));
}

void RenderThread::render_async(RoomRenderRequest request, std::function<void(QImage)> on_finished) {
  render_async(&RenderContext::room_renderer, std::move(request), std::move(on_finished));
}

}  // namespace whittle::ui
