#pragma once

#include "ui/tools/view_geometry.h"

namespace whittle::ui {

/// The cursor in a viewport. `scene` is never null.
struct PointerEvent {
  std::shared_ptr<const RenderScene> scene;
  Projection projection;
  QPointF position;
  Qt::KeyboardModifiers modifiers;
};

/// Turns a press, move and release into one `ToolEdit`.
class ExactTool {
 public:
  virtual ~ExactTool() = default;

  /// `is_over_view` is false once the cursor has left the viewport.
  virtual void handle_hover(const PointerEvent& /*event*/, bool /*is_over_view*/) {}
  /// Starts a gesture, unless the tool does not apply at the cursor.
  void handle_press(const PointerEvent& event) {
    if (begin_gesture(event)) press_event_ = event;
  }
  void handle_move(const QPointF& position, Qt::KeyboardModifiers modifiers) {
    if (press_event_) update_gesture(*press_event_, position, modifiers);
  }
  /// Ends the gesture and returns its edit, if it has one.
  [[nodiscard]] std::optional<ToolEdit> handle_release() {
    std::optional<ToolEdit> finished_edit = std::move(preview_.edit);
    cancel();
    return finished_edit;
  }
  void cancel() {
    press_event_.reset();
    preview_ = {};
  }

  /// What the viewport displays for the hovered surface or the gesture in progress.
  struct Preview {
    std::optional<ToolEdit> edit;  ///< The edit that a release would return.
    std::shared_ptr<const Highlight> highlight;
    Points guide_line;              ///< A polyline in world meters.
    std::vector<double> lengths_m;  ///< The dimensions to display at the cursor.
  };
  [[nodiscard]] const Preview& preview() const { return preview_; }
  [[nodiscard]] bool is_in_gesture() const { return press_event_.has_value(); }

 protected:
  /// Returns whether a gesture starts at `event`.
  [[nodiscard]] virtual bool begin_gesture(const PointerEvent& event) = 0;
  virtual void update_gesture(const PointerEvent& press_event, const QPointF& position,
                              Qt::KeyboardModifiers modifiers) = 0;
  [[nodiscard]] Preview& mutable_preview() { return preview_; }

 private:
  std::optional<PointerEvent> press_event_;
  Preview preview_;
};

/// Returns a tool that draws the cross-section of a primitive on the face under the cursor, or else in the object's
/// axis-aligned plane that faces the viewer. The primitive's `up` is that plane's normal. Shift makes the sides equal,
/// and Ctrl disables snapping.
[[nodiscard]] std::unique_ptr<ExactTool> make_primitive_tool(PrimitiveKind kind, bool is_subtracted);

/// Returns a tool that cuts along the lines of sight through a dragged line. It removes the side with less surface, or
/// with Ctrl the other one.
[[nodiscard]] std::unique_ptr<ExactTool> make_cut_tool();

/// Returns a tool that drags the flat face under the cursor along its normal. Ctrl disables snapping.
[[nodiscard]] std::unique_ptr<ExactTool> make_push_pull_tool();

/// Returns a tool that paints a path on the visible surface. For `BrushMode::kFreeze` it highlights the locked region.
[[nodiscard]] std::unique_ptr<ExactTool> make_surface_brush_tool(BrushMode mode, int width_px);

}  // namespace whittle::ui
