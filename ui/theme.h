#pragma once

#include <QColor>
#include <QIcon>

#include "core/annotation/scribble.h"
#include "core/project/object_info.h"

namespace whittle::ui {

inline constexpr QColor kDragColor(255, 170, 30);
inline constexpr QColor kSelectionColor(255, 215, 40);
inline constexpr QColor kGroundTruthColor(255, 125, 45);
inline constexpr QColor kMirrorColor(225, 90, 255);
inline constexpr QColor kSectionColor(235, 205, 140);
inline constexpr QColor kFrozenColor(60, 225, 235);

[[nodiscard]] QColor get_theme_color(StrokeMode mode);
[[nodiscard]] QColor get_theme_color(Status status);

/// Sets the style and palette of the whole application.
void apply_theme(bool is_dark);

/// Returns the icon `id` of icons.svg, or a null icon. An invalid `color` selects the theme's text color.
[[nodiscard]] QIcon make_icon(const QString& id, const QColor& color = {});

}  // namespace whittle::ui
