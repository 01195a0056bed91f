#pragma once

#include "core/datasets/dataset_source.h"
#include "core/formats/cloud_files.h"
#include "core/room/room.h"

namespace whittle {

/// Returns a scan with the vertices of `file` in order, its faces, and its instances or else its classes. Labels get
/// NYU40 names if `has_nyu40_labels`. If a mesh has no normals, they are computed from its faces.
[[nodiscard]] RoomInput make_scan(CloudFile file, bool has_nyu40_labels);

/// Reads the point cloud or mesh at `source.path` in meters, without non-finite points.
/// Throws `InputError` for an invalid file, and `ParameterError` if its extent is outside `kRoomSizeLimits`.
[[nodiscard]] RoomInput read_scan_file(const DatasetSource& source);

/// Returns whether `label` is "floor", "wall" or "ceiling".
[[nodiscard]] bool is_structure_label(std::string_view label);

}  // namespace whittle
