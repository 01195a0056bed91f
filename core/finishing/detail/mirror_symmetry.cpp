#include <optional>

#include "core/base/parallel.h"
#include "core/finishing/detail/symmetry.h"
#include "core/geometry/kd_tree.h"

namespace whittle::finishing {
namespace {

constexpr double kMinCounterpartCosine = 0.7;
constexpr int kMirrorSampleCount = 1500;
constexpr double kPredictedPairWeight = 0.1;  // Relative to a pair of measured vertices.
constexpr double kMinMatchedFraction = 0.75;  // Of the vertices of a symmetric shape.
constexpr double kInheritedConfidence = 0.5;  // Relative to that of the counterpart.

// Finds for each vertex the nearest reflected vertex that has a similar normal.
class MirrorMatcher {
 public:
  struct Match {
    int vertex;
    Eigen::Vector3d displacement;  // To the tangent plane of the reflected vertex.
    bool is_valid;
  };

  MirrorMatcher(const Surface& surface, double max_distance)
      : vertices_(surface.mesh.vertices),
        normals_(compute_vertex_normals(surface.mesh)),
        max_distance_(max_distance),
        tree_(compute_offset_points()) {}

  // The mirror plane is at `coordinate` on `axis`.
  [[nodiscard]] Match find_match(int vertex, int axis, double coordinate) const {
    Eigen::Vector3d position = vertices_[vertex];
    Eigen::Vector3d normal = normals_[vertex];
    position[axis] = (2 * coordinate) - position[axis];
    normal[axis] = -normal[axis];
    const int other = tree_.find_nearest_index(position + normal);
    const Eigen::Vector3d mean_normal = (normal + normals_[other]).normalized();
    Eigen::Vector3d displacement = mean_normal * mean_normal.dot(vertices_[other] - position);
    displacement[axis] = -displacement[axis];
    return {.vertex = other,
            .displacement = displacement,
            .is_valid = normal.dot(normals_[other]) > kMinCounterpartCosine &&
                        (vertices_[other] - position).norm() < max_distance_};
  }

  [[nodiscard]] const Eigen::Vector3d& get_normal(int vertex) const { return normals_[vertex]; }

 private:
  // Offsetting the points along their normals separates the two sides of a thin part.
  [[nodiscard]] Points compute_offset_points() const {
    Points points(vertices_.size());
    std::ranges::transform(vertices_, normals_, points.begin(), std::plus());
    return points;
  }

  const Points& vertices_;
  Points normals_;
  double max_distance_;
  KdTree tree_;
};

// Returns the coordinate of the symmetry plane normal to `axis`, if there is one.
std::optional<double> find_mirror_plane(const Surface& surface, const MirrorMatcher& matcher, int axis) {
  const int vertex_count = surface.graph.size();
  const int stride = (vertex_count / kMirrorSampleCount) + 1;
  double coordinate = compute_bounds(surface.mesh.vertices).center()[axis];
  double matched_fraction = 0;
  for (int iteration = 0; iteration < 6; ++iteration) {
    double shift_sum = 0;
    double weight_sum = 1e-3;
    int matched_count = 0;
    for (int vertex = 0; vertex < vertex_count; vertex += stride) {
      const MirrorMatcher::Match match = matcher.find_match(vertex, axis, coordinate);
      if (!match.is_valid) continue;
      ++matched_count;
      // Two measured vertices determine the plane far better than a predicted one.
      const double weight = (kPredictedPairWeight + (surface.confidences[vertex] * surface.confidences[match.vertex])) /
                            (1 + (4 * match.displacement.squaredNorm()));
      shift_sum += weight * match.displacement[axis];
      weight_sum += weight * std::pow(matcher.get_normal(vertex)[axis], 2);
    }
    coordinate -= shift_sum / (2 * weight_sum);
    matched_fraction = static_cast<double>(matched_count) * stride / vertex_count;
  }
  return matched_fraction > kMinMatchedFraction ? std::optional(coordinate) : std::nullopt;
}

void blend_with_reflection(Surface& surface, const MirrorMatcher& matcher, int axis, double coordinate) {
  const std::vector<double>& confidences = surface.confidences;
  // The last coefficient is the weight.
  std::vector<Eigen::Vector4d> displacements(confidences.size(), Eigen::Vector4d(0, 0, 0, 0.2));
  std::vector<double> inherited_confidences(confidences.size());
  for_each_index(confidences.size(), [&](std::size_t vertex) {
    const MirrorMatcher::Match match = matcher.find_match(static_cast<int>(vertex), axis, coordinate);
    if (!match.is_valid) return;
    const double own_weight = confidences[vertex] + 0.02;
    const double other_weight = confidences[match.vertex] + 0.02;
    displacements[vertex] << match.displacement * (other_weight / (own_weight + other_weight)), 1;
    inherited_confidences[vertex] = kInheritedConfidence * confidences[match.vertex];
  });
  displacements = diffuse_values(surface.graph, std::move(displacements), 3);
  inherited_confidences = diffuse_values(surface.graph, std::move(inherited_confidences), 3);
  for (int vertex = 0; vertex < surface.graph.size(); ++vertex) {
    surface.displace_vertex(vertex,
                            (1 - confidences[vertex]) * displacements[vertex].head<3>() / displacements[vertex].w());
    surface.inferred_confidences[vertex] =
        std::max(surface.inferred_confidences[vertex], inherited_confidences[vertex]);
  }
}

}  // namespace

void enforce_mirror_symmetry(Surface& surface, double max_distance) {
  std::optional<MirrorMatcher> matcher;
  for (const int axis : {0, 1}) {
    if (!matcher) matcher.emplace(surface, max_distance);
    if (const std::optional<double> coordinate = find_mirror_plane(surface, *matcher, axis)) {
      blend_with_reflection(surface, *matcher, axis, *coordinate);
      matcher.reset();
    }
  }
  surface.update_faces();
}

}  // namespace whittle::finishing
