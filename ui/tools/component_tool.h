#pragma once

#include "ui/view/navigation.h"

namespace whittle::ui {

/// Highlights the connected component under the cursor, and turns a click into its removal.
class ComponentTool {
 public:
  void handle_hover(const Mesh& mesh, const Projection& projection, const QPointF& position);
  /// Returns the action that removes the hovered component, or nullopt if there is none.
  [[nodiscard]] std::optional<DropPiece> get_removal() const { return removal_; }
  void cancel() { *this = {}; }

  /// Null unless the hovered component has fewer than half of the mesh's vertices.
  [[nodiscard]] const std::shared_ptr<const Highlight>& highlight() const { return highlight_; }

 private:
  std::optional<DropPiece> removal_;
  std::shared_ptr<const Highlight> highlight_;
};

}  // namespace whittle::ui
