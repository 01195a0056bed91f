#include "core/annotation/tools/apply_tool.h"

#include "core/annotation/constraints/pin_constraints.h"

namespace whittle {

ShapeState apply_tool_edit(const ShapeState& state, const ToolEdit& tool, const std::optional<Plane>& mirror) {
  return std::visit([&](const auto& alternative) { return apply_tool(state, alternative, mirror); }, tool);
}

Points filter_pins_after_tool(Points positions_m, ShapeState state_before, const ShapeState& state_after) {
  if (!positions_m.empty() && state_before.grid != state_after.grid) {
    state_before.shape =
        std::make_shared<SdfVolume>(resample_volume(*state_before.shape, state_before.grid, state_after.grid));
    state_before.grid = state_after.grid;
  }
  return filter_unaffected_pins(std::move(positions_m), state_before, state_after);
}

}  // namespace whittle
