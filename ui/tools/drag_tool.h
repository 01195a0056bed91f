#pragma once

#include "ui/view/navigation.h"

namespace whittle::ui {

struct DragOptions {
  double radius_voxels = kDefaultInfluenceRadius;  ///< The influence radius.
  bool is_along_normal = false;                    ///< If false, the vertex moves in the screen plane.
};

/// Highlights the vertex under the cursor with its influence region, and turns a press, move and release into a drag.
class DragTool {
 public:
  void handle_hover(const RenderScene& scene, const Projection& projection, const QPointF& position,
                    const DragOptions& options);
  /// Starts a drag at the hovered vertex, if there is one.
  void handle_press(const QPointF& position);
  void handle_move(const Projection& projection, const QPointF& position, bool is_along_normal);
  /// Ends the drag and returns it. Returns nullopt if no drag was in progress or the cursor has not moved.
  [[nodiscard]] std::optional<Drag> handle_release();
  /// Discards the drag and the hovered vertex.
  void cancel() { *this = {}; }

  [[nodiscard]] bool is_dragging() const { return press_position_.has_value(); }
  /// Returns the drag in progress, or nullopt until the cursor has moved.
  [[nodiscard]] std::optional<Drag> get_active_drag() const;
  /// Returns the drag in progress, or a zero-length drag at the hovered vertex.
  [[nodiscard]] const std::optional<Drag>& drag_handle() const { return drag_; }
  /// Null if no vertex is hovered over.
  [[nodiscard]] const std::shared_ptr<const Highlight>& highlight() const { return highlight_; }

 private:
  std::optional<Drag> drag_;  // Has zero length until the cursor moves.
  Eigen::Vector3d normal_ = Eigen::Vector3d::Zero();
  std::shared_ptr<const Highlight> highlight_;
  std::optional<QPointF> press_position_;
};

}  // namespace whittle::ui
