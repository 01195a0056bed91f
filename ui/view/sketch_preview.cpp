#include "ui/view/sketch_preview.h"

#include <QPainter>

#include "ui/image_conversion.h"

namespace whittle::ui {
namespace {

constexpr int kSketchTileSizePx = 128;
constexpr int kSketchTileSpacingPx = 4;
constexpr Rgb kSketchBackgroundColor{24, 24, 28};

std::vector<QImage> render_sketch_images(const DepthFrame& sketch) {
  Eigen::AlignedBox<float, 1> depth_range;
  const std::vector<PixelLabel>& pixel_labels = sketch.labels.pixels;
  for (std::size_t i = 0; i < pixel_labels.size(); ++i) {
    if (pixel_labels[i] == PixelLabel::kObject) depth_range.extend(Eigen::Vector<float, 1>(sketch.depth_m.pixels[i]));
  }
  Image<Rgb> depth(sketch.labels.width, sketch.labels.height, kSketchBackgroundColor);
  Image<Rgb> normals = depth;
  Image<Rgb> silhouette = depth;
  for (std::size_t i = 0; i < pixel_labels.size(); ++i) {
    if (pixel_labels[i] == PixelLabel::kUncertain) silhouette.pixels[i] = {95, 95, 105};
    if (pixel_labels[i] != PixelLabel::kObject) continue;
    const float normalized_depth = (sketch.depth_m.pixels[i] - depth_range.min()[0]) / (depth_range.sizes()[0] + 1e-9F);
    depth.pixels[i] = to_rgb(Eigen::Array3f(255, 240, 170) + (normalized_depth * Eigen::Array3f(-200, -180, -20)));
    normals.pixels[i] = sketch.photo.pixels[i];
    silhouette.pixels[i] = {255, 255, 255};
  }
  return {to_qimage(depth), to_qimage(normals), to_qimage(silhouette)};
}

}  // namespace

SketchPreview::SketchPreview(QWidget* parent) : QWidget(parent) {
  setAttribute(Qt::WA_TransparentForMouseEvents);
  setAccessibleName(tr("2.5D sketch"));
  setFixedHeight(kSketchTileSizePx);
}

void SketchPreview::set_scene(const RenderScene* scene) {
  const std::shared_ptr<const Observation> observation = scene != nullptr ? scene->snapshot.state.observation : nullptr;
  if (observation && observation == observation_.lock()) return;
  observation_ = observation;
  images_ = observation && observation->sketch ? render_sketch_images(*observation->sketch) : std::vector<QImage>();
  update();
}

void SketchPreview::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::SmoothPixmapTransform);
  painter.setPen(QColor(220, 220, 220));
  const std::array names{tr("Depth"), tr("Normals"), tr("Silhouette")};
  const int tile_size_px = std::min(kSketchTileSizePx, (width() - (2 * kSketchTileSpacingPx)) / 3);
  for (int i = 0; i < std::ssize(images_); ++i) {
    const QRect tile_rect(i * (tile_size_px + kSketchTileSpacingPx), height() - tile_size_px, tile_size_px,
                          tile_size_px);
    painter.drawImage(tile_rect, images_[i]);
    painter.drawText(tile_rect.adjusted(3, 0, 0, -1), Qt::AlignBottom, names[i]);
  }
}

}  // namespace whittle::ui
