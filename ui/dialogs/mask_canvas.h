#pragma once

#include <QThreadPool>
#include <QWidget>

#include "core/input/prompt_segmentation.h"
#include "ui/view/navigation.h"

namespace whittle::ui {

/// Displays a photo with a mask overlay, and edits the mask.
class MaskCanvas : public QWidget {
  Q_OBJECT

 public:
  enum class Tool : std::uint8_t {
    kBrush,
    kPolygon,
    kBox,
    kClicks,  ///< A click or a box is a prompt from which the whole object is segmented.
  };
  struct Options {
    Tool tool = Tool::kBrush;
    bool is_additive = true;
    int width_px = 20;
  };

  /// `mask` has the size of `photo`, or is empty. `segmenter` may be null.
  MaskCanvas(QImage photo, const Mask& mask, std::shared_ptr<const Segmenter> segmenter);

  /// Zooms to the object of `scene` instead of the whole photo.
  void zoom_to_object(const RenderScene& scene) { camera_controller_.reset(scene); }
  /// Blocks until every pending prompt has been segmented and applied.
  void wait_for_segmentation();
  void set_options(const Options& options);
  void clear_mask();
  /// Removes the last corner of an open polygon, or otherwise reverts the last edit.
  void undo_edit();
  /// Fills the open polygon, or discards it if `should_fill` is false. Returns whether a polygon was open.
  bool end_polygon(bool should_fill);

  [[nodiscard]] bool is_modified() const { return !undo_stack_.empty(); }
  [[nodiscard]] Mask get_mask() const;
  [[nodiscard]] QTransform widget_from_image() const;

 Q_SIGNALS:
  void error_changed(const QString& message);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;

 private:
  struct PromptState {
    Prompt prompt;
    std::shared_ptr<const Mask> segmented_mask;  // The result of `prompt`; null before the first prompt.
  };
  struct UndoEntry {
    QByteArray compressed_mask;
    PromptState prompt_state;
  };

  void submit_prompt(const QPointF& from, const QPointF& to, bool is_additive);
  void apply_segmentation(std::shared_ptr<const Mask> segmented_mask);
  void paint_clicks(QPainter& painter) const;
  void push_undo_entry();
  void fill_polygon(const QPolygonF& polygon);
  void draw_brush_segment(const QPointF& from, const QPointF& to);
  [[nodiscard]] QPointF map_to_image(const QPointF& position) const {
    return widget_from_image().inverted().map(position);
  }

  QImage photo_;
  QImage mask_;  // White on the object.
  PromptState prompt_state_;
  std::vector<UndoEntry> undo_stack_;
  PhotoCameraController camera_controller_;
  Options options_;
  QPolygonF corners_;  // The polygon or box in progress, in image coordinates.
  QPointF cursor_position_;
  InteractiveSegmenter segmenter_;  // Accessed only on the single thread of `thread_pool_`.
  int pending_prompt_count_ = 0;
  QThreadPool thread_pool_;  // Declared last, so that its tasks finish before the other members are destroyed.
};

}  // namespace whittle::ui
