#pragma once

#include "core/formats/mesh_writers.h"

namespace whittle {

/// Writes the textured `meshes`, in meters with y up, as an AR Quick Look package that is anchored to the floor.
void write_usdz(std::span<const NamedMesh> meshes, const std::filesystem::path& path);

/// Returns whether `header`, the first bytes of a file, is that of a package from `write_usdz`.
[[nodiscard]] bool is_whittle_usdz_header(std::string_view header);

}  // namespace whittle
