#include "ui/tools/tools.h"

namespace whittle::ui {

std::unique_ptr<ExactTool> make_exact_tool(const ToolOptions& options) {
  switch (options.tool) {
    case Tool::kBox:
      return make_primitive_tool(PrimitiveKind::kBox, options.is_subtracting);
    case Tool::kCylinder:
      return make_primitive_tool(PrimitiveKind::kCylinder, options.is_subtracting);
    case Tool::kCut:
      return make_cut_tool();
    case Tool::kPushPull:
      return make_push_pull_tool();
    case Tool::kSmooth:
      return make_surface_brush_tool(BrushMode::kSmooth, options.surface_brush_width_px);
    case Tool::kFlatten:
      return make_surface_brush_tool(BrushMode::kFlatten, options.surface_brush_width_px);
    case Tool::kFreeze:
      return make_surface_brush_tool(BrushMode::kFreeze, options.surface_brush_width_px);
    default:
      return nullptr;
  }
}

}  // namespace whittle::ui
