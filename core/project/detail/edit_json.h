#pragma once

// JSON serialization of edits, shared by scripts and project files.

#include "core/annotation/edit.h"
#include "core/formats/detail/geometry_json.h"

namespace whittle {

/// Returns `std::nullopt` if the "op" field of `request` does not name an edit operation.
[[nodiscard]] std::optional<EditOperation> parse_edit_operation(const JsonField& request,
                                                                const std::optional<View>& photo_view);

[[nodiscard]] Json to_json(const EditOperation& operation);

}  // namespace whittle
