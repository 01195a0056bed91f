#pragma once

#include <filesystem>
#include <set>

#include "core/geometry/mesh.h"

namespace whittle {

inline constexpr std::size_t kMaxMeshCount = 1'000'000;

enum class UpAxis : std::uint8_t { kY, kZ };

/// Rotates `mesh` so that its `up` axis becomes +z.
[[nodiscard]] Mesh rotate_to_z_up(Mesh mesh, UpAxis up);

/// Reads a mesh and rotates its `up` axis to +z. Throws `InputError` as `read_mesh` does.
[[nodiscard]] Mesh read_z_up_mesh(const std::filesystem::path& path, UpAxis up);

/// Lists the mesh files in `directory` recursively. Throws `InputError` if it is not a directory, or contains more than
/// `max_count` of them.
[[nodiscard]] std::set<std::filesystem::path> list_mesh_files(const std::filesystem::path& directory,
                                                              std::size_t max_count);

}  // namespace whittle
