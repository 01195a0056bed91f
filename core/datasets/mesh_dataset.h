#pragma once

#include "core/formats/mesh_directory.h"
#include "core/synthesis/shape_pack.h"

namespace whittle {

/// Packs every mesh under `directory`, grouped by top-level subdirectory and rotated from `up` to +z. Logs and skips
/// unreadable files. Throws `InputError` if there is no readable mesh, or more than `max_count` files.
[[nodiscard]] ShapePack pack_mesh_directory(const std::filesystem::path& directory, UpAxis up,
                                            std::size_t max_count = kMaxMeshCount);

}  // namespace whittle
