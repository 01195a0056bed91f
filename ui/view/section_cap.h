#pragma once

#include <QPainter>

#include "ui/view/navigation.h"

namespace whittle::ui {

/// Returns `section_plane` with its normal toward the viewer, on whose side the shape is hidden. Returns `std::nullopt`
/// if `view` shows the whole shape, because it is a perspective view or is nearly parallel to the plane.
[[nodiscard]] std::optional<Plane> orient_section_plane(const std::optional<Plane>& section_plane, const View& view);

/// Returns the closed contours in which `plane` intersects the closed `mesh`.
[[nodiscard]] std::vector<Points> slice_mesh(const Mesh& mesh, const Plane& plane);

/// Paints the hatched cross-section of `mesh` in `plane`.
void paint_section_cap(QPainter& painter, const Mesh& mesh, const Plane& plane, const Projection& projection);

}  // namespace whittle::ui
