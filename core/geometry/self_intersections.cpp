#include "core/geometry/self_intersections.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/geometry/graph.h"
#include "core/geometry/volume.h"

namespace whittle {
namespace {

// Faces whose normals are all this close to their mean belong to one sheet, which cannot fold onto itself.
constexpr double kMinSheetNormalCosine = 0.8;

bool edge_crosses_face(const Mesh& mesh, int start_index, int end_index, const Eigen::Vector3i& face) {
  if ((face.array() == start_index).any() || (face.array() == end_index).any()) return false;
  const Eigen::Vector3d& start = mesh.vertices[start_index];
  const Eigen::Vector3d direction = mesh.vertices[end_index] - start;
  const Eigen::Vector3d a = mesh.vertices[face[0]] - start;
  const Eigen::Vector3d b = mesh.vertices[face[1]] - start;
  const Eigen::Vector3d c = mesh.vertices[face[2]] - start;
  const Eigen::Vector3d normal = compute_area_normal(mesh, face);
  if (normal.dot(a) * (normal.dot(a) - normal.dot(direction)) >= 0) return false;
  const double ab_side = a.cross(b).dot(direction);
  return ab_side * b.cross(c).dot(direction) > 0 && ab_side * c.cross(a).dot(direction) > 0;
}

bool faces_intersect(const Mesh& mesh, const Eigen::Vector3i& a, const Eigen::Vector3i& b) {
  for (int i = 0; i < 3; ++i) {
    if (edge_crosses_face(mesh, a[i], a[(i + 1) % 3], b) || edge_crosses_face(mesh, b[i], b[(i + 1) % 3], a))
      return true;
  }
  return false;
}

bool is_single_sheet(const Points& face_normals, std::span<const int> face_indices) {
  Eigen::Vector3d mean_normal = Eigen::Vector3d::Zero();
  for (const int face_index : face_indices) mean_normal += face_normals[face_index];
  mean_normal.normalize();
  return std::ranges::all_of(
      face_indices, [&](int face_index) { return face_normals[face_index].dot(mean_normal) > kMinSheetNormalCosine; });
}

// Calls `visit(cell index)` for each half-resolution cell that `box` overlaps.
void for_each_overlapped_cell(const Eigen::AlignedBox3d& box, const auto& visit) {
  const auto to_cell = [](const Eigen::Vector3d& point) {
    const auto to_coordinate = [](double value) {
      return static_cast<int>(std::clamp(value, 0.0, kGridSize - 1.0)) / 2;
    };
    return Eigen::Vector3i(to_coordinate(point.x()), to_coordinate(point.y()), to_coordinate(point.z()));
  };
  for_each_voxel({to_cell(box.min()), to_cell(box.max())}, [&](const Eigen::Vector3i& cell) {
    visit(HalfResolutionVolume::to_index(cell.x(), cell.y(), cell.z()));
  });
}

// Returns the faces in each cell that contains a face with `is_face_modified` set.
Graph bin_faces(const std::vector<Eigen::AlignedBox3d>& face_bounds, const std::vector<bool>& is_face_modified) {
  std::vector<int> bin_indices(HalfResolutionVolume::to_index(0, 0, HalfResolutionVolume::kSize), -1);
  int bin_count = 0;
  for (std::size_t i = 0; i < face_bounds.size(); ++i) {
    if (!is_face_modified[i]) continue;
    for_each_overlapped_cell(face_bounds[i], [&](int cell_index) {
      if (bin_indices[cell_index] < 0) bin_indices[cell_index] = bin_count++;
    });
  }
  std::vector<int> entry_bins;
  std::vector<int> entry_faces;
  for (int i = 0; i < std::ssize(face_bounds); ++i) {
    for_each_overlapped_cell(face_bounds[i], [&](int cell_index) {
      if (bin_indices[cell_index] < 0) return;
      entry_bins.push_back(bin_indices[cell_index]);
      entry_faces.push_back(i);
    });
  }
  Graph bins = group_indices_by_label(entry_bins, bin_count);
  for (int& entry : bins.neighbors) entry = entry_faces[entry];
  return bins;
}

}  // namespace

std::vector<int> find_intersecting_faces(const Mesh& mesh, const std::vector<bool>& is_modified) {
  std::vector<Eigen::AlignedBox3d> face_bounds(mesh.faces.size());
  std::vector<bool> is_face_modified(mesh.faces.size());
  Points face_normals(mesh.faces.size());
  for (std::size_t i = 0; i < mesh.faces.size(); ++i) {
    for (const int vertex_index : mesh.faces[i]) {
      face_bounds[i].extend(mesh.vertices[vertex_index]);
      if (is_modified[vertex_index]) is_face_modified[i] = true;
    }
    face_normals[i] = compute_area_normal(mesh, mesh.faces[i]).normalized();
  }
  const Graph bins = bin_faces(face_bounds, is_face_modified);
  std::vector<std::vector<int>> bin_results(bins.size());
  const auto test_bin = [&](int bin_index) {
    const std::span<const int> face_indices = bins.get_neighbors(bin_index);
    if (is_single_sheet(face_normals, face_indices)) return;
    for (const int a : face_indices) {
      for (const int b : face_indices) {
        if (a < b && (is_face_modified[a] || is_face_modified[b]) && face_bounds[a].intersects(face_bounds[b]) &&
            faces_intersect(mesh, mesh.faces[a], mesh.faces[b]))
          bin_results[bin_index].insert(bin_results[bin_index].end(), {a, b});
      }
    }
  };
  parallel_for(bin_results.size(), 64, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) test_bin(static_cast<int>(i));
  });
  std::vector<int> face_indices;
  for (const std::vector<int>& result : bin_results)
    face_indices.insert(face_indices.end(), result.begin(), result.end());
  return face_indices;
}

}  // namespace whittle
