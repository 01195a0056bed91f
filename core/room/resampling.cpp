#include "core/room/resampling.h"

namespace whittle {
namespace {

constexpr double kMaxSampleSpacingM = 0.015;
constexpr double kMaxEdgeLength = 4;  // In multiples of the spacing. A face with a longer edge is resampled.
constexpr double kMaxSampleCount = 3e6;

// Rotates the corners of `face` so that the edge from the first to the second is the longest.
Eigen::Vector3i rotate_to_longest_edge(const Points& points, Eigen::Vector3i face) {
  const auto compute_edge_length = [&](int corner) {
    return (points[face[corner]] - points[face[(corner + 1) % 3]]).norm();
  };
  const int first_corner = std::ranges::max({0, 1, 2}, {}, compute_edge_length);
  return {face[first_corner], face[(first_corner + 1) % 3], face[(first_corner + 2) % 3]};
}

// Returns barycentric coordinates of samples at `spacing_m`, in rows parallel to the longest edge of a triangle.
Points make_face_samples(double length_m, double height_m, double spacing_m) {
  Points samples;
  const int row_count = std::max(1, static_cast<int>(std::ceil(height_m / spacing_m)));
  for (int row = 0; row < row_count; ++row) {
    const double v = (row + 0.5) / row_count;
    const int column_count = static_cast<int>(std::ceil((1 - v) * length_m / spacing_m));
    for (int column = 0; column < column_count; ++column) {
      const double u = (column + 0.5) / column_count;
      samples.emplace_back((1 - v) * (1 - u), (1 - v) * u, v);
    }
  }
  return samples;
}

double choose_sample_spacing_m(const Mesh& mesh) {
  const double extent_m = compute_robust_bounds(subsample_points(mesh.vertices, 20'000), 0.001).sizes().maxCoeff();
  const double spacing_m = std::clamp(extent_m / 250, 1e-4, kMaxSampleSpacingM);
  double area_m2 = 0;
  double length_m = 0;
  for (const Eigen::Vector3i& face : mesh.faces) {
    const Eigen::Vector3i corners = rotate_to_longest_edge(mesh.vertices, face);
    const double edge_m = (mesh.vertices[corners[0]] - mesh.vertices[corners[1]]).norm();
    if (edge_m <= kMaxEdgeLength * spacing_m) continue;
    area_m2 += compute_area_normal(mesh, face).norm() / 2;
    length_m += edge_m;
  }
  return std::max({spacing_m, std::sqrt(area_m2 / kMaxSampleCount), length_m / kMaxSampleCount});
}

}  // namespace

void resample_faces(RoomInput& input) {
  if (input.faces.empty()) return;
  PointCloud& cloud = input.cloud;
  const Mesh mesh{.vertices = cloud.points, .faces = input.faces};
  if (cloud.normals.empty()) cloud.normals = compute_vertex_normals(mesh);
  std::vector<int> instance_indices(cloud.points.size(), -1);
  for (int instance_index = 0; instance_index < std::ssize(input.instances); ++instance_index) {
    for (const int point_index : input.instances[instance_index].point_indices) {
      if (instance_indices[point_index] < 0) instance_indices[point_index] = instance_index;
    }
  }
  const double spacing_m = choose_sample_spacing_m(mesh);
  for (const Eigen::Vector3i& unordered_face : mesh.faces) {
    const Eigen::Vector3i face = rotate_to_longest_edge(mesh.vertices, unordered_face);
    Eigen::Matrix3d corners;
    corners << mesh.vertices[face[0]], mesh.vertices[face[1]], mesh.vertices[face[2]];
    const double length_m = (corners.col(0) - corners.col(1)).norm();
    const Eigen::Vector3d normal = compute_area_normal(mesh, face);
    if (length_m <= kMaxEdgeLength * spacing_m || !std::isnormal(normal.norm())) continue;
    for (const Eigen::Vector3d& weights : make_face_samples(length_m, normal.norm() / length_m, spacing_m)) {
      const int nearest_vertex = face[std::ranges::max({0, 1, 2}, {}, [&](int corner) { return weights[corner]; })];
      if (instance_indices[nearest_vertex] >= 0) {
        input.instances[instance_indices[nearest_vertex]].point_indices.push_back(
            static_cast<int>(cloud.points.size()));
      }
      cloud.points.emplace_back(corners * weights);
      cloud.normals.push_back(normal.normalized());
      if (cloud.colors.empty()) continue;
      Eigen::Array3f color = Eigen::Array3f::Zero();
      for (int i = 0; i < 3; ++i) color += static_cast<float>(weights[i]) * to_float_channels(cloud.colors[face[i]]);
      cloud.colors.push_back(to_rgb(color));
    }
  }
}

}  // namespace whittle
