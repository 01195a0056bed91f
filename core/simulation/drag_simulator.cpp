#include "core/simulation/drag_simulator.h"

namespace whittle {
namespace {

constexpr int kDragCandidateCount = 2000;

// Returns the longest drag from a point to `find_nearest(point)`, among `candidate_count` random `points`.
Drag sample_longest_drag(int candidate_count, const Points& points, const auto& find_nearest, Random& random) {
  Drag longest_drag{.from = points[0], .to = points[0]};
  for (int i = 0; i < candidate_count; ++i) {
    const Eigen::Vector3d& point = points[random.sample_integer(0, static_cast<int>(points.size()) - 1)];
    const Drag drag{.from = point, .to = find_nearest(point)};
    if ((drag.to - drag.from).norm() > (longest_drag.to - longest_drag.from).norm()) longest_drag = drag;
  }
  return longest_drag;
}

Drag sample_drag_to_ground_truth(int candidate_count, const Mesh& mesh, const SurfaceSample& ground_truth,
                                 Random& random) {
  return sample_longest_drag(
      candidate_count, mesh.vertices, [&](const auto& vertex) { return ground_truth.find_nearest_point(vertex); },
      random);
}

Drag sample_drag_to_missing_surface(const Mesh& mesh, const SurfaceSample& ground_truth, Random& random) {
  const auto find_nearest = [&](const auto& point) {
    return mesh.vertices[find_nearest_point_index(mesh.vertices, point)];
  };
  const Drag reverse_drag = sample_longest_drag(20, ground_truth.points, find_nearest, random);
  return {.from = reverse_drag.to, .to = reverse_drag.from};
}

}  // namespace

Drag find_max_error_drag(const Mesh& mesh, const SurfaceSample& ground_truth, Random& random) {
  return sample_drag_to_ground_truth(kDragCandidateCount, mesh, ground_truth, random);
}

Drag simulate_drag(const Snapshot& snapshot, const SurfaceSample& ground_truth, Random& random) {
  const Mesh& mesh = *snapshot.mesh;
  Drag drag = random.sample_bernoulli(0.06)
                  ? sample_drag_to_missing_surface(mesh, ground_truth, random)
                  : sample_drag_to_ground_truth(
                        random.sample_bernoulli(0.7) ? kDragCandidateCount : random.sample_integer(5, 100), mesh,
                        ground_truth, random);
  const double length_m = (drag.to - drag.from).norm();
  if (random.sample_bernoulli(0.2)) {
    drag.to = ground_truth.find_nearest_point(drag.to + random.sample_normal_vector(0.3 * length_m)) +
              random.sample_normal_vector(0.05 * length_m);
  }
  if (random.sample_bernoulli(0.25)) {
    drag.reach_m = std::max(
        3 * length_m, kDefaultInfluenceRadius * snapshot.state.grid.voxel_m * std::exp(random.sample_uniform(-2, 0.6)));
  }
  return drag;
}

}  // namespace whittle
