#pragma once

#include "ui/tools/component_tool.h"
#include "ui/tools/drag_tool.h"
#include "ui/tools/exact_tool.h"
#include "ui/tools/scribble_tool.h"

namespace whittle::ui {

/// The tool of the left mouse button. The first three values equal those of `StrokeMode`, and those from `kBox` on are
/// the exact tools.
enum class Tool : std::uint8_t {
  kAdd,
  kErase,
  kEraseFront,
  kDrag,
  kRemoveComponent,
  kOrbit,
  kBox,
  kCylinder,
  kCut,
  kPushPull,
  kSmooth,
  kFlatten,
  kFreeze,
};

struct ToolOptions {
  Tool tool = Tool::kAdd;
  BrushOptions brush;
  DragOptions drag;
  bool is_subtracting = false;  ///< For a box or a cylinder.
  int surface_brush_width_px = 48;

  /// Returns nullopt unless `tool` draws strokes.
  [[nodiscard]] std::optional<StrokeMode> stroke_mode() const {
    return tool <= Tool::kEraseFront ? std::optional(static_cast<StrokeMode>(tool)) : std::nullopt;
  }
  [[nodiscard]] bool is_exact_tool() const { return tool >= Tool::kBox; }
  [[nodiscard]] bool is_primitive_tool() const { return tool == Tool::kBox || tool == Tool::kCylinder; }
  [[nodiscard]] bool is_surface_brush() const { return tool >= Tool::kSmooth; }
  [[nodiscard]] bool supports_section_view() const {
    return tool == Tool::kAdd || tool == Tool::kErase || tool == Tool::kOrbit;
  }
};

/// Returns null unless `options` selects an exact tool.
[[nodiscard]] std::unique_ptr<ExactTool> make_exact_tool(const ToolOptions& options);

}  // namespace whittle::ui
