#include "core/geometry/denoising.h"

#include "core/base/parallel.h"

namespace whittle {
namespace {

constexpr double kMinNormalSimilarity = 0.5;  // Normals with a smaller cosine do not influence each other.
constexpr double kSelfWeight = 0.075;
constexpr double kDenoisingStepSize = 0.9;

// `compute_value(values, vertex)` returns the new value of `vertex` from the `values` of the previous iteration.
template <typename Update>
Points run_jacobi_iterations(Points values, int iteration_count, const Update& compute_value) {
  Points next_values(values.size());
  for (int iteration = 0; iteration < iteration_count; ++iteration) {
    for_each_index(values.size(),
                   [&](std::size_t vertex) { next_values[vertex] = compute_value(values, static_cast<int>(vertex)); });
    values.swap(next_values);
  }
  return values;
}

}  // namespace

Points denoise_vertices(const Mesh& mesh, const Graph& graph, int iteration_count) {
  const Points normals =
      run_jacobi_iterations(compute_vertex_normals(mesh), iteration_count, [&](const Points& previous, int vertex) {
        Eigen::Vector3d sum = kSelfWeight * previous[vertex];
        for (const int neighbor : graph.get_neighbors(vertex)) {
          const double similarity = std::max(previous[vertex].dot(previous[neighbor]) - kMinNormalSimilarity, 0.0);
          sum += similarity * similarity * previous[neighbor];
        }
        return sum.normalized();
      });
  return run_jacobi_iterations(
      mesh.vertices, iteration_count, [&](const Points& previous, int vertex) -> Eigen::Vector3d {
        Eigen::Vector3d correction = Eigen::Vector3d::Zero();
        for (const int neighbor : graph.get_neighbors(vertex)) {
          const Eigen::Vector3d edge_normal = normals[vertex] + normals[neighbor];
          correction += edge_normal *
                        (edge_normal.dot(previous[neighbor] - previous[vertex]) / (edge_normal.squaredNorm() + 1e-9));
        }
        return previous[vertex] +
               correction * (kDenoisingStepSize / static_cast<double>(graph.get_neighbors(vertex).size()));
      });
}

}  // namespace whittle
