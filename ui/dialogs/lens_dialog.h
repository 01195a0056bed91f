#pragma once

#include <QWidget>

#include "ui/render_scene.h"

namespace whittle::ui {

/// Prompts for the focal length and the tilt of the photo of `scene`, and draws the vertical lines that they imply on
/// it. Returns the fields that the user changed, or `std::nullopt` if there are none or the dialog is canceled.
[[nodiscard]] std::optional<CorrectCamera> prompt_camera_correction(QWidget& parent, const RenderScene& scene);

}  // namespace whittle::ui
