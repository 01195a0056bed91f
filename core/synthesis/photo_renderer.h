#pragma once

#include "core/synthesis/virtual_sensor.h"

namespace whittle {

/// Renders `ground_truth` from `view` with random materials, lights, soft shadows, background clutter, exposure, blur
/// and noise. About one image in five has untextured CAD-style shading instead.
/// Sets `mask` to the pixels that the mesh covers.
[[nodiscard]] Image<Rgb> render_photo(const GroundTruthScene& ground_truth, const View& view,
                                      const Eigen::Vector2i& image_size, Mask& mask, Random& random);

/// Normals that are interpolated across edges with a small dihedral angle, and discontinuous across creases.
class SmoothNormals {
 public:
  explicit SmoothNormals(const Mesh& mesh);

  /// Returns the normal at `point` on face `face_index`, oriented toward `camera_position`.
  [[nodiscard]] Eigen::Vector3d interpolate_normal(int face_index, const Eigen::Vector3d& point,
                                                   const Eigen::Vector3d& camera_position) const;

 private:
  /// Returns the area-weighted mean normal of the faces at `vertex_index` that are nearly parallel to `face_normal`.
  [[nodiscard]] Eigen::Vector3d compute_corner_normal(int vertex_index, const Eigen::Vector3d& face_normal) const;

  const Mesh& mesh_;
  Points area_normals_;
  std::vector<std::vector<int>> incident_faces_;
};

}  // namespace whittle
