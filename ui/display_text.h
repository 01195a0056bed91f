#pragma once

// Converts core values to user-visible text.

#include <QString>

#include "core/annotation/history.h"
#include "core/project/object_info.h"

namespace whittle::ui {

[[nodiscard]] QString get_display_name(Status status);
[[nodiscard]] QString get_display_name(StepKind kind);
/// Returns the label of `object`. Without a label, returns its id if it is from a room, and otherwise its file name.
[[nodiscard]] QString get_object_title(const ObjectInfo& object);
/// Formats `length_m` in the user's locale, in mm, cm or m depending on its magnitude.
[[nodiscard]] QString format_length(double length_m);
/// Returns the core error `message` capitalized and with a final period.
[[nodiscard]] QString format_error_message(const QString& message);

}  // namespace whittle::ui
