#pragma once

#include "core/geometry/mesh.h"
#include "core/geometry/occupancy.h"

namespace whittle {

enum class VoxelClass : std::uint8_t { kInside, kOutside };

/// The 6-connected components of the voxels of one `VoxelClass`, indexed in scan order.
/// For `VoxelClass::kOutside`, component 0 is therefore the exterior of the shape.
class ConnectedComponents {
 public:
  /// The voxels of one row with x in [`begin`, `end`).
  struct Run {
    int begin;
    int end;
    int y;
    int z;
    int component_index;
  };

  ConnectedComponents(const SdfVolume& volume, VoxelClass voxel_class);

  [[nodiscard]] int count() const { return static_cast<int>(voxel_counts_.size()); }
  [[nodiscard]] int get_voxel_count(int component_index) const { return voxel_counts_[component_index]; }
  [[nodiscard]] int find_largest_component() const {
    return static_cast<int>(std::ranges::max_element(voxel_counts_) - voxel_counts_.begin());
  }
  [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }
  /// Returns the component index of `voxel`, or -1 if it belongs to the other class.
  [[nodiscard]] int find_component(const Eigen::Vector3i& voxel) const;

 private:
  void find_runs(const OccupancyBitmap& occupancy, VoxelClass voxel_class);
  void label_runs();

  std::vector<Run> runs_;
  std::vector<int> row_offsets_;
  std::vector<int> voxel_counts_;
};

/// Marks every enclosed cavity of `volume` as inside.
void fill_cavities(SdfVolume& volume);

/// Returns the zero-based connected component index of each vertex of `mesh`.
[[nodiscard]] std::vector<int> label_mesh_components(const Mesh& mesh);

}  // namespace whittle
