#pragma once

#include <QPainter>

#include "ui/tools/depth_adjuster.h"
#include "ui/tools/exact_tool.h"

namespace whittle::ui {

/// Displays and drags the handles of a `DepthAdjuster` in one viewport. They lie on the adjustment's axis, or on a
/// slider at the viewport's right edge if the view looks along that axis.
class DepthHandleTool {
 public:
  /// `adjuster` must outlive the tool.
  explicit DepthHandleTool(DepthAdjuster& adjuster) : adjuster_(adjuster) {}

  /// Returns the widget position of each handle that is displayed.
  [[nodiscard]] std::vector<std::pair<DepthHandle, QPointF>> compute_handle_positions(
      const RenderScene& scene, const Projection& projection) const;
  [[nodiscard]] std::optional<DepthHandle> pick_handle(const PointerEvent& event) const;

  /// Starts to drag the handle at the cursor. Returns false if there is none.
  [[nodiscard]] bool handle_press(const PointerEvent& event);
  /// Snaps the handle to the shape's faces, unless Ctrl is held.
  void handle_move(const QPointF& position, Qt::KeyboardModifiers modifiers);
  void handle_release();
  /// Steps the handle at the cursor, or with Ctrl the far one. Returns false if neither applies.
  [[nodiscard]] bool handle_wheel(const PointerEvent& event, double step_count);
  void cancel();

  [[nodiscard]] bool is_dragging() const { return drag_.has_value(); }
  void paint_handles(QPainter& painter, const RenderScene& scene, const Projection& projection,
                     const QColor& text_color) const;

 private:
  struct HandleDrag {
    DepthHandle handle;
    QPointF press_position;
    QPointF step_px;  // Per meter.
    double initial_offset_m;
    AxisSnapper snapper;
    bool has_moved = false;
  };

  DepthAdjuster& adjuster_;
  std::optional<HandleDrag> drag_;
  std::optional<DepthHandle> wheel_handle_;
  QPointF wheel_position_;
};

}  // namespace whittle::ui
