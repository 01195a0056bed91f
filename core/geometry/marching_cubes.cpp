#include "core/geometry/marching_cubes.h"

#include <array>
#include <utility>

#include "core/base/parallel.h"
#include "core/geometry/occupancy.h"

namespace whittle {
namespace {

// A cell's corners are numbered x + 2y + 4z, and its edges 3 * lower corner + axis.
constexpr int kEdgeSlotCount = 24;
using EdgeLoop = std::vector<int>;

int get_cell_edge_index(int a, int b) { return (3 * std::min(a, b)) + std::countr_zero(static_cast<unsigned>(a ^ b)); }

// Each run of inside corners around a face is separated by its own segment. Adjacent cells therefore resolve
// ambiguous faces consistently, and diagonally adjacent voxels are never connected.
std::array<int, kEdgeSlotCount> link_edges(int corner_mask) {
  const auto is_inside = [&](int corner) { return ((corner_mask >> corner) & 1) != 0; };
  std::array<int, kEdgeSlotCount> next_edges{};
  next_edges.fill(-1);
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const int base_corner = (face % 2) << axis;
    const int u = 1 << ((axis + 2 - (face % 2)) % 3);
    const int v = 1 << ((axis + 1 + (face % 2)) % 3);
    const std::array face_corners{base_corner, base_corner + u, base_corner + u + v, base_corner + v};
    for (int i = 0; i < 4; ++i) {
      if (is_inside(face_corners[i]) || !is_inside(face_corners[(i + 1) % 4])) continue;
      int last_inside_index = i + 1;
      while (is_inside(face_corners[(last_inside_index + 1) % 4])) ++last_inside_index;
      next_edges[get_cell_edge_index(face_corners[i], face_corners[(i + 1) % 4])] =
          get_cell_edge_index(face_corners[last_inside_index % 4], face_corners[(last_inside_index + 1) % 4]);
    }
  }
  return next_edges;
}

std::array<std::vector<EdgeLoop>, 256> build_edge_loop_table() {
  std::array<std::vector<EdgeLoop>, 256> table;
  for (int corner_mask = 0; corner_mask < 256; ++corner_mask) {
    std::array<int, kEdgeSlotCount> next_edges = link_edges(corner_mask);
    for (int start_edge = 0; start_edge < kEdgeSlotCount; ++start_edge) {
      EdgeLoop loop;
      for (int edge = start_edge; next_edges[edge] >= 0; edge = std::exchange(next_edges[edge], -1))
        loop.push_back(edge);
      if (!loop.empty()) table[corner_mask].push_back(loop);
    }
  }
  return table;
}

template <typename Visitor>
void for_each_crossing(const OccupancyBitmap& occupancy, int z, const Visitor& visit) {
  for (int y = 0; y < kGridSize; ++y) {
    for (int axis = 0; axis < 3; ++axis) {
      for_each_set_bit(occupancy.find_crossings(y, z, axis), [&](int x) { visit(Eigen::Vector3i(x, y, z), axis); });
    }
  }
}

Eigen::Vector3f interpolate_zero_crossing(const SdfVolume& volume, const Eigen::Vector3i& voxel, int axis) {
  const float start_distance = decode_distance(volume(voxel));
  const float end_distance = decode_distance(volume(voxel + Eigen::Vector3i::Unit(axis)));
  Eigen::Vector3f point = voxel.cast<float>();
  // The clamp avoids voxel centers, where several vertices would coincide.
  point[axis] += std::clamp(start_distance / (start_distance - end_distance), 0.02F, 0.98F);
  return point;
}

// Marching cubes, one layer of cells at a time.
class MarchingCubes {
 public:
  explicit MarchingCubes(const SdfVolume& volume) : volume_(volume), occupancy_(volume) {}

  Mesh build_mesh() && {
    for (int z = 0; z < kGridSize; ++z) {
      for_each_crossing(occupancy_, z, [&](const Eigen::Vector3i& voxel, int axis) {
        get_edge_vertex(voxel, axis) = static_cast<int>(mesh_.vertices.size());
        mesh_.vertices.emplace_back(interpolate_zero_crossing(volume_, voxel, axis).cast<double>());
      });
      for (int y = 0; z > 0 && y + 1 < kGridSize; ++y) add_cell_row(y, z - 1);
    }
    return std::move(mesh_);
  }

 private:
  int& get_edge_vertex(const Eigen::Vector3i& voxel, int axis) {
    return edge_vertex_cache_[(3 * SdfVolume::to_index(voxel.x(), voxel.y(), voxel.z() % 2)) + axis];
  }

