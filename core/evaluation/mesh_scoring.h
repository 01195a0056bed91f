#pragma once

#include <Eigen/Core>
#include <filesystem>
#include <optional>

namespace whittle {

/// Returns, as CSV, the metrics of the mesh at `prediction_path` against the one at `ground_truth_path`, without
/// alignment. For directories, files are paired by relative path, ignoring extensions. `up` only determines how the
/// ground truth's longest side is measured, and defaults to the file format's convention. Throws `InputError` if a mesh
/// is invalid or does not have exactly one match.
[[nodiscard]] std::string score_mesh_files(const std::filesystem::path& prediction_path,
                                           const std::filesystem::path& ground_truth_path,
                                           const std::optional<Eigen::Vector3d>& up);

}  // namespace whittle
