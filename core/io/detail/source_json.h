#pragma once

// JSON parsing of input sources.

#include "core/datasets/detail/dataset_json.h"
#include "core/input/source.h"

namespace whittle {

// Both functions return `std::nullopt` if `request` lacks the field.
[[nodiscard]] std::optional<Eigen::Matrix4d> parse_pose(const JsonField& request);
[[nodiscard]] std::optional<int> parse_mask_id(const JsonField& request);

/// Parses an "open" request that has no "dataset" field.
[[nodiscard]] Source parse_source(const JsonField& request);
[[nodiscard]] MeshSource parse_mesh_source(const JsonField& request);

}  // namespace whittle
