#pragma once

#include <CLI/CLI.hpp>

#include "core/datasets/mesh_dataset.h"

namespace whittle {

/// The options for a mesh directory. CLI11 stores pointers to the members, so do not move the object before parsing.
class MeshDirectoryOptions {
 public:
  explicit MeshDirectoryOptions(CLI::App& command) {
    CLI::Option* meshes_option =
        command.add_option("--meshes", directory_, "Mesh directory, with one subdirectory per class");
    // `--mesh-up` has no default, because a wrong up axis would silently degrade the trained network.
    meshes_option->needs(command.add_option("--mesh-up", up_axis_name_, "Up axis of the meshes; y for ShapeNet")
                             ->transform(CLI::IsMember({"y", "z"}, CLI::ignore_case)));
  }

  /// Returns an empty pack if `--meshes` is not set.
  [[nodiscard]] ShapePack read_shape_pack(std::size_t max_mesh_count = kMaxMeshCount) const {
    return directory_.empty()
               ? ShapePack()
               : pack_mesh_directory(directory_, up_axis_name_ == "y" ? UpAxis::kY : UpAxis::kZ, max_mesh_count);
  }

 private:
  std::filesystem::path directory_;
  std::string up_axis_name_;
};

}  // namespace whittle
