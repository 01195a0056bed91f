#include "core/geometry/cage.h"

#include <numeric>
#include <queue>

#include "core/base/parallel.h"
#include "core/geometry/volume.h"

namespace whittle {
namespace {

constexpr int kCageRadiusCells = 16;
constexpr int kCageLatticeSize = (2 * kCageRadiusCells) + 1;
// A cell's vertices lie up to one cell diagonal from its centroid.
constexpr double kMaxPathLengthCells = kCageRadiusCells - std::numbers::sqrt3;
constexpr double kMinCornerGapRatio = 0.12;  // Relative to the rest distance between two corners.
constexpr int kNoCell = -1;

int to_lattice_index(const Eigen::Vector3i& lattice_coordinates) {
  return VoxelGrid<kCageLatticeSize + 1>::to_index(lattice_coordinates.x(), lattice_coordinates.y(),
                                                   lattice_coordinates.z());
}
std::vector<int> make_empty_lattice() {
  return std::vector(VoxelGrid<kCageLatticeSize + 1>::to_index(0, 0, kCageLatticeSize + 1), kNoCell);
}

// Every cell around the handle that contains surface, regardless of its path length from the handle.
class CageCellGraph {
 public:
  CageCellGraph(const Mesh& mesh, const Eigen::Vector3d& origin, double cell_size)
      : vertex_cells_(mesh.vertices.size()) {
    bindings.reserve(mesh.vertices.size());
    for (int vertex_index = 0; vertex_index < std::ssize(mesh.vertices); ++vertex_index) {
      vertex_cells_[vertex_index] = add_vertex(vertex_index, (mesh.vertices[vertex_index] - origin) * (1 / cell_size));
      if (vertex_cells_[vertex_index] == kNoCell) continue;
      cells[vertex_cells_[vertex_index]].center += mesh.vertices[vertex_index];
      cells[vertex_cells_[vertex_index]].standard_deviation += mesh.vertices[vertex_index].cwiseAbs2();
      ++vertex_counts_[vertex_cells_[vertex_index]];
    }
    adjacency.resize(cells.size());
    is_boundary.resize(cells.size());
    for (const Eigen::Vector3i& face : mesh.faces) add_face(mesh, face);
    for (const std::vector<int>& neighbors : adjacency)
      surface_edge_counts.push_back(static_cast<int>(neighbors.size()));
    for (int cell = 0; cell < std::ssize(cells); ++cell) {
      cells[cell].center /= vertex_counts_[cell];
      cells[cell].standard_deviation =
          (cells[cell].standard_deviation / vertex_counts_[cell] - cells[cell].center.cwiseAbs2())
              .cwiseMax(0)
              .cwiseSqrt();
      cells[cell].normal /= std::max(2 * cells[cell].area, 1e-12);
      add_interior_edge(cell);
    }
  }

  [[nodiscard]] int get_vertex_cell(int vertex_index) const { return vertex_cells_[vertex_index]; }

  std::vector<Cage::Cell> cells;
  std::vector<std::vector<int>> adjacency;
  std::vector<int> surface_edge_counts;  // Per cell; the remaining edges cross the interior.
  std::vector<bool> is_boundary;         // Whether the cell's surface continues outside the graph.
  std::vector<Cage::VertexBinding> bindings;

 private:
  int add_vertex(int vertex_index, const Eigen::Vector3d& position_cells) {
    if ((position_cells.array() - (kCageLatticeSize / 2.0)).matrix().squaredNorm() >=
        kCageRadiusCells * kCageRadiusCells)
      return kNoCell;
    const Eigen::Vector3i lattice_coordinates = position_cells.cast<int>();
    int& cell = cell_lattice_[to_lattice_index(lattice_coordinates)];
    if (cell == kNoCell) {
      cell = static_cast<int>(cells.size());
      cells.push_back({.lattice_coordinates = lattice_coordinates,
                       .center = Eigen::Vector3d::Zero(),
                       .normal = Eigen::Vector3d::Zero(),
                       .standard_deviation = Eigen::Vector3d::Zero()});
      vertex_counts_.push_back(0);
    }
    bindings.push_back({.vertex_index = vertex_index,
                        .cell_index = cell,
                        .local_coordinates = position_cells - lattice_coordinates.cast<double>()});
    return cell;
  }

