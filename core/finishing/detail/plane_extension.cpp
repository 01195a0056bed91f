#include "core/finishing/detail/plane_extension.h"

#include <queue>
#include <utility>

#include "core/base/random.h"

namespace whittle::finishing {
namespace {

constexpr double kMinEdgeDegrees = 45;
constexpr int kMaxIslandFaceCount = 1500;
constexpr double kIslandMargin = 0.6;  // In voxels, beyond the loose tolerance.
constexpr int kRimRingCount = 4;
constexpr double kMaxRimCosine = 0.6;
constexpr double kMaxStepCosine = 0.995;
constexpr double kMinNarrowPlaneRectilinearity = 0.3;
constexpr double kMinExpansionCosine = 0.3;
// In voxels, by rectilinearity.
constexpr ParameterRange kMaxExpansionLength{2, 4.5};
constexpr ParameterRange kExpansionMargin{0.3, 0.45};  // Beyond the tolerance.

struct Expansion {
  double cost;
  double path_length;  // From the detected region, in voxels.
  int face;
  int label;

  bool operator<(const Expansion& other) const { return cost > other.cost; }
};

class PlaneExtender {
 public:
  PlaneExtender(const Surface& surface, const Points& normals, const PlaneDetectionOptions& options,
                Segmentation& segmentation)
      : surface_(surface),
        normals_(normals),
        options_(options),
        segmentation_(segmentation),
        planes_(segmentation.planes),
        labels_(segmentation.labels),
        detected_labels_(labels_) {}

  void expand_regions() {
    const double max_path_length = kMaxExpansionLength.interpolate(options_.rectilinearity);
    const double margin = kExpansionMargin.interpolate(options_.rectilinearity);
    std::priority_queue<Expansion> queue;
    const auto enqueue_neighbors = [&](int face, double path_length) {
      const Plane& plane = planes_[labels_[face]];
      for (const int other : surface_.adjacent_faces[face]) {
        if (labels_[other] != kFreeForm || options_.tolerances[other] == 0) continue;
        const double length = path_length + (surface_.centroids[other] - surface_.centroids[face]).norm();
        const double distance = plane.absDistance(surface_.centroids[other]);
        const double cosine = normals_[other].dot(plane.normal());
        if (length < max_path_length && cosine > kMinExpansionCosine &&
            distance < std::min((1.2 * options_.tolerances[other]) + margin, surface_.get_max_displacement(other)))
          queue.push({.cost = distance + 1 - cosine, .path_length = length, .face = other, .label = labels_[face]});
      }
    };
    for (int face = 0; face < surface_.get_face_count(); ++face) {
      if (labels_[face] != kFreeForm) enqueue_neighbors(face, 0);
    }
    while (!queue.empty()) {
      const Expansion expansion = queue.top();
      queue.pop();
      if (labels_[expansion.face] != kFreeForm) continue;
      labels_[expansion.face] = expansion.label;
      enqueue_neighbors(expansion.face, expansion.path_length);
    }
  }

  // Undoes the expansion where the normals across its boundary differ by less than `kMinEdgeDegrees`.
  void retract_smooth_boundaries() {
    const double min_cosine = std::cos(kMinEdgeDegrees * kDegree);
    for (int round = 0; round < 6; ++round) {
      std::vector<int> retracted_faces;
      for (int face = 0; face < surface_.get_face_count(); ++face) {
        if (labels_[face] == detected_labels_[face]) continue;
        const auto is_smooth_neighbor = [&](int other) {
          return labels_[other] == kFreeForm && normals_[other].dot(planes_[labels_[face]].normal()) > min_cosine;
        };
        if (std::ranges::any_of(surface_.adjacent_faces[face], is_smooth_neighbor)) retracted_faces.push_back(face);
      }
      for (const int face : retracted_faces) labels_[face] = kFreeForm;
    }
  }

  // Assigns each small free-form patch to the surrounding planes, if all of it is near them.
  void absorb_islands() {
    std::vector<bool> is_visited(labels_.size());
    for (int seed = 0; seed < surface_.get_face_count(); ++seed) {
      if (labels_[seed] != kFreeForm || is_visited[seed]) continue;
      std::vector<int> island{seed};
      is_visited[seed] = true;
      for (std::size_t i = 0; i < island.size(); ++i) {
        for (const int other : surface_.adjacent_faces[island[i]]) {
          if (labels_[other] != kFreeForm || is_visited[other]) continue;
          is_visited[other] = true;
          island.push_back(other);
        }
      }
      if (std::ssize(island) < kMaxIslandFaceCount && !label_island(island)) {
        for (const int face : island) labels_[face] = kFreeForm;
      }
    }
  }

  // A face with two neighbors in another region has all its vertices on the border, and would degenerate.
  void smooth_borders() {
    for (int round = 0; round < 4; ++round) {
      for (int face = 0; face < surface_.get_face_count(); ++face) {
        const auto [a, b, c] = surface_.adjacent_faces[face];
        if (labels_[a] == labels_[b] || labels_[a] == labels_[c]) {
          labels_[face] = labels_[a];
        } else if (labels_[b] == labels_[c]) {
          labels_[face] = labels_[b];
        }
      }
    }
  }

