#pragma once

// JSON serialization of matrices, intrinsics and views.

#include "core/formats/detail/json_field.h"
#include "core/geometry/camera.h"

namespace whittle {

[[nodiscard]] Intrinsics parse_intrinsics(const JsonField& field);
[[nodiscard]] Eigen::Matrix4d parse_matrix(const JsonField& field);
/// Parses a view object, or the string "photo", which selects `photo_view`.
[[nodiscard]] View parse_view(const JsonField& field, const std::optional<View>& photo_view);

[[nodiscard]] Json to_json(const Eigen::Matrix4d& matrix);
[[nodiscard]] Json to_json(const View& view);

}  // namespace whittle