  void add_face(const Mesh& mesh, const Eigen::Vector3i& face) {
    const std::array face_cells{get_vertex_cell(face[0]), get_vertex_cell(face[1]), get_vertex_cell(face[2])};
    if (face_cells[0] != kNoCell) {
      const Eigen::Vector3d normal = compute_area_normal(mesh, face);
      cells[face_cells[0]].normal += normal;
      cells[face_cells[0]].area += normal.norm() / 2;
    }
    if (face_cells[0] == face_cells[1] && face_cells[0] == face_cells[2]) return;
    for (int i = 0; i < 3; ++i) {
      const int next_cell = face_cells[(i + 1) % 3];
      if (face_cells[i] == kNoCell || face_cells[i] == next_cell) continue;
      if (next_cell == kNoCell) {
        is_boundary[face_cells[i]] = true;
      } else {
        add_edge(face_cells[i], next_cell);
      }
    }
  }

  void add_edge(int from, int to) {
    if (!std::ranges::contains(adjacency[from], to)) adjacency[from].push_back(to);
  }

  void add_interior_edge(int cell) {
    int axis = 0;
    if (cells[cell].normal.cwiseAbs().maxCoeff(&axis) < 0.5) return;
    const Eigen::Vector3i step = Eigen::Vector3i::Unit(axis) * (cells[cell].normal[axis] > 0 ? -1 : 1);
    for (Eigen::Vector3i lattice_coordinates = cells[cell].lattice_coordinates + step;
         make_index_box(kCageLatticeSize).contains(lattice_coordinates); lattice_coordinates += step) {
      const int other_cell = cell_lattice_[to_lattice_index(lattice_coordinates)];
      if (other_cell == kNoCell) continue;
      add_edge(cell, other_cell);
      add_edge(other_cell, cell);
      return;
    }
  }

