#pragma once

#include "ui/commands.h"
#include "ui/controller.h"

namespace whittle::ui {

class Viewport;

/// Adds the actions "front", which sets the object's front to the direction of `main_view`, and "lens", which corrects
/// a photo's camera, to `menu`. All parameters must outlive the actions.
void add_orientation_commands(Controller& controller, ActionRegistry& actions, QMenu& menu, Viewport& main_view);

/// Enables those actions where they apply. Both are disabled unless `is_editable`.
void update_orientation_commands(const Controller& controller, const ActionRegistry& actions, bool is_editable);

}  // namespace whittle::ui
