#pragma once

#include <array>

#include "core/geometry/graph.h"

namespace whittle {

/// A deformation lattice of cubic cells around one mesh vertex, the handle. Displacing the cell corners deforms the
/// mesh smoothly, at a cost that is nearly independent of the mesh resolution.
struct Cage {
  /// The part of the surface in one lattice cell.
  struct Cell {
    Eigen::Vector3i lattice_coordinates;
    Eigen::Vector3d center;              ///< Centroid of the cell's vertices.
    Eigen::Vector3d normal;              ///< Mean normal; short where the cell contains both sides of a thin part.
    Eigen::Vector3d standard_deviation;  ///< Of the cell's vertex positions, per axis.
    double area = 0;
    double path_length = 0;               ///< From the handle, along the surface or straight through the interior.
    std::array<int, 8> corner_indices{};  ///< Ordered by x + 2y + 4z.
  };
  struct Corner {
    Eigen::Vector3i lattice_coordinates;
    Eigen::Vector3d position;
    double normalized_distance = 0;  ///< Zero at the handle, and one where the corner is fixed.
  };
  /// Binds a mesh vertex to the cell that contains it.
  struct VertexBinding {
    int vertex_index;
    int cell_index;
    Eigen::Vector3d local_coordinates;  ///< Position within the cell, in [0, 1) on each axis.
  };

  int handle_vertex = 0;
  Eigen::Vector3d center;  ///< Position of the handle, which is the center of the first cell's cube.
  double influence_radius = 0;
  double cell_size = 0;
  std::vector<Cell> cells;
  Graph cell_graph;
  std::vector<Corner> corners;
  std::vector<VertexBinding> bindings;
};

/// Returns a cage of the vertices that a path shorter than `influence_radius` connects to `handle_vertex`.
[[nodiscard]] Cage make_cage(const Mesh& mesh, int handle_vertex, double influence_radius);

/// Returns the smoothstep weight that decreases from one to zero as `normalized_distance` goes from zero to one.
[[nodiscard]] inline double compute_falloff(double normalized_distance) {
  const double complement = 1 - std::clamp(normalized_distance, 0.0, 1.0);
  return complement * complement * (3 - (2 * complement));
}

/// A falloff whose radius is this multiple of its displacement cannot fold the surface.
inline constexpr double kFalloffRadiusPerDisplacement = 2.5;

/// Returns the trilinear weights of the eight cell corners for `binding`.
[[nodiscard]] std::array<double, 8> compute_corner_weights(const Cage::VertexBinding& binding);

/// Returns the displacement of each of the `vertex_count` mesh vertices, interpolated from `corner_displacements`.
[[nodiscard]] Points interpolate_cage_displacements(const Cage& cage, const Points& corner_displacements,
                                                    std::size_t vertex_count);

/// Returns corner displacements that translate the handle by `displacement` and decay smoothly over the influence
/// radius, independently of the shape.
[[nodiscard]] Points compute_falloff_displacements(const Cage& cage, const Eigen::Vector3d& displacement);

/// Adjusts `corner_displacements` so that the corners on each lattice line keep their order: the corner nearer the
/// handle pushes the other. This prevents a panel from intersecting its own back face or the geometry behind it.
void enforce_corner_order(const Cage& cage, Points& corner_displacements);

}  // namespace whittle
