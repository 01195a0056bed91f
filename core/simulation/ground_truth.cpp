#include "core/simulation/ground_truth.h"

#include <numeric>

#include "core/geometry/triangle_soup_sdf.h"
#include "core/observation/grid_fitting.h"

namespace whittle {
namespace {

constexpr int kMetricSampleCount = 30'000;
constexpr int kMetricCandidateCount = 5 * kMetricSampleCount;
constexpr double kFScoreThreshold = 0.02;

GroundTruthScene make_scene_with_fitted_grid(Mesh mesh, const Eigen::Matrix3d& axes) {
  const Eigen::AlignedBox3d local_bounds =
      compute_bounds(transform_mesh(mesh, Eigen::Affine3d(axes.transpose())).vertices);
  return {.mesh = std::move(mesh),
          .grid = {.axes = axes,
                   .center = axes * local_bounds.center(),
                   .voxel_m = kGridPaddingFactor * local_bounds.sizes().maxCoeff() / kGridSize}};
}

// Published metrics use independent samples, whose nearest-neighbor distances exceed those of evenly spaced samples.
PointCloud subsample_randomly(const PointCloud& cloud, Random& random) {
  std::vector<int> selected_indices(cloud.points.size());
  std::ranges::iota(selected_indices, 0);
  std::ranges::shuffle(selected_indices, random.engine());
  selected_indices.resize(std::min<std::size_t>(selected_indices.size(), kMetricSampleCount));
  std::ranges::sort(selected_indices);  // Preserves spatial locality, for cache efficiency.
  return gather_by_index(cloud, selected_indices);
}

PointCloud sample_ground_truth_points(const GroundTruthScene& scene) {
  if (!(scene.grid.voxel_m > 0)) return {};
  Random random(0);
  return subsample_randomly(
      sample_exterior_surface(scene, compute_soup_sdf(scene.mesh, scene.grid), 2 * kMetricCandidateCount, random),
      random);
}

}  // namespace

GroundTruthMesh::GroundTruthMesh(Mesh mesh, const Eigen::Matrix3d& axes)
    : scene_(make_scene_with_fitted_grid(std::move(mesh), axes)), sample_(sample_ground_truth_points(scene_)) {}

double GroundTruthMesh::longest_side_m() const { return scene_.grid.side_m() / kGridPaddingFactor; }

std::optional<SurfaceMetrics> GroundTruthMesh::compute_metrics(const Mesh& shape) const {
  Random random(1);
  PointCloud points = subsample_randomly(sample_surface(shape, kMetricCandidateCount, random), random);
  if (points.points.empty() || sample_.points.empty()) return std::nullopt;
  SurfaceMetrics metrics =
      compute_surface_metrics(SurfaceSample(std::move(points)), sample_, kFScoreThreshold * longest_side_m());
  metrics.chamfer_distance /= longest_side_m();
  return metrics;
}

PointCloud sample_exterior_surface(const GroundTruthScene& scene, const SdfVolume& sdf, int sample_count,
                                   Random& random) {
  const PointCloud candidates = sample_surface(scene.mesh, sample_count, random);
  const Eigen::Affine3d voxel_from_world = scene.grid.voxel_from_world();
  std::vector<int> exterior_indices;
  for (int i = 0; i < std::ssize(candidates.points); ++i) {
    const Eigen::Vector3d position = voxel_from_world * candidates.points[i];
    const Eigen::Vector3d normal_offset = 1.3 * scene.grid.axes.transpose() * candidates.normals[i];
    const auto is_exterior = [&](const Eigen::Vector3d& probe) { return sample_sdf(sdf, probe.cast<float>()) > 0.2F; };
    if (is_exterior(position + normal_offset) || is_exterior(position - normal_offset)) exterior_indices.push_back(i);
  }
  return gather_by_index(candidates, exterior_indices);
}

}  // namespace whittle
