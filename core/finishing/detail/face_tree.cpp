#include "core/finishing/detail/face_tree.h"

#include <algorithm>
#include <array>
#include <bit>

namespace whittle::finishing {
namespace {

constexpr double kContactDistance = 1e-5;  // In voxels.

// Returns whether an edge of `face` crosses or touches `target`.
bool does_edge_touch_face(const Points& vertices, const Eigen::Vector3i& face, const Eigen::Vector3i& target) {
  const Eigen::Vector3d& origin = vertices[target[0]];
  const Eigen::Vector3d normal = (vertices[target[1]] - origin).cross(vertices[target[2]] - origin);
  const double tolerance = kContactDistance * normal.norm();
  std::array<double, 3> heights{};
  std::array<bool, 3> is_shared{};
  for (int i = 0; i < 3; ++i) {
    heights[i] = normal.dot(vertices[face[i]] - origin);
    is_shared[i] = face[i] == target[0] || face[i] == target[1] || face[i] == target[2];
  }
  for (int start = 2, end = 0; end < 3; start = end++) {
    const auto [low, high] = std::minmax(heights[start], heights[end]);
    const bool is_coplanar = low >= -tolerance && high <= tolerance;
    if (is_shared[start] || is_shared[end] || low > tolerance || high < -tolerance || is_coplanar) continue;
    const double fraction = std::clamp(heights[start] / (heights[start] - heights[end]), 0.0, 1.0);
    const Eigen::Vector3d point = vertices[face[start]] + (fraction * (vertices[face[end]] - vertices[face[start]]));
    const auto is_inside_edge = [&](int from, int to) {
      const Eigen::Vector3d edge = vertices[target[to]] - vertices[target[from]];
      return edge.cross(point - vertices[target[from]]).dot(normal) > -tolerance * edge.norm();
    };
    if (is_inside_edge(0, 1) && is_inside_edge(1, 2) && is_inside_edge(2, 0)) return true;
  }
  return false;
}

}  // namespace

FaceTree::FaceTree(const Mesh& mesh) : leaves_(mesh.faces.size()) {
  std::vector<Eigen::Vector3f> centers(mesh.faces.size());
  for (int face = 0; face < std::ssize(mesh.faces); ++face) {
    if (mesh.faces[face][0] < 0) continue;
    leaf_faces_.push_back(face);
    centers[face] = compute_face_bounds(mesh.vertices, mesh.faces[face]).center();
  }
  const auto face_count = static_cast<int>(leaf_faces_.size());
  const auto leaf_count = static_cast<int>(std::bit_ceil(leaf_faces_.size()));
  for (int range_size = leaf_count; range_size > 2; range_size /= 2) {
    for (int begin = 0; begin + (range_size / 2) < face_count; begin += range_size) {
      const std::span<int> faces = std::span(leaf_faces_).subspan(begin, std::min(range_size, face_count - begin));
      Eigen::AlignedBox3f center_bounds;
      for (const int face : faces) center_bounds.extend(centers[face]);
      int axis = 0;
      center_bounds.sizes().maxCoeff(&axis);
      std::ranges::nth_element(faces, faces.begin() + (range_size / 2), {},
                               [&](int face) { return centers[face][axis]; });
    }
  }
  bounds_.resize(2 * static_cast<std::size_t>(leaf_count));
  for (int i = 0; i < face_count; ++i) {
    leaves_[leaf_faces_[i]] = leaf_count + i;
    bounds_[leaf_count + i] = compute_face_bounds(mesh.vertices, mesh.faces[leaf_faces_[i]]);
  }
  for (std::size_t node = leaf_count - 1; node > 0; --node)
    bounds_[node] = bounds_[2 * node].merged(bounds_[(2 * node) + 1]);
}

void FaceTree::update_face(const Mesh& mesh, int face) {
  const Eigen::AlignedBox3f bounds = compute_face_bounds(mesh.vertices, mesh.faces[face]);
  bounds_[leaves_[face]] = bounds;
  for (int node = leaves_[face] / 2; node > 0 && !bounds_[node].contains(bounds); node /= 2)
    bounds_[node].extend(bounds);
}

void FaceTree::find_faces(const Eigen::AlignedBox3f& bounds, std::vector<int>& faces) const {
  faces.clear();
  const std::size_t leaf_count = bounds_.size() / 2;
  for (std::size_t node = 1;;) {
    if (bounds_[node].intersects(bounds)) {
      if (node < leaf_count) {
        node *= 2;
        continue;
      }
      faces.push_back(leaf_faces_[node - leaf_count]);
    }
    node >>= std::countr_one(node);  // The nearest ancestor that is a left child.
    if (node == 0) return;
    ++node;
  }
}

Eigen::AlignedBox3f compute_face_bounds(const Points& vertices, const Eigen::Vector3i& face) {
  if (face[0] < 0) return {};
  const Eigen::Vector3d& a = vertices[face[0]];
  const Eigen::Vector3d& b = vertices[face[1]];
  const Eigen::Vector3d& c = vertices[face[2]];
  return {a.cwiseMin(b).cwiseMin(c).cast<float>().array() - 1e-4F,
          a.cwiseMax(b).cwiseMax(c).cast<float>().array() + 1e-4F};
}

bool do_faces_touch(const Points& vertices, const Eigen::Vector3i& a, const Eigen::Vector3i& b) {
  return does_edge_touch_face(vertices, a, b) || does_edge_touch_face(vertices, b, a);
}

}  // namespace whittle::finishing
