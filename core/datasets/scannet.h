#pragma once

// A ScanNet scene's mesh and labels (Dai et al. 2017).

#include <filesystem>

#include "core/room/room.h"

namespace whittle {

/// The files of a scene. A path is empty if the file is absent.
struct SceneFiles {
  std::string name;
  std::filesystem::path mesh;
  std::filesystem::path labels;  ///< The decimated mesh with an NYU40 id per vertex.
  std::filesystem::path segments;
  std::filesystem::path aggregation;
  std::filesystem::path metadata;
  std::filesystem::path stream;
};

/// `path` is the directory, the mesh or the .sens file of a scene. For any other `path`, all members are empty.
[[nodiscard]] SceneFiles find_scene_files(const std::filesystem::path& path);

/// Reads the mesh of `scene`, and its instances or else its NYU40 classes. Throws `InputError` for inconsistent files.
[[nodiscard]] RoomInput read_scannet_scene(const SceneFiles& scene);

/// Returns the transform from the mesh frame to the wall-aligned frame, if `scene.metadata` has one.
[[nodiscard]] std::optional<Eigen::Isometry3d> read_axis_alignment(const SceneFiles& scene);

}  // namespace whittle
