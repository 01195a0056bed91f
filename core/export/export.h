#pragma once

#include "core/export/export_options.h"
#include "core/formats/mesh_writers.h"
#include "core/project/project.h"

namespace whittle {

/// Returns the sanitized label of `object` joined with its id, for use as a file or node name.
[[nodiscard]] std::string make_export_name(const ObjectInfo& object);

[[nodiscard]] const char* describe_units(const Observation& observation);

/// Throws `InputError` unless the units of `observation` are meters.
void check_metric_scale(const Observation& observation);

/// Writes `object_ids` into one file, skipping empty meshes. The first object defines the coordinate frame.
/// Throws `InputError` if `request.frame` is undefined for that object, or if `write_meshes` fails.
void export_objects(const Project& project, const std::vector<int>& object_ids, const GeometryLoader& load_geometry,
                    Export request, const Progress& progress);

}  // namespace whittle
