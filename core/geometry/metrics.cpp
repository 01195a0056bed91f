#include "core/geometry/metrics.h"

namespace whittle {

double compute_iou(const SdfVolume& shape, const GridTransform& grid, const SdfVolume& ground_truth,
                   const GridTransform& ground_truth_grid) {
  const auto count_inside_voxels = [](const SdfVolume& volume) {
    return static_cast<double>(std::ranges::count_if(volume.cells, [](std::int8_t code) { return code < 0; }));
  };
  SdfVolume intersection = resample_volume(shape, grid, ground_truth_grid);
  std::ranges::transform(intersection.cells, ground_truth.cells, intersection.cells.begin(), std::ranges::max);
  const double shape_volume = count_inside_voxels(shape) * std::pow(grid.voxel_m / ground_truth_grid.voxel_m, 3);
  const double intersection_volume = count_inside_voxels(intersection);
  return intersection_volume / std::max(shape_volume + count_inside_voxels(ground_truth) - intersection_volume, 1.0);
}

SurfaceMetrics compute_surface_metrics(const SurfaceSample& shape, const SurfaceSample& ground_truth,
                                       double distance_threshold) {
  SurfaceMetrics metrics;
  std::vector<Eigen::Array2d> inlier_fractions;
  for (const auto& [source, target] : {std::pair{&shape, &ground_truth}, std::pair{&ground_truth, &shape}}) {
    const auto point_count = static_cast<double>(source->points.size());
    Eigen::Array2d& inlier_fraction = inlier_fractions.emplace_back(0, 0);
    for (std::size_t i = 0; i < source->points.size(); ++i) {
      const int nearest_index = target->tree.find_nearest_index(source->points[i]);
      const double distance = (source->points[i] - target->points[nearest_index]).norm();
      metrics.chamfer_distance += distance / point_count;
      inlier_fraction +=
          (distance < Eigen::Array2d(distance_threshold, 5 * distance_threshold)).cast<double>() / point_count;
      metrics.normal_consistency += std::abs(source->normals[i].dot(target->normals[nearest_index])) / point_count / 2;
    }
  }
  const Eigen::Array2d f_scores =
      2 * inlier_fractions[0] * inlier_fractions[1] / (inlier_fractions[0] + inlier_fractions[1]).max(1e-12);
  metrics.f_score = f_scores[0];
  metrics.relaxed_f_score = f_scores[1];
  return metrics;
}

}  // namespace whittle
