#pragma once

// 2D overlays that are painted under and over the rendered shape.

#include <QPainter>

#include "ui/view/display_options.h"
#include "ui/view/navigation.h"

namespace whittle::ui {

void paint_photo(QPainter& painter, const QImage& photo, const Projection& projection);

/// Paints a grid under the object, and a scale bar with the length of one grid cell.
void paint_floor_grid(QPainter& painter, const RenderScene& scene, const Projection& projection,
                      const QColor& text_color);

/// Paints the outline of `plane` around the object.
void paint_plane_outline(QPainter& painter, const Plane& plane, const QColor& color, const RenderScene& scene,
                         const Projection& projection);

/// Paints `lengths_m`, separated by multiplication signs, in a label beside the widget `position`.
void paint_lengths(QPainter& painter, const std::vector<double>& lengths_m, const QPointF& position,
                   const RenderScene& scene);

/// Paints `operation`. A scribble from another view is reprojected at the depth of the object's center.
void paint_edit_operation(QPainter& painter, const EditOperation& operation, const RenderScene& scene,
                          const Projection& projection);

void paint_legend(QPainter& painter, ColorMode color_mode, const RenderScene& scene, const QSizeF& widget_size,
                  const QColor& text_color);

}  // namespace whittle::ui
