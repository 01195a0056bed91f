#pragma once

#include "ui/commands.h"

namespace whittle::ui {

/// Lists `actions` with their shortcuts, and lets the user edit the shortcuts.
void show_shortcut_dialog(ActionRegistry& actions, QWidget* parent);

}  // namespace whittle::ui
