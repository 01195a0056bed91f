#pragma once

#include "core/geometry/kd_tree.h"
#include "core/geometry/surface_sampling.h"
#include "core/geometry/volume.h"

namespace whittle {

/// Returns the volumetric intersection over union of `shape` in `grid` and `ground_truth` in `ground_truth_grid`.
[[nodiscard]] double compute_iou(const SdfVolume& shape, const GridTransform& grid, const SdfVolume& ground_truth,
                                 const GridTransform& ground_truth_grid);

/// Uniformly sampled surface points, with their face normals and a k-d tree.
struct SurfaceSample : PointCloud {
  explicit SurfaceSample(PointCloud cloud) : PointCloud(std::move(cloud)), tree(points) {}

  [[nodiscard]] const Eigen::Vector3d& find_nearest_point(const Eigen::Vector3d& query) const {
    return points[tree.find_nearest_index(query)];
  }

  KdTree tree;
};

struct SurfaceMetrics {
  double chamfer_distance = 0;    ///< Sum of the mean nearest neighbor distances in both directions.
  double normal_consistency = 0;  ///< Mean absolute cosine between the normals of nearest neighbors.
  double f_score = 0;             ///< Harmonic mean of precision and recall at the distance threshold.
  double relaxed_f_score = 0;     ///< F-score at five times the distance threshold.
};

/// Compares `shape` with `ground_truth`. Neither may be empty.
[[nodiscard]] SurfaceMetrics compute_surface_metrics(const SurfaceSample& shape, const SurfaceSample& ground_truth,
                                                     double distance_threshold = 0.02);

}  // namespace whittle
