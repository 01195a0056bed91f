#pragma once

#include "core/formats/mesh_writers.h"

namespace whittle {

/// Encodes `meshes` as binary glTF 2.0, with one node per mesh and `metadata` in the asset's `extras`.
[[nodiscard]] std::string encode_glb(std::span<const NamedMesh> meshes, const CoordinateMetadata& metadata);

}  // namespace whittle