  std::vector<int> cell_lattice_ = make_empty_lattice();
  std::vector<int> vertex_cells_;
  std::vector<int> vertex_counts_;
};

// Runs Dijkstra's algorithm from `source_cell`, and returns the cells within `max_path_length` by increasing path
// length. Two-hop edges are relaxed too, which reduces the staircase error of the lattice.
std::vector<int> compute_path_lengths(CageCellGraph& graph, int source_cell, double max_path_length) {
  std::vector<Cage::Cell>& cells = graph.cells;
  for (Cage::Cell& cell : cells) cell.path_length = max_path_length;
  std::priority_queue<std::pair<double, int>, std::vector<std::pair<double, int>>, std::greater<>> queue;
  queue.emplace(cells[source_cell].path_length = 0, source_cell);
  std::vector<int> visited_cells;
  while (!queue.empty()) {
    const double path_length = queue.top().first;
    const int cell = queue.top().second;
    queue.pop();
    if (path_length > cells[cell].path_length) continue;
    visited_cells.push_back(cell);
    const auto relax_edge = [&](int other_cell) {
      if (cells[other_cell].path_length <= path_length) return;
      const double candidate_length = path_length + (cells[other_cell].center - cells[cell].center).norm();
      if (candidate_length < cells[other_cell].path_length)
        queue.emplace(cells[other_cell].path_length = candidate_length, other_cell);
    };
    for (const int neighbor : graph.adjacency[cell]) {
      relax_edge(neighbor);
      std::ranges::for_each(graph.adjacency[neighbor], relax_edge);
    }
  }
  return visited_cells;
}

// `is_cage_boundary` flags the cells whose surface continues outside the cage; their corners are fixed.
void add_corners(const Eigen::Vector3d& origin, const std::vector<bool>& is_cage_boundary, Cage& cage) {
  std::vector<int> corner_lattice = make_empty_lattice();
  std::vector<Eigen::Vector2d> excess_lengths;  // Per corner: the sum over its cells, and the cell count.
  for (int cell_index = 0; cell_index < std::ssize(cage.cells); ++cell_index) {
    Cage::Cell& cell = cage.cells[cell_index];
    for (int i = 0; i < 8; ++i) {
      const Eigen::Vector3i lattice_coordinates = cell.lattice_coordinates + Eigen::Vector3i(i % 2, i / 2 % 2, i / 4);
      int& corner = corner_lattice[to_lattice_index(lattice_coordinates)];
      if (corner == kNoCell) {
        corner = static_cast<int>(cage.corners.size());
        cage.corners.push_back({.lattice_coordinates = lattice_coordinates,
                                .position = origin + cage.cell_size * lattice_coordinates.cast<double>()});
        excess_lengths.emplace_back(0, 0);
      }
      cell.corner_indices[i] = corner;
      excess_lengths[corner] += Eigen::Vector2d(cell.path_length - (cell.center - cage.cells[0].center).norm(), 1);
      if (is_cage_boundary[cell_index]) cage.corners[corner].normalized_distance = 1;
    }
  }
  // The Euclidean distance plus the mean excess path length is smoother than the cells' path lengths.
  for (std::size_t i = 0; i < cage.corners.size(); ++i) {
    Cage::Corner& corner = cage.corners[i];
    const double path_length = (corner.position - cage.center).norm() + (excess_lengths[i][0] / excess_lengths[i][1]);
    const double distance_cells = (path_length / cage.cell_size) - (std::numbers::sqrt3 / 2);
    corner.normalized_distance =
        std::clamp(distance_cells / (kMaxPathLengthCells - 2), corner.normalized_distance, 1.0);
  }
}

// Sweeps `line` outward from the corner nearest the handle, then inward from the fixed corners.
void enforce_line_order(const Cage& cage, std::span<const int> line, int axis, Points& displacements) {
  const auto constrain_corner = [&](int driving_corner, int driven_corner) {
    if (cage.corners[driven_corner].normalized_distance >= 1) return;
    const double max_compression =
        (1 - kMinCornerGapRatio) * (cage.corners[driven_corner].position - cage.corners[driving_corner].position)[axis];
    const double limit = displacements[driving_corner][axis] - max_compression;
    displacements[driven_corner][axis] = max_compression > 0 ? std::max(displacements[driven_corner][axis], limit)
                                                             : std::min(displacements[driven_corner][axis], limit);
  };
  const auto nearest =
      std::ranges::min_element(line, {}, [&](int corner) { return cage.corners[corner].normalized_distance; });
  for (auto corner = nearest; corner + 1 < line.end(); ++corner) constrain_corner(corner[0], corner[1]);
  for (auto corner = nearest; corner > line.begin(); --corner) constrain_corner(corner[0], corner[-1]);
  for (auto corner = line.end() - 1; corner > nearest; --corner) constrain_corner(corner[0], corner[-1]);
  for (auto corner = line.begin(); corner < nearest; ++corner) constrain_corner(corner[0], corner[1]);
}

}  // namespace

Cage make_cage(const Mesh& mesh, int handle_vertex, double influence_radius) {
  Cage cage;
  cage.handle_vertex = handle_vertex;
  cage.center = mesh.vertices[handle_vertex];
  cage.influence_radius = influence_radius;
  cage.cell_size = influence_radius / kCageRadiusCells;
  const Eigen::Vector3d origin = cage.center.array() - (cage.cell_size * kCageLatticeSize / 2);
  CageCellGraph graph(mesh, origin, cage.cell_size);
  const std::vector<int> visited_cells =
      compute_path_lengths(graph, graph.get_vertex_cell(handle_vertex), kMaxPathLengthCells * cage.cell_size);

  std::vector<int> new_cell_indices(graph.cells.size(), kNoCell);
  for (int i = 0; i < std::ssize(visited_cells); ++i) new_cell_indices[visited_cells[i]] = i;
  std::vector<bool> is_cage_boundary;
  for (const int cell : visited_cells) {
    cage.cells.push_back(graph.cells[cell]);
    is_cage_boundary.push_back(graph.is_boundary[cell]);
    for (int i = 0; i < std::ssize(graph.adjacency[cell]); ++i) {
      const int other_cell = new_cell_indices[graph.adjacency[cell][i]];
      if (other_cell != kNoCell) cage.cell_graph.neighbors.push_back(other_cell);
      if (other_cell == kNoCell && i < graph.surface_edge_counts[cell]) is_cage_boundary.back() = true;
    }
    cage.cell_graph.offsets.push_back(static_cast<int>(cage.cell_graph.neighbors.size()));
  }
  cage.bindings = std::move(graph.bindings);
  for (Cage::VertexBinding& binding : cage.bindings) binding.cell_index = new_cell_indices[binding.cell_index];
  std::erase_if(cage.bindings, [](const Cage::VertexBinding& binding) { return binding.cell_index == kNoCell; });
  add_corners(origin, is_cage_boundary, cage);
  return cage;
}

std::array<double, 8> compute_corner_weights(const Cage::VertexBinding& binding) {
  const Eigen::Vector3d& upper_weights = binding.local_coordinates;
  const Eigen::Vector3d lower_weights = 1 - upper_weights.array();
  const std::array bilinear_weights{lower_weights.x() * lower_weights.y(), upper_weights.x() * lower_weights.y(),
                                    lower_weights.x() * upper_weights.y(), upper_weights.x() * upper_weights.y()};
  std::array<double, 8> weights{};
  for (int i = 0; i < 8; ++i) weights[i] = bilinear_weights[i % 4] * (i < 4 ? lower_weights : upper_weights).z();
  return weights;
}

Points interpolate_cage_displacements(const Cage& cage, const Points& corner_displacements, std::size_t vertex_count) {
  Points displacements(vertex_count, Eigen::Vector3d::Zero());
  for_each_index(cage.bindings.size(), [&](std::size_t binding_index) {
    const Cage::VertexBinding& binding = cage.bindings[binding_index];
    const std::array weights = compute_corner_weights(binding);
    Eigen::Vector3d displacement = Eigen::Vector3d::Zero();
    for (int i = 0; i < 8; ++i)
      displacement += weights[i] * corner_displacements[cage.cells[binding.cell_index].corner_indices[i]];
    displacements[binding.vertex_index] = displacement;
  });
  return displacements;
}

Points compute_falloff_displacements(const Cage& cage, const Eigen::Vector3d& displacement) {
  Points displacements;
  for (const Cage::Corner& corner : cage.corners)
    displacements.emplace_back(compute_falloff(corner.normalized_distance) * displacement);
  return displacements;
}

void enforce_corner_order(const Cage& cage, Points& corner_displacements) {
  std::vector<int> corner_lattice = make_empty_lattice();
  for (int i = 0; i < std::ssize(cage.corners); ++i)
    corner_lattice[to_lattice_index(cage.corners[i].lattice_coordinates)] = i;
  std::vector<int> line;
  for (int axis = 0; axis < 3; ++axis) {
    Eigen::AlignedBox3i lattice_face = make_index_box(kCageLatticeSize + 1);
    lattice_face.max()[axis] = 0;
    for_each_voxel(lattice_face, [&](Eigen::Vector3i lattice_coordinates) {
      line.clear();
      for (; lattice_coordinates[axis] <= kCageLatticeSize; ++lattice_coordinates[axis]) {
        if (const int corner = corner_lattice[to_lattice_index(lattice_coordinates)]; corner != kNoCell)
          line.push_back(corner);
      }
      if (!line.empty()) enforce_line_order(cage, line, axis, corner_displacements);
    });
  }
}

}  // namespace whittle
