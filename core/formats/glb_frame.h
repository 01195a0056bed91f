#pragma once

// glTF's up axis is +Y. A GLB in the world frame keeps its vertices in that frame, below a root node that rotates them.

#include <Eigen/Geometry>
#include <filesystem>
#include <iosfwd>
#include <optional>

namespace whittle {

inline constexpr auto kGlbRootNodeName = "world";

/// Returns a rotation that maps the unit vector `up` to +Y, or nullopt if `up` is within 5 degrees of +Y.
[[nodiscard]] std::optional<Eigen::Quaterniond> compute_upright_rotation(const Eigen::Vector3d& up);

/// The frame in which a mesh file was exported.
struct GlbFrame {
  Eigen::Affine3d frame_from_scene = Eigen::Affine3d::Identity();  ///< The inverse of the root node's rotation.
  std::optional<Eigen::Vector3d> up = std::nullopt;                ///< In the export frame.
};

/// Returns the identity and no up vector unless `path` is a GLB file that Whittle wrote.
[[nodiscard]] GlbFrame read_glb_frame(const std::filesystem::path& path);

/// Returns whether `stream`, which is at the start of a GLB file, names Whittle as the file's generator.
[[nodiscard]] bool is_whittle_glb(std::istream& stream);

}  // namespace whittle
