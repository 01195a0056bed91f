#pragma once

#include "ui/view/navigation.h"

namespace whittle::ui {

struct BrushOptions {
  int width_px = 16;
  bool is_lasso = false;
  bool should_queue_strokes = false;  ///< Strokes are applied only by a `Predict` action.
};

/// Turns a press, move and release into a scribble. `pressure` is a stylus pressure in [0, 1].
class ScribbleTool {
 public:
  void handle_press(const Projection& projection, const QPointF& position, StrokeMode mode, const BrushOptions& brush,
                    std::optional<double> pressure = std::nullopt);
  /// While `is_straight`, the stroke continues as one line. A lasso that is straight from its start is a rectangle.
  void handle_move(const QPointF& position, bool is_straight, double pressure = 1);
  /// Ends the stroke and returns it, or nullopt if no stroke was in progress.
  [[nodiscard]] std::optional<Scribble> handle_release();
  void cancel() { scribble_.reset(); }

  /// The scribble in progress, if any.
  [[nodiscard]] const std::optional<Scribble>& active_scribble() const { return scribble_; }

 private:
  std::optional<Scribble> scribble_;
  Projection projection_;
  std::size_t freehand_point_count_ = 0;  // The points before the straight part.
  QPointF last_position_;
  bool has_pressure_ = false;
};

}  // namespace whittle::ui
