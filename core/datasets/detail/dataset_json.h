#pragma once

// The JSON form of a dataset source, which scripts and project files share.

#include "core/datasets/dataset_source.h"
#include "core/formats/camera_files.h"
#include "core/formats/detail/json_field.h"

namespace whittle {

/// Returns the `units` field of `request` in meters, or nullopt if it is absent.
[[nodiscard]] std::optional<double> parse_units(const JsonField& request);
/// Returns the normalized `up` field of `request`, or nullopt if it is absent.
[[nodiscard]] std::optional<Eigen::Vector3d> parse_up(const JsonField& request);
/// Parses the `intrinsics` field of `request` (four numbers or a path), with the `intrinsics_size` that they are for.
[[nodiscard]] CameraFile parse_camera(const JsonField& request);

[[nodiscard]] DatasetSource parse_dataset(const JsonField& request);
[[nodiscard]] Json to_json(const DatasetSource& source);

}  // namespace whittle
