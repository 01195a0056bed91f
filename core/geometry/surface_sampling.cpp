#include "core/geometry/surface_sampling.h"

namespace whittle {

PointCloud sample_surface(const Mesh& mesh, int point_count, Random& random, const std::vector<Rgb>& colors) {
  double total_double_area = 0;
  for (const Eigen::Vector3i& face : mesh.faces) total_double_area += compute_area_normal(mesh, face).norm();
  PointCloud cloud;
  if (!std::isnormal(total_double_area)) return cloud;
  double cumulative_point_count = 0;
  for (const Eigen::Vector3i& face : mesh.faces) {
    const Eigen::Vector3d normal = compute_area_normal(mesh, face);
    cumulative_point_count += point_count * normal.norm() / total_double_area;
    while (std::ssize(cloud.points) < std::lround(cumulative_point_count)) {
      Eigen::Vector2d barycentric{random.sample_uniform(), random.sample_uniform()};
      if (barycentric.sum() > 1) barycentric = 1 - barycentric.array();
      cloud.points.emplace_back((1 - barycentric.sum()) * mesh.vertices[face[0]] +
                                barycentric[0] * mesh.vertices[face[1]] + barycentric[1] * mesh.vertices[face[2]]);
      cloud.normals.push_back(normal.normalized());
      if (colors.empty()) continue;
      const Eigen::Array3f weights =
          Eigen::Array3d(1 - barycentric.sum(), barycentric[0], barycentric[1]).cast<float>();
      cloud.colors.push_back(to_rgb(weights[0] * to_float_channels(colors[face[0]]) +
                                    weights[1] * to_float_channels(colors[face[1]]) +
                                    weights[2] * to_float_channels(colors[face[2]])));
    }
  }
  return cloud;
}

}  // namespace whittle
