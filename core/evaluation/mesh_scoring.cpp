#include "core/evaluation/mesh_scoring.h"

#include <format>

#include "core/base/errors.h"
#include "core/base/escaping.h"
#include "core/evaluation/results.h"
#include "core/formats/glb_frame.h"
#include "core/formats/mesh_files.h"
#include "core/observation/sketch.h"

namespace whittle {
namespace {

namespace fs = std::filesystem;

// Returns the axes of the minimum-volume bounding box of `mesh` that is aligned with `up`, to a quarter of a degree.
Eigen::Matrix3d estimate_upright_box_axes(const Mesh& mesh, const Eigen::Vector3d& up) {
  const Points points = subsample_points(mesh.vertices, 20'000);
  std::vector<std::pair<double, double>> areas;
  const auto make_yawed_axes = [&](double yaw) -> Eigen::Matrix3d {
    return make_upright_axes(up) * Eigen::AngleAxisd(yaw, Eigen::Vector3d::UnitZ());
  };
  for (int step = 0; step < 360; ++step) {
    const double yaw = step * kDegree / 4;
    const Eigen::Matrix<double, 2, 3> horizontal_projection = make_yawed_axes(yaw).leftCols<2>().transpose();
    Eigen::AlignedBox2d footprint;
    for (const Eigen::Vector3d& point : points) footprint.extend(horizontal_projection * point);
    areas.emplace_back(footprint.volume(), yaw);
  }
  return make_yawed_axes(std::ranges::min(areas).second);
}

std::vector<std::pair<fs::path, fs::path>> match_mesh_files(const fs::path& prediction_path,
                                                            const fs::path& ground_truth_path) {
  if (!fs::is_directory(prediction_path)) return {{prediction_path, ground_truth_path}};
  const auto get_relative_stem = [](const fs::path& path, const fs::path& directory) {
    return path.lexically_relative(directory).replace_extension();
  };
  std::multimap<fs::path, fs::path> ground_truth_by_stem;
  for (const fs::path& path : list_mesh_files(ground_truth_path, kMaxMeshCount))
    ground_truth_by_stem.emplace(get_relative_stem(path, ground_truth_path), path);
  std::vector<std::pair<fs::path, fs::path>> pairs;
  for (const fs::path& path : list_mesh_files(prediction_path, kMaxMeshCount)) {
    const fs::path stem = get_relative_stem(path, prediction_path);
    if (ground_truth_by_stem.count(stem) != 1) {
      throw InputError(std::format("{} has {} meshes named {}, expected exactly 1", ground_truth_path.string(),
                                   ground_truth_by_stem.count(stem), stem.string()));
    }
    pairs.emplace_back(path, ground_truth_by_stem.find(stem)->second);
  }
  if (pairs.empty())
    throw InputError(std::format("{} contains no OBJ, PLY, STL, OFF or glTF mesh", prediction_path.string()));
  return pairs;
}

}  // namespace

std::string score_mesh_files(const fs::path& prediction_path, const fs::path& ground_truth_path,
                             const std::optional<Eigen::Vector3d>& up) {
  std::string csv = std::format("mesh{}\n", format_metric_columns());
  for (const auto& [prediction_file, ground_truth_file] : match_mesh_files(prediction_path, ground_truth_path)) {
    const Mesh mesh = read_mesh(ground_truth_file);
    const GroundTruthMesh ground_truth(
        mesh, estimate_upright_box_axes(mesh, up.value_or(get_default_mesh_up(ground_truth_file))));
    if (ground_truth.sample().points.empty())
      throw InputError(std::format("{} has no surface", ground_truth_file.string()));
    csv += std::format("{}{}\n", escape_csv_cell(prediction_file.generic_string()),
                       format_metric_cells(compute_step_score(
                           transform_mesh(read_mesh(prediction_file), read_glb_frame(prediction_file).frame_from_scene),
                           ground_truth)));
  }
  return csv;
}

}  // namespace whittle
