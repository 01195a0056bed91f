#pragma once

#include <Eigen/Geometry>
#include <filesystem>
#include <vector>

namespace whittle {

/// The Scan2CAD (Avetisyan et al. 2019) alignment of a ShapeNet model to a scan.
struct CadAlignment {
  std::filesystem::path path;
  Eigen::Affine3d world_from_model;
  Eigen::AlignedBox3d box;  ///< In the model's frame.
};

/// Returns the alignments for `scene_name`, or none if both paths are empty or the scene is not listed.
/// Throws `InputError` if only one path is set, or the file is invalid.
[[nodiscard]] std::vector<CadAlignment> read_cad_alignments(const std::filesystem::path& annotations_path,
                                                            const std::filesystem::path& shapenet_directory,
                                                            const std::string& scene_name);

}  // namespace whittle
