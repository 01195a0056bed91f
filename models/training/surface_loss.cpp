#include "models/training/surface_loss.h"

namespace whittle {
namespace {

constexpr std::size_t kMaxLossFaceCount = 5000;
constexpr std::size_t kMaxLossTargetPointCount = 2500;
constexpr double kDistanceSmoothing = 0.4;  // Distances well below this value have almost no gradient.
constexpr double kSineWeight = 0.25;        // The cosine term alone is insensitive to small angles.
constexpr double kMinProjectedAreaRatio = 0.15;
constexpr double kFaceFlipWeight = 6;
constexpr double kCreaseWeight = 0.06;

// A face after displacement. Accumulates the loss gradient with respect to its center and its area-weighted normal.
struct DisplacedFace {
  int face_index;
  Eigen::Vector3d center;
  Eigen::Vector3d normal;
  double area;
  Eigen::Vector3d center_gradient = Eigen::Vector3d::Zero();
  Eigen::Vector3d area_normal_gradient = Eigen::Vector3d::Zero();
};

struct LossTerm {
  double value;
  Eigen::Vector3d gradient;
};

// Returns the smoothed distance from `offset` to a disk that approximates the surface around a sample point, and its
// gradient with respect to `offset`.
LossTerm compute_disk_distance(const Eigen::Vector3d& offset, const Eigen::Vector3d& normal, double radius) {
  const Eigen::Vector3d normal_component = normal * normal.dot(offset);
  const Eigen::Vector3d tangent_component = offset - normal_component;
  const Eigen::Vector3d residual =
      normal_component + tangent_component * std::max(0.0, 1 - (radius / (tangent_component.norm() + 1e-9)));
  const double value = std::sqrt(residual.squaredNorm() + (kDistanceSmoothing * kDistanceSmoothing));
  return {.value = value, .gradient = residual / value};
}

// Returns the error between `normal` and `target_normal`, and its gradient with respect to rotating `normal`.
LossTerm compute_normal_error(const Eigen::Vector3d& normal, const Eigen::Vector3d& target_normal) {
  const double cosine = normal.dot(target_normal);
  const double sine = std::sqrt(1.004 - (cosine * cosine));
  return {
      .value = 1 - std::abs(cosine) + (kSineWeight * sine),
      .gradient = (target_normal - cosine * normal) * (-std::copysign(1.0, cosine) - (kSineWeight * cosine / sine))};
}

std::vector<int> subsample_indices(std::size_t max_count, const std::vector<int>& indices, Random& random) {
  std::vector<int> selected_indices;
  std::ranges::sample(indices, std::back_inserter(selected_indices), static_cast<std::ptrdiff_t>(max_count),
                      random.engine());
  return selected_indices;
}

class SurfaceLossAccumulator {
 public:
  SurfaceLossAccumulator(const Mesh& mesh, const Points& displacements, const SurfaceLossOptions& options,
                         Random& random)
      : mesh_(mesh), displacements_(displacements), options_(options) {
    // The radius exceeds that of the ground-truth points, so that points near the boundary find their nearest faces.
    std::vector<int> candidate_indices;
    for (int face_index = 0; face_index < std::ssize(mesh.faces); ++face_index) {
      if (is_within_radius(1.15, mesh.vertices[mesh.faces[face_index][0]])) candidate_indices.push_back(face_index);
    }
    for (const int face_index : subsample_indices(kMaxLossFaceCount, candidate_indices, random)) {
      displaced_faces_.push_back(make_displaced_face(face_index));
      total_area_ += displaced_faces_.back().area;
    }
    sample_spacing_ = std::sqrt(total_area_ * static_cast<double>(candidate_indices.size())) /
                      static_cast<double>(displaced_faces_.size());
  }

  [[nodiscard]] bool empty() const { return displaced_faces_.empty(); }

  // Adds the mesh-to-ground-truth terms. A face with an above-average error also gets a gradient that reduces its area.
  void add_accuracy_loss(const SurfaceSample& ground_truth) {
    std::vector<double> errors;
    for (DisplacedFace& displaced_face : displaced_faces_) {
      const int nearest_index = ground_truth.tree.find_nearest_index(displaced_face.center);
      const LossTerm distance = compute_disk_distance(displaced_face.center - ground_truth.points[nearest_index],
                                                      ground_truth.normals[nearest_index], 0.7);
      const LossTerm normal_error = compute_normal_error(displaced_face.normal, ground_truth.normals[nearest_index]);
      loss_.distance += displaced_face.area / total_area_ * distance.value;
      loss_.normals += displaced_face.area / total_area_ * options_.normal_weight * normal_error.value;
      displaced_face.center_gradient += displaced_face.area / total_area_ * distance.gradient;
      displaced_face.area_normal_gradient += options_.normal_weight / total_area_ * normal_error.gradient;
      errors.push_back(distance.value + (options_.normal_weight * normal_error.value));
    }
    for (std::size_t i = 0; i < displaced_faces_.size(); ++i) {
      displaced_faces_[i].area_normal_gradient +=
          std::max(errors[i] - loss_.distance - loss_.normals, 0.0) / total_area_ * displaced_faces_[i].normal;
    }
  }

