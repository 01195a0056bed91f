#include "core/finishing/detail/measurements.h"

#include "core/base/parallel.h"
#include "core/geometry/kd_tree.h"

namespace whittle::finishing {
namespace {

constexpr double kSignificantNoise = 0.1;  // In voxels. Points with this much noise get half their weight.
constexpr double kMaxPointDistance = 1.5;  // In voxels, from the nearest vertex.
constexpr double kMaxSpreadConfidence = 0.7;

double compute_median(std::vector<double> values) {
  if (values.empty()) return 0;
  std::ranges::nth_element(values, values.begin() + (std::ssize(values) / 2));
  return values[values.size() / 2];
}

// The signed distances of the measured points from the tangent planes of their vertices.
struct PointOffsets {
  std::vector<double> offsets;  // Per point.
  Points sums;  // Per vertex, diffused: the sum of its points' offsets, their count, and 1 if it has any.

  PointOffsets(const Surface& surface, const Points& normals, const Points& points,
               const std::vector<int>& nearest_vertices)
      : offsets(points.size()), sums(normals.size(), Eigen::Vector3d::Zero()) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      const int vertex = nearest_vertices[i];
      if (vertex < 0) continue;
      offsets[i] = (points[i] - surface.mesh.vertices[vertex]).dot(normals[vertex]);
      sums[vertex] = {sums[vertex].x() + offsets[i], sums[vertex].y() + 1, 1};
    }
    sums = diffuse_values(surface.graph, std::move(sums), 2);
  }

  [[nodiscard]] double compute_mean_offset(int vertex) const { return sums[vertex].x() / (sums[vertex].y() + 0.1); }
};

}  // namespace

MeasurementFit fit_to_measurements(Surface& surface, const Points& points) {
  MeasurementFit fit{.nearest_vertices = std::vector<int>(points.size())};
  if (points.empty()) return fit;
  const Points& vertices = surface.mesh.vertices;
  const KdTree tree(vertices);
  for_each_index(points.size(), [&](std::size_t i) {
    const int vertex = tree.find_nearest_index(points[i]);
    fit.nearest_vertices[i] = (points[i] - vertices[vertex]).norm() < kMaxPointDistance ? vertex : -1;
  });
  const Points normals = compute_vertex_normals(surface.mesh);
  const Points smooth_normals = diffuse_values(surface.graph, normals, 4);
  const PointOffsets point_offsets(surface, normals, points, fit.nearest_vertices);
  std::vector<double> residuals;
  std::vector<double> coverages;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const int vertex = fit.nearest_vertices[i];
    if (vertex < 0) continue;
    coverages.push_back(point_offsets.sums[vertex].z());
    // On an edge or a thin part, the residual is not due to the sensor.
    if (smooth_normals[vertex].norm() > 0.98)
      residuals.push_back(std::abs(point_offsets.offsets[i] - point_offsets.compute_mean_offset(vertex)));
  }
  if (coverages.empty()) return fit;
  fit.noise = 1.48 * compute_median(std::move(residuals));
  // The confidence is 0 below 30% of the typical coverage, and 1 above 80%.
  const double typical_coverage = compute_median(std::move(coverages));
  for (int vertex = 0; vertex < surface.graph.size(); ++vertex)
    surface.confidences[vertex] = std::clamp((2.0 * point_offsets.sums[vertex].z() / typical_coverage) - 0.6, 0.0, 1.0);
  surface.inferred_confidences = surface.confidences;

  const double step_size = 1 / (1 + std::pow(fit.noise / kSignificantNoise, 2));
  for (int vertex = 0; vertex < surface.graph.size(); ++vertex) {
    surface.displace_vertex(
        vertex, step_size * surface.confidences[vertex] * point_offsets.compute_mean_offset(vertex) * normals[vertex]);
  }
  surface.update_faces();
  return fit;
}

void spread_confidences(Surface& surface) {
  const std::vector<double> nearby_confidences = diffuse_values(surface.graph, surface.confidences, 12);
  for (std::size_t vertex = 0; vertex < nearby_confidences.size(); ++vertex) {
    double& confidence = surface.confidences[vertex];
    confidence = std::max(confidence, std::min(4 * nearby_confidences[vertex], kMaxSpreadConfidence));
    surface.inferred_confidences[vertex] = std::max(surface.inferred_confidences[vertex], confidence);
  }
}

}  // namespace whittle::finishing
