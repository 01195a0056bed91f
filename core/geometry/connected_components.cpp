#include "core/geometry/connected_components.h"

#include "core/geometry/disjoint_sets.h"

namespace whittle {

ConnectedComponents::ConnectedComponents(const SdfVolume& volume, VoxelClass voxel_class) {
  find_runs(OccupancyBitmap(volume), voxel_class);
  label_runs();
}

void ConnectedComponents::find_runs(const OccupancyBitmap& occupancy, VoxelClass voxel_class) {
  for (int z = 0; z < kGridSize; ++z) {
    for (int y = 0; y < kGridSize; ++y) {
      row_offsets_.push_back(static_cast<int>(runs_.size()));
      const VoxelRow row = voxel_class == VoxelClass::kInside ? occupancy.row(y, z) : ~occupancy.row(y, z);
      for_each_set_bit(row ^ (row << 1), [&](int x) {
        if (row[x]) {
          runs_.push_back({.begin = x, .end = kGridSize, .y = y, .z = z, .component_index = 0});
        } else {
          runs_.back().end = x;
        }
      });
    }
  }
  row_offsets_.push_back(static_cast<int>(runs_.size()));
}

void ConnectedComponents::label_runs() {
  DisjointSets sets(runs_.size());
  for (int i = 0; i < std::ssize(runs_); ++i) {
    const Run& run = runs_[i];
    const auto merge_with_row = [&](int row_index) {
      for (int j = row_offsets_[row_index]; j < row_offsets_[row_index + 1]; ++j) {
        if (runs_[j].begin < run.end && run.begin < runs_[j].end) sets.merge_sets(i, j);
      }
    };
    if (run.y > 0) merge_with_row((run.z * kGridSize) + run.y - 1);
    if (run.z > 0) merge_with_row(((run.z - 1) * kGridSize) + run.y);
  }
  const std::vector<int> labels = sets.compute_labels();
  for (int i = 0; i < std::ssize(runs_); ++i) {
    runs_[i].component_index = labels[i];
    if (labels[i] == count()) voxel_counts_.push_back(0);
    voxel_counts_[labels[i]] += runs_[i].end - runs_[i].begin;
  }
}

int ConnectedComponents::find_component(const Eigen::Vector3i& voxel) const {
  const int row_index = (voxel.z() * kGridSize) + voxel.y();
  for (int i = row_offsets_[row_index]; i < row_offsets_[row_index + 1]; ++i) {
    if (runs_[i].begin <= voxel.x() && voxel.x() < runs_[i].end) return runs_[i].component_index;
  }
  return -1;
}

void fill_cavities(SdfVolume& volume) {
  const ConnectedComponents outside_components(volume, VoxelClass::kOutside);
  for (const ConnectedComponents::Run& run : outside_components.runs()) {
    if (run.component_index != 0) std::fill_n(&volume(run.begin, run.y, run.z), run.end - run.begin, kFarInside);
  }
}

std::vector<int> label_mesh_components(const Mesh& mesh) {
  DisjointSets sets(mesh.vertices.size());
  for (const Eigen::Vector3i& face : mesh.faces) {
    sets.merge_sets(face[0], face[1]);
    sets.merge_sets(face[0], face[2]);
  }
  return sets.compute_labels();
}

}  // namespace whittle
