#pragma once

#include <QWidget>

#include "ui/render_scene.h"

namespace whittle::ui {

/// Thumbnails of a photo's 2.5D sketch: depth, normals and silhouette. The widget is transparent to mouse events.
class SketchPreview : public QWidget {
  Q_OBJECT

 public:
  explicit SketchPreview(QWidget* parent);

  /// Shows the sketch of `scene`. `scene` may be null, or have no sketch.
  void set_scene(const RenderScene* scene);
  [[nodiscard]] bool has_sketch() const { return !images_.empty(); }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  std::weak_ptr<const Observation> observation_;
  std::vector<QImage> images_;
};

}  // namespace whittle::ui
