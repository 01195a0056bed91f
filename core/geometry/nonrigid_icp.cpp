#include "core/geometry/nonrigid_icp.h"

#include <Eigen/SparseCholesky>

#include "core/geometry/graph.h"

namespace whittle {
namespace {

using SparseMatrixXd = Eigen::SparseMatrix<double>;

constexpr std::array kStiffnessSchedule{300.0, 100.0, 40.0, 15.0, 6.0, 3.0, 1.5};
constexpr int kIterationsPerStiffness = 2;
constexpr int kTargetCorrespondenceCount = 3000;
// Correspondences are searched at this offset outside both surfaces, which separates the two sides of a thin slab.
constexpr double kCorrespondenceNormalOffset = 0.006;

SparseMatrixXd compute_graph_laplacian(const Mesh& mesh) {
  const MeshGraph graph(mesh);
  std::vector<Eigen::Triplet<double>> triplets;
  for (int vertex = 0; vertex < graph.size(); ++vertex) {
    for (const int neighbor : graph.get_neighbors(vertex)) {
      triplets.emplace_back(vertex, vertex, 1);
      triplets.emplace_back(vertex, neighbor, -1);
    }
  }
  SparseMatrixXd laplacian(graph.size(), graph.size());
  laplacian.setFromTriplets(triplets.begin(), triplets.end());
  return laplacian;
}

Points offset_along_normals(Points points, const Points& normals) {
  for (std::size_t i = 0; i < points.size(); ++i) points[i] += kCorrespondenceNormalOffset * normals[i];
  return points;
}

}  // namespace

Points register_nonrigid(const Mesh& mesh, const SurfaceSample& target) {
  const SparseMatrixXd laplacian = compute_graph_laplacian(mesh);
  const Points target_points = offset_along_normals(target.points, target.normals);
  const KdTree target_tree(target_points);
  const auto vertex_count = std::ssize(mesh.vertices);
  const std::size_t stride = std::max<std::size_t>(1, target_points.size() / kTargetCorrespondenceCount);
  Eigen::SimplicialLDLT<SparseMatrixXd> solver;
  solver.analyzePattern(laplacian);
  Mesh deformed_mesh = mesh;
  for (int iteration = 0; iteration < kIterationsPerStiffness * std::ssize(kStiffnessSchedule); ++iteration) {
    // Correspondences are bidirectional, so that every region of `target` is covered.
    const Points source_points = offset_along_normals(deformed_mesh.vertices, compute_vertex_normals(deformed_mesh));
    const KdTree source_tree(source_points);
    Eigen::VectorXd weights = Eigen::VectorXd::Zero(vertex_count);
    Eigen::MatrixX3d right_hand_side = Eigen::MatrixX3d::Zero(vertex_count, 3);
    const auto add_correspondence = [&](int vertex, std::size_t point_index) {
      weights[vertex] += 1;
      right_hand_side.row(vertex) += target.points[point_index] - mesh.vertices[vertex];
    };
    for (int vertex = 0; vertex < vertex_count; ++vertex)
      add_correspondence(vertex, target_tree.find_nearest_index(source_points[vertex]));
    for (std::size_t point_index = 0; point_index < target_points.size(); point_index += stride)
      add_correspondence(source_tree.find_nearest_index(target_points[point_index]), point_index);
    SparseMatrixXd system = kStiffnessSchedule[iteration / kIterationsPerStiffness] * laplacian;
    system.diagonal() += weights;
    solver.factorize(system);
    const Eigen::MatrixX3d displacements = solver.solve(right_hand_side);
    for (int vertex = 0; vertex < vertex_count; ++vertex)
      deformed_mesh.vertices[vertex] = mesh.vertices[vertex] + displacements.row(vertex).transpose();
  }
  return deformed_mesh.vertices;
}

}  // namespace whittle
