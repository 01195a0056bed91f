#pragma once

#include "core/synthesis/virtual_sensor.h"

namespace whittle {

/// Renders `mesh` in `color`, lit from above `camera`, over `background`, which must have the camera's image size.
[[nodiscard]] Image<Rgb> render_shaded_preview(const Mesh& mesh, const VirtualCamera& camera, const Rgb& color,
                                               Image<Rgb> background);

/// All `images` must have the same height.
[[nodiscard]] Image<Rgb> concatenate_horizontally(const std::vector<Image<Rgb>>& images);

}  // namespace whittle