  void add_completeness_loss(const SurfaceSample& ground_truth, Random& random) {
    std::vector<int> candidate_indices;
    for (int i = 0; i < std::ssize(ground_truth.points); ++i) {
      if (is_within_radius(1, ground_truth.points[i])) candidate_indices.push_back(i);
    }
    const std::vector<int> selected_indices = subsample_indices(kMaxLossTargetPointCount, candidate_indices, random);
    Points centers(displaced_faces_.size());
    std::ranges::transform(displaced_faces_, centers.begin(), &DisplacedFace::center);
    const KdTree tree(centers);
    const double mean_area = total_area_ / static_cast<double>(displaced_faces_.size());
    for (const int point_index : selected_indices) {
      const double point_weight = 1 / static_cast<double>(selected_indices.size());
      DisplacedFace& displaced_face = displaced_faces_[tree.find_nearest_index(ground_truth.points[point_index])];
      const LossTerm distance = compute_disk_distance(displaced_face.center - ground_truth.points[point_index],
                                                      displaced_face.normal, 0.7 * sample_spacing_);
      const LossTerm normal_error = compute_normal_error(displaced_face.normal, ground_truth.normals[point_index]);
      loss_.distance += point_weight * distance.value;
      loss_.normals += point_weight * options_.normal_weight * normal_error.value;
      displaced_face.center_gradient += point_weight * distance.gradient;
      displaced_face.area_normal_gradient +=
          point_weight * options_.normal_weight / std::max(displaced_face.area, mean_area) * normal_error.gradient;
    }
  }

  void add_face_flip_loss() {
    for (DisplacedFace& displaced_face : displaced_faces_) {
      const Eigen::Vector3d original_area_normal =
          compute_area_normal(mesh_, mesh_.faces[displaced_face.face_index]) / 2;
      const double area_deficit = (kMinProjectedAreaRatio * original_area_normal.norm()) -
                                  (displaced_face.area * displaced_face.normal.dot(original_area_normal.normalized()));
      if (area_deficit <= 0) continue;
      loss_.face_flips += kFaceFlipWeight / total_area_ * area_deficit;
      displaced_face.area_normal_gradient -= kFaceFlipWeight / total_area_ * original_area_normal.normalized();
    }
  }

  // Each edge is visited from both of its faces, so each face normal is rotated toward the other.
  void add_crease_loss(const MeshGraph& mesh_graph) {
    for (DisplacedFace& displaced_face : displaced_faces_) {
      const Eigen::Vector3i& face = mesh_.faces[displaced_face.face_index];
      for (int i = 0; i < 3; ++i) {
        const int end_vertex = face[(i + 1) % 3];
        const std::span end_neighbors = mesh_graph.get_neighbors(end_vertex);
        const auto edge = std::ranges::find(end_neighbors, face[i]);
        if (edge == end_neighbors.end()) continue;
        const Eigen::Vector3d normal_difference =
            displaced_face.normal -
            make_displaced_face(mesh_graph.get_incident_faces(end_vertex)[edge - end_neighbors.begin()]).normal;
        const double angle = std::sqrt(normal_difference.squaredNorm() + 0.003);
        const double weight =
            kCreaseWeight / total_area_ * (get_displaced_vertex(end_vertex) - get_displaced_vertex(face[i])).norm();
        loss_.creases += weight * angle / 2;
        displaced_face.area_normal_gradient +=
            weight / angle / std::max(displaced_face.area, 0.1) *
            (normal_difference - displaced_face.normal * displaced_face.normal.dot(normal_difference));
      }
    }
  }

  [[nodiscard]] SurfaceLoss finalize_loss() && {
    loss_.gradient.assign(mesh_.vertices.size(), Eigen::Vector3d::Zero());
    for (const DisplacedFace& displaced_face : displaced_faces_) {
      const Eigen::Vector3i& face = mesh_.faces[displaced_face.face_index];
      for (int i = 0; i < 3; ++i) {
        const Eigen::Vector3d opposite_edge =
            get_displaced_vertex(face[(i + 1) % 3]) - get_displaced_vertex(face[(i + 2) % 3]);
        loss_.gradient[face[i]] +=
            displaced_face.center_gradient / 3 + opposite_edge.cross(displaced_face.area_normal_gradient) / 2;
      }
    }
    return std::move(loss_);
  }

 private:
  [[nodiscard]] bool is_within_radius(double radius_scale, const Eigen::Vector3d& point) const {
    return (point - options_.center).squaredNorm() < std::pow(radius_scale * options_.radius, 2);
  }
  [[nodiscard]] Eigen::Vector3d get_displaced_vertex(int vertex_index) const {
    return mesh_.vertices[vertex_index] + displacements_[vertex_index];
  }
  [[nodiscard]] DisplacedFace make_displaced_face(int face_index) const {
    const Eigen::Vector3i& face = mesh_.faces[face_index];
    const Eigen::Vector3d vector_area = (get_displaced_vertex(face[1]) - get_displaced_vertex(face[0]))
                                            .cross(get_displaced_vertex(face[2]) - get_displaced_vertex(face[0])) /
                                        2;
    return {
        .face_index = face_index,
        .center = (get_displaced_vertex(face[0]) + get_displaced_vertex(face[1]) + get_displaced_vertex(face[2])) / 3,
        .normal = vector_area.normalized(),
        .area = vector_area.norm()};
  }

  const Mesh& mesh_;
  const Points& displacements_;
  const SurfaceLossOptions& options_;
  std::vector<DisplacedFace> displaced_faces_;
  double total_area_ = 1e-9;
  double sample_spacing_ = 0;
  SurfaceLoss loss_;
};

}  // namespace

SurfaceLoss compute_surface_loss(const Mesh& mesh, const Points& displacements, const SurfaceSample& ground_truth,
                                 const SurfaceLossOptions& options, Random& random) {
  SurfaceLossAccumulator accumulator(mesh, displacements, options, random);
  if (!accumulator.empty()) {
    accumulator.add_accuracy_loss(ground_truth);
    accumulator.add_completeness_loss(ground_truth, random);
    accumulator.add_face_flip_loss();
    if (options.mesh_graph != nullptr) accumulator.add_crease_loss(*options.mesh_graph);
  }
  return std::move(accumulator).finalize_loss();
}

}  // namespace whittle
