#include "core/export/floor_contact.h"

namespace whittle {
namespace {

constexpr double kContactVoxels = 2;

}  // namespace

Mesh restore_floor_contact(Mesh decimated_mesh, const Mesh& original_mesh, const Plane& floor, double voxel_m) {
  const auto compute_height = [&](const Eigen::Vector3d& point) { return floor.signedDistance(point); };
  Points contact_points;
  std::ranges::copy_if(original_mesh.vertices, std::back_inserter(contact_points), [&](const Eigen::Vector3d& vertex) {
    return compute_height(vertex) < kContactVoxels * voxel_m;
  });
  for (const std::vector<int>& cluster : find_clusters(contact_points, 2 * voxel_m)) {
    std::vector<int> vertex_indices;
    for (const Eigen::Vector3d& point : subsample_points(gather_by_index(contact_points, cluster), 100))
      vertex_indices.push_back(find_nearest_point_index(decimated_mesh.vertices, point));
    std::ranges::sort(vertex_indices);
    vertex_indices.erase(std::ranges::unique(vertex_indices).begin(), vertex_indices.end());
    // All vertices of a contact patch get the same translation, so its faces keep their orientation.
    const double gap_m =
        compute_height(std::ranges::min(gather_by_index(decimated_mesh.vertices, vertex_indices), {}, compute_height));
    if (gap_m <= 0 || gap_m > 3 * kContactVoxels * voxel_m) continue;
    for (const int vertex : vertex_indices) decimated_mesh.vertices[vertex] -= gap_m * floor.normal();
  }
  return decimated_mesh;
}

}  // namespace whittle
