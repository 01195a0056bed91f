#pragma once

#include "ui/render_scene.h"

namespace whittle::ui {

/// The surfaces that bound the material which an edit added and removed, in the display frame.
struct ShapeChange {
  VertexData added;
  VertexData removed;
};

/// Returns the faces at which the surface moved by more than about a voxel from `before` to `after`. Returns null if
/// there are none, or if the scenes have different observations.
[[nodiscard]] std::shared_ptr<const ShapeChange> compute_shape_change(const RenderScene& before,
                                                                      const RenderScene& after);

}  // namespace whittle::ui
