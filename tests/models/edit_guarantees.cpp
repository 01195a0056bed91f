#include "tests/models/edit_guarantees.h"

#include <set>

#include "core/geometry/closed_mesh_sdf.h"

namespace whittle::test {
namespace {

constexpr float kContainmentTolerance = 1;  // In voxels.
constexpr int kRetentionDistance = 8;       // In voxels.

using VertexSet = std::set<std::array<double, 3>>;

VertexSet make_vertex_set(const Mesh& mesh) {
  VertexSet vertices;
  for (const Eigen::Vector3d& vertex : mesh.vertices) vertices.insert({vertex.x(), vertex.y(), vertex.z()});
  return vertices;
}

bool has_changed_voxel_near(const SdfVolume& before, const SdfVolume& after, const Eigen::Vector3f& point) {
  bool has_change = false;
  for_each_voxel(
      get_padded_voxel_bounds(Eigen::AlignedBox3f(point), kRetentionDistance), [&](const Eigen::Vector3i& voxel) {
        has_change =
            has_change || (before(voxel) != after(voxel) && (voxel.cast<float>() - point).norm() <= kRetentionDistance);
      });
  return has_change;
}

}  // namespace

testing::AssertionResult is_clean_solid(const Snapshot& snapshot) {
  if (make_vertex_set(*snapshot.mesh).size() != snapshot.mesh->vertices.size())
    return testing::AssertionFailure() << "two vertices coincide";
  const testing::AssertionResult result = is_closed_and_outward_facing(*snapshot.mesh);
  return result ? has_no_self_intersection(*snapshot.mesh, snapshot.state.grid) : result;
}

testing::AssertionResult contains_solid(const Snapshot& larger, const Snapshot& smaller) {
  const GridTransform& grid = (larger.state.grid.voxel_m > smaller.state.grid.voxel_m ? larger : smaller).state.grid;
  const SdfVolume larger_sdf = compute_closed_mesh_sdf(transform_mesh(*larger.mesh, grid.voxel_from_world()));
  const SdfVolume smaller_sdf = compute_closed_mesh_sdf(transform_mesh(*smaller.mesh, grid.voxel_from_world()));
  std::vector<Eigen::Vector3i> excess_voxels;
  for_each_voxel(make_index_box(kGridSize), [&](const Eigen::Vector3i& voxel) {
    if (smaller_sdf(voxel) < 0 && decode_distance(larger_sdf(voxel)) > kContainmentTolerance)
      excess_voxels.push_back(voxel);
  });
  if (excess_voxels.empty()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << excess_voxels.size() << " voxels are not contained, the first at "
                                     << excess_voxels.front().transpose();
}

testing::AssertionResult retains_distant_vertices(const Snapshot& before, const Snapshot& after) {
  const Eigen::Affine3d voxel_from_world = after.state.grid.voxel_from_world();
  VertexSet unshared_vertices;
  std::ranges::set_symmetric_difference(make_vertex_set(*before.mesh), make_vertex_set(*after.mesh),
                                        std::inserter(unshared_vertices, unshared_vertices.end()));
  for (const auto& [x, y, z] : unshared_vertices) {
    const Eigen::Vector3f point = (voxel_from_world * Eigen::Vector3d(x, y, z)).cast<float>();
    if (!has_changed_voxel_near(*before.state.shape, *after.state.shape, point))
      return testing::AssertionFailure() << "the vertex at voxel " << point.transpose() << " was not retained";
  }
  return testing::AssertionSuccess();
}

}  // namespace whittle::test
