#pragma once

#include "core/geometry/metrics.h"
#include "core/synthesis/virtual_sensor.h"

namespace whittle {

/// Samples `sample_count` points on the mesh of `scene`, and returns those that are not in the interior of `sdf`.
[[nodiscard]] PointCloud sample_exterior_surface(const GroundTruthScene& scene, const SdfVolume& sdf, int sample_count,
                                                 Random& random);

/// The ground truth of an object, against which meshes are scored. Only its exterior surface is used.
class GroundTruthMesh {
 public:
  /// `mesh` must not be empty. `axes` are its local axes, with z up.
  GroundTruthMesh(Mesh mesh, const Eigen::Matrix3d& axes);

  [[nodiscard]] const Mesh& mesh() const { return scene_.mesh; }
  /// Returns the mesh with its grid, at its original pose and scale.
  [[nodiscard]] const GroundTruthScene& scene() const { return scene_; }
  [[nodiscard]] const SurfaceSample& sample() const { return sample_; }
  [[nodiscard]] double longest_side_m() const;
  /// Returns the metrics of `shape` without aligning it, in units of `longest_side_m()`. Returns `std::nullopt` if
  /// `shape` is empty.
  [[nodiscard]] std::optional<SurfaceMetrics> compute_metrics(const Mesh& shape) const;

 private:
  GroundTruthScene scene_;
  SurfaceSample sample_;
};

}  // namespace whittle