  void add_cell_row(int y, int z) {
    static const std::array<std::vector<EdgeLoop>, 256> kEdgeLoopTable = build_edge_loop_table();
    const std::array rows{occupancy_.row(y, z), occupancy_.row(y + 1, z), occupancy_.row(y, z + 1),
                          occupancy_.row(y + 1, z + 1)};
    const VoxelRow row_union = rows[0] | rows[1] | rows[2] | rows[3];
    const VoxelRow row_intersection = rows[0] & rows[1] & rows[2] & rows[3];
    for_each_set_bit((row_union | (row_union >> 1)) & ~(row_intersection & (row_intersection >> 1)), [&](int x) {
      int corner_mask = 0;
      for (int corner = 0; corner < 8; ++corner) corner_mask |= (rows[corner / 2][x + (corner % 2)] ? 1 : 0) << corner;
      for (const EdgeLoop& loop : kEdgeLoopTable[corner_mask]) add_polygon({x, y, z}, loop);
    });
  }

  void add_polygon(const Eigen::Vector3i& cell, const EdgeLoop& loop) {
    std::array<int, 12> polygon_vertices{};
    const int vertex_count = static_cast<int>(loop.size());
    for (int i = 0; i < vertex_count; ++i) {
      const int corner = loop[i] / 3;
      polygon_vertices[i] =
          get_edge_vertex(cell + Eigen::Vector3i(corner % 2, corner / 2 % 2, corner / 4), loop[i] % 3);
    }
    if (vertex_count < 6) {
      for (int i = 1; i + 1 < vertex_count; ++i)
        mesh_.faces.emplace_back(polygon_vertices[0], polygon_vertices[i], polygon_vertices[i + 1]);
      return;
    }
    // A longer loop can cross one face twice, so a fan diagonal could coincide with one of the adjacent cell.
    Eigen::Vector3d sum = Eigen::Vector3d::Zero();
    for (int i = 0; i < vertex_count; ++i) {
      sum += mesh_.vertices[polygon_vertices[i]];
      mesh_.faces.emplace_back(static_cast<int>(mesh_.vertices.size()), polygon_vertices[i],
                               polygon_vertices[(i + 1) % vertex_count]);
    }
    mesh_.vertices.emplace_back(sum / vertex_count);
  }

  const SdfVolume& volume_;
  OccupancyBitmap occupancy_;
  std::vector<int> edge_vertex_cache_ = std::vector<int>(3UL * SdfVolume::to_index(0, 0, 2));
  Mesh mesh_;
};

// Marching cubes produces slivers, which a small displacement would flip. Moving each vertex tangentially toward the
// centroid of its neighbors removes them.
void relax_tangentially(SurfaceMesh& surface) {
  Points& vertices = surface.mesh.vertices;
  Points relaxed_vertices(vertices.size());
  for (int pass = 0; pass < 2; ++pass) {
    for_each_index(vertices.size(), [&](std::size_t vertex) {
      const Eigen::Vector3d& normal = surface.normals[vertex];
      const Eigen::Vector3d laplacian =
          compute_neighbor_mean(surface.graph, vertices, static_cast<int>(vertex)) - vertices[vertex];
      relaxed_vertices[vertex] = vertices[vertex] + 0.6 * (laplacian - normal * normal.dot(laplacian));
    });
    vertices.swap(relaxed_vertices);
  }
}

}  // namespace

SurfaceMesh extract_surface(const SdfVolume& volume) {
  SurfaceMesh surface(MarchingCubes(volume).build_mesh());
  surface.unrelaxed_vertices = surface.mesh.vertices;
  relax_tangentially(surface);
  return surface;
}

VoxelPoints extract_surface_points(const SdfVolume& volume) {
  const OccupancyBitmap occupancy(volume);
  VoxelPoints points;
  for (int z = 0; z < kGridSize; ++z) {
    for_each_crossing(occupancy, z, [&](const Eigen::Vector3i& voxel, int axis) {
      points.push_back(interpolate_zero_crossing(volume, voxel, axis));
    });
  }
  return points;
}

Mesh extract_voxel_faces(const SdfVolume& volume, const GridTransform& grid) {
  const OccupancyBitmap occupancy(volume);
  Mesh mesh;
  for (int z = 0; z < kGridSize; ++z) {
    for_each_crossing(occupancy, z, [&](const Eigen::Vector3i& voxel, int axis) {
      const Eigen::Vector3d face_center = voxel.cast<double>() + Eigen::Vector3d::Unit(axis) / 2;
      const Eigen::Vector3d u = Eigen::Vector3d::Unit((axis + 1) % 3) / (volume(voxel) < 0 ? 2 : -2);
      const Eigen::Vector3d v = Eigen::Vector3d::Unit((axis + 2) % 3) / 2;
      const int first_vertex = static_cast<int>(mesh.vertices.size());
      mesh.vertices.insert(mesh.vertices.end(),
                           {face_center - u - v, face_center + u - v, face_center + u + v, face_center - u + v});
      mesh.faces.insert(mesh.faces.end(), {{first_vertex, first_vertex + 1, first_vertex + 2},
                                           {first_vertex, first_vertex + 2, first_vertex + 3}});
    });
  }
  return transform_mesh(std::move(mesh), grid.world_from_voxel());
}

}  // namespace whittle
