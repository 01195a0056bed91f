#include "core/geometry/closed_mesh_sdf.h"

#include <array>

namespace whittle {
namespace {

// Calls `visit(voxel, coordinate, is_entering)` where a face intersects a line of voxel centers along `axis`. `voxel`
// is the first voxel of the line.
template <typename Visitor>
void for_each_axis_intersection(const Mesh& mesh, int axis, const Visitor& visit) {
  const int u = (axis + 1) % 3;
  const int v = (axis + 2) % 3;
  for (const Eigen::Vector3i& face : mesh.faces) {
    // The offsets prevent a line from passing exactly through an edge and being counted twice.
    const auto get_corner = [&](int i) -> Eigen::Vector3d {
      const Eigen::Vector3d& vertex = mesh.vertices[face[i]];
      return {vertex[u] + 1.3719e-4, vertex[v] + 1.7323e-4, vertex[axis]};
    };
    const std::array<Eigen::Vector3d, 3> corners{get_corner(0), get_corner(1), get_corner(2)};
    Eigen::AlignedBox3i lines = get_padded_voxel_bounds(
        Eigen::AlignedBox3d(corners[0]).extend(corners[1]).extend(corners[2]).cast<float>(), 1e-3F);
    lines.min().z() = lines.max().z() = 0;
    for_each_voxel(lines, [&](const Eigen::Vector3i& line) {
      Eigen::Array3d barycentric_weights;
      for (int i = 0; i < 3; ++i) {
        barycentric_weights[i] =
            (corners[(i + 1) % 3] - line.cast<double>()).cross(corners[(i + 2) % 3] - line.cast<double>()).z();
      }
      if (!(barycentric_weights > 0).all() && !(barycentric_weights < 0).all()) return;
      Eigen::Vector3i voxel = Eigen::Vector3i::Zero();
      voxel[u] = line.x();
      voxel[v] = line.y();
      const Eigen::Array3d corner_coordinates(corners[0].z(), corners[1].z(), corners[2].z());
      visit(voxel, static_cast<float>((barycentric_weights * corner_coordinates).sum() / barycentric_weights.sum()),
            barycentric_weights[0] < 0);
    });
  }
}

// For a plane, the inverse squared distances along the three axes sum to the inverse squared Euclidean distance.
void merge_axis_distances(const SdfVolume& axis_distances, SdfVolume& distances) {
  for (std::size_t i = 0; i < distances.cells.size(); ++i) {
    const std::int8_t axis_code = axis_distances.cells[i];
    if (axis_code == kFarOutside) continue;
    std::int8_t& code = distances.cells[i];
    const float distance = decode_distance(code);
    const float axis_distance = decode_distance(axis_code);
    code = code == kFarOutside ? axis_code
                               : encode_distance(distance * axis_distance /
                                                 std::sqrt((distance * distance) + (axis_distance * axis_distance)));
  }
}

}  // namespace

SdfVolume compute_closed_mesh_sdf(const Mesh& mesh) {
  SdfVolume distances(kFarOutside);
  SdfVolume winding_numbers;  // Differences along z at first; the prefix sum below accumulates them.
  for (int axis = 0; axis < 3; ++axis) {
    SdfVolume axis_distances(kFarOutside);
    for_each_axis_intersection(mesh, axis, [&](Eigen::Vector3i voxel, float coordinate, bool is_entering) {
      const int next_index = static_cast<int>(std::clamp(std::ceil(coordinate), 1.0F, kGridSize - 1.0F));
      const int end_index = std::min(next_index + static_cast<int>(kTruncation), kGridSize - 1);
      for (voxel[axis] = std::max(next_index - static_cast<int>(kTruncation), 1); voxel[axis] < end_index;
           ++voxel[axis]) {
        axis_distances(voxel) =
            std::min(axis_distances(voxel), encode_distance(std::abs(static_cast<float>(voxel[axis]) - coordinate)));
      }
      voxel[axis] = next_index;
      if (axis == 2) winding_numbers(voxel) = static_cast<std::int8_t>(winding_numbers(voxel) + (is_entering ? 1 : -1));
    });
    merge_axis_distances(axis_distances, distances);
  }
  constexpr int kLayerStride = SdfVolume::to_index(0, 0, 1);
  for (int i = kLayerStride; i < SdfVolume::to_index(0, 0, kGridSize - 1); ++i) {
    winding_numbers.cells[i] =
        static_cast<std::int8_t>(winding_numbers.cells[i] + winding_numbers.cells[i - kLayerStride]);
    if (winding_numbers.cells[i] > 0) distances.cells[i] = static_cast<std::int8_t>(~distances.cells[i]);
  }
  return distances;
}

}  // namespace whittle
