#include "core/annotation/constraints/obstacles.h"

#include "core/geometry/closed_mesh_sdf.h"
#include "core/geometry/occupancy.h"

namespace whittle {
namespace {

constexpr double kMaxFloorGapM = 0.08;  // Floor removal can truncate a scanned leg by up to this length.
constexpr double kFootHeightM = 0.02;

// Converts the world-space `plane` to the voxel coordinates of `grid`, with signed distances in voxels.
Eigen::Hyperplane<float, 3> to_voxel_plane(const Plane& plane, const GridTransform& grid) {
  return Plane(grid.axes.transpose() * plane.normal(),
               plane.signedDistance(grid.world_from_voxel().translation()) / grid.voxel_m)
      .cast<float>();
}

void add_half_space_obstacle(const Plane& plane, const GridTransform& grid, SdfVolume& obstacle_volume) {
  const Eigen::Hyperplane<float, 3> voxel_plane = to_voxel_plane(plane, grid);
  for_each_voxel(make_index_box(kGridSize), [&](const Eigen::Vector3i& voxel) {
    obstacle_volume(voxel) =
        std::min(obstacle_volume(voxel), encode_distance(voxel_plane.signedDistance(voxel.cast<float>())));
  });
}

}  // namespace

void extend_to_floor(const Plane& floor, const GridTransform& grid, SdfVolume& shape) {
  const Eigen::AlignedBox3f box = OccupancyBitmap(shape).compute_bounds();
  if (box.isEmpty()) return;
  const float gap_voxels =
      to_voxel_plane(floor, grid).signedDistance({box.center().x(), box.center().y(), box.min().z()});
  if (gap_voxels < 1 || gap_voxels * grid.voxel_m > kMaxFloorGapM || gap_voxels > box.sizes().z() / 5) return;
  const int bottom_z = static_cast<int>(box.min().z());
  const int source_z =
      std::min(bottom_z + std::clamp(static_cast<int>(kFootHeightM / grid.voxel_m), 1, 4), kGridSize - 1);
  const int floor_z = std::max(bottom_z - static_cast<int>(gap_voxels) - 2, 1);
  for_each_voxel({Eigen::Vector3i(0, 0, floor_z), Eigen::Vector3i(kGridSize - 1, kGridSize - 1, source_z)},
                 [&](const Eigen::Vector3i& voxel) {
                   shape(voxel) = std::min(shape(voxel), shape(voxel.x(), voxel.y(), source_z));
                 });
}

void clamp_to_obstacles(const SdfVolume& obstacle_volume, const Points& vertices, Points& displacements) {
  for (std::size_t i = 0; i < displacements.size(); ++i) {
    const float end_distance = sample_sdf(obstacle_volume, (vertices[i] + displacements[i]).cast<float>());
    if (end_distance >= 0) continue;
    const float start_distance = std::max(sample_sdf(obstacle_volume, vertices[i].cast<float>()), 0.0F);
    displacements[i] *= start_distance / (start_distance - end_distance);
  }
}

const SdfVolume& Obstacles::get_volume(const ShapeState& state) const {
  if (cached_observation_ == state.observation && cached_grid_ == state.grid) return *cached_volume_;
  Mesh merged_mesh;
  for (const std::shared_ptr<const Mesh>& mesh : neighbor_meshes_)
    append_mesh(merged_mesh, transform_mesh(*mesh, state.grid.voxel_from_world()));
  SdfVolume volume = merged_mesh.empty() ? SdfVolume(kFarOutside) : compute_closed_mesh_sdf(merged_mesh);
  for (const Plane& wall : state.observation->walls) add_half_space_obstacle(wall, state.grid, volume);
  if (const std::optional<Plane>& floor = state.observation->floor) add_half_space_obstacle(*floor, state.grid, volume);
  cached_volume_ = std::make_shared<SdfVolume>(std::move(volume));
  cached_observation_ = state.observation;
  cached_grid_ = state.grid;
  return *cached_volume_;
}

}  // namespace whittle
