#pragma once

#include "core/annotation/predictor.h"
#include "core/input/photo_models.h"
#include "core/io/requests.h"

namespace whittle::ui {

[[nodiscard]] bool has_display();

/// Runs `task` while a `QApplication` exists. Shows an error dialog and throws `InputError` if OpenGL 3.3 is missing.
void run_in_application(const std::function<void()>& task);

/// What the window opens at startup: nothing, a request, or a path that is handled like a dropped file.
using StartupInput = std::variant<std::monostate, Request, std::filesystem::path>;

/// Shows the window, and returns when it is closed.
void run_window(const std::shared_ptr<const ShapePredictor>& predictor, const PhotoKit& photo_models,
                const StartupInput& startup_input);

}  // namespace whittle::ui