  // Where planes do not intersect near their common vertex, the faces of the worst fitting one become free-form.
  void release_conflicts() {
    for (int vertex = 0; vertex < surface_.graph.size(); ++vertex) {
      const Eigen::Vector3d& position = surface_.mesh.vertices[vertex];
      const std::span<const int> faces = surface_.graph.get_incident_faces(vertex);
      const double max_distance = 1.5 * (1 + options_.loose_tolerances[faces.front()]);
      const auto compute_distance = [&](int face) {
        return labels_[face] == kFreeForm ? -1 : planes_[labels_[face]].absDistance(position);
      };
      while (true) {
        const PlaneIntersection intersection = intersect_vertex_planes(surface_, segmentation_, vertex);
        if (intersection.is_consistent() && (intersection.project_point(position) - position).norm() <= max_distance)
          break;
        const int worst_label = labels_[std::ranges::max(faces, {}, compute_distance)];
        for (const int face : faces) {
          if (labels_[face] == worst_label) labels_[face] = kFreeForm;
        }
      }
    }
  }

 private:
  // Labels the faces of `island` from its border inward, and returns whether all of them are near their planes.
  bool label_island(const std::vector<int>& island) {
    std::priority_queue<Expansion> queue;
    const auto enqueue_face = [&](int face, int label) {
      queue.push({.cost = planes_[label].absDistance(surface_.centroids[face]),
                  .path_length = 0,
                  .face = face,
                  .label = label});
    };
    for (const int face : island) {
      for (const int other : surface_.adjacent_faces[face]) {
        if (labels_[other] != kFreeForm) enqueue_face(face, labels_[other]);
      }
    }
    while (!queue.empty()) {
      const auto [distance, path_length, face, label] = queue.top();
      queue.pop();
      if (labels_[face] != kFreeForm) continue;
      if (options_.tolerances[face] == 0 ||
          distance > std::min(options_.loose_tolerances[face] + kIslandMargin, surface_.get_max_displacement(face)) ||
          normals_[face].dot(planes_[label].normal()) < -0.3)
        return false;
      labels_[face] = label;
      for (const int other : surface_.adjacent_faces[face]) {
        if (labels_[other] == kFreeForm) enqueue_face(other, label);
      }
    }
    return true;
  }

  const Surface& surface_;
  const Points& normals_;
  const PlaneDetectionOptions& options_;
  const Segmentation& segmentation_;
  const std::vector<Plane>& planes_;
  std::vector<int>& labels_;
  std::vector<int> detected_labels_;
};

// Makes the normals of the free-form faces next to a plane perpendicular to its normal, if they are steep, or if they
// form a step to a parallel plane. Returns for each face whether its normal was changed.
std::vector<bool> square_rim_normals(const Surface& surface, const Segmentation& segmentation,
                                     const std::vector<int>& step_labels, Points& normals) {
  std::vector<int> labels = segmentation.labels;
  std::vector<bool> is_rim(labels.size());
  std::vector<int> front;
  for (int face = 0; face < surface.get_face_count(); ++face) {
    if (labels[face] != kFreeForm) front.push_back(face);
  }
  for (int ring = 0; ring < kRimRingCount; ++ring) {
    for (const int face : std::exchange(front, {})) {
      const Eigen::Vector3d axis = segmentation.planes[labels[face]].normal();
      for (const int other : surface.adjacent_faces[face]) {
        const double cosine = normals[other].dot(axis);
        const bool is_step =
            step_labels[other] != kFreeForm && segmentation.planes[step_labels[other]].normal().dot(axis) > 0.9;
        if (labels[other] != kFreeForm || std::abs(cosine) > (is_step ? kMaxStepCosine : kMaxRimCosine)) continue;
        labels[other] = labels[face];
        is_rim[other] = true;
        normals[other] = (normals[other] - (cosine * axis)).normalized();
        front.push_back(other);
      }
    }
  }
  return is_rim;
}

}  // namespace

void extend_planes(const Surface& surface, const PlaneDetectionOptions& options, Points& normals,
                   Segmentation& segmentation) {
  PlaneExtender extender(surface, normals, options, segmentation);
  extender.expand_regions();
  extender.absorb_islands();
  extender.retract_smooth_boundaries();
  extender.smooth_borders();
  const std::vector<int> step_labels = segmentation.labels;
  extender.release_conflicts();
  const std::vector<bool> is_rim = square_rim_normals(surface, segmentation, step_labels, normals);
  if (options.rectilinearity > kMinNarrowPlaneRectilinearity) {
    std::vector<int> iteration_counts;
    iteration_counts.reserve(is_rim.size());
    for (const bool is_rim_face : is_rim) iteration_counts.push_back(is_rim_face ? 3 : 0);
    filter_face_normals(surface, iteration_counts, 0.3, normals);
    detect_narrow_planes(surface, normals, options, is_rim, segmentation);
    extender.absorb_islands();
    extender.smooth_borders();
  }
}

void release_conflicting_faces(const Surface& surface, const PlaneDetectionOptions& options, const Points& normals,
                               Segmentation& segmentation) {
  PlaneExtender(surface, normals, options, segmentation).release_conflicts();
}

}  // namespace whittle::finishing
