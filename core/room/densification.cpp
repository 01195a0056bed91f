#include "core/room/densification.h"

namespace whittle {
namespace {

constexpr std::size_t kMaxSparsePointCount = 2000;
constexpr std::size_t kNeighborCount = 8;
// As fractions of the cloud's longest side.
constexpr double kMinSparseRadius = 1.0 / 22;
constexpr double kTargetSpacing = 1.0 / 70;

// Returns the indices of the `kNeighborCount` points nearest to `points[point_index]`, nearest first.
std::vector<int> find_nearest_neighbors(const Points& points, int point_index) {
  std::vector<std::pair<double, int>> candidates;
  for (int neighbor_index = 0; neighbor_index < std::ssize(points); ++neighbor_index) {
    if (neighbor_index != point_index)
      candidates.emplace_back((points[neighbor_index] - points[point_index]).squaredNorm(), neighbor_index);
  }
  std::ranges::partial_sort(candidates, candidates.begin() + kNeighborCount);
  std::vector<int> neighbors(kNeighborCount);
  for (std::size_t i = 0; i < kNeighborCount; ++i) neighbors[i] = candidates[i].second;
  return neighbors;
}

// Appends samples of the triangle `corners` of `source` to `samples`, with the normal and color of the first corner.
void sample_triangle(const PointCloud& source, const Eigen::Vector3i& corners, int step_count, PointCloud& samples) {
  const Eigen::Vector3d& origin = source.points[corners[0]];
  const Eigen::Vector3d first_step = (source.points[corners[1]] - origin) / step_count;
  const Eigen::Vector3d second_step = (source.points[corners[2]] - origin) / step_count;
  for (int i = 0; i < step_count; ++i) {
    for (int j = 0; j < step_count && i + j <= step_count; ++j) {
      samples.points.emplace_back(origin + (i * first_step) + (j * second_step));
      if (!source.normals.empty()) samples.normals.push_back(source.normals[corners[0]]);
      if (!source.colors.empty()) samples.colors.push_back(source.colors[corners[0]]);
    }
  }
}

}  // namespace

PointCloud densify_sparse_cloud(PointCloud cloud) {
  const Points& points = cloud.points;
  if (points.size() <= kNeighborCount || points.size() > kMaxSparsePointCount) return cloud;
  const auto compute_distance = [&](int a, int b) { return (points[a] - points[b]).norm(); };
  std::vector<std::vector<int>> neighbors(points.size());
  std::vector<float> radii(points.size());
  for (int i = 0; i < std::ssize(points); ++i) {
    neighbors[i] = find_nearest_neighbors(points, i);
    radii[i] = static_cast<float>(compute_distance(i, neighbors[i].back()));
  }
  const double radius_m = compute_median(radii);
  const double extent_m = compute_bounds(points).sizes().maxCoeff();
  if (!(radius_m > kMinSparseRadius * extent_m)) return cloud;

  const double max_edge_m = 2 * radius_m;
  const int step_count = static_cast<int>(std::min(std::ceil(radius_m / (kTargetSpacing * extent_m)) + 1, 24.0));
  PointCloud samples;
  for (int i = 0; i < std::ssize(points); ++i) {
    std::erase_if(neighbors[i], [&](int neighbor_index) { return compute_distance(i, neighbor_index) > max_edge_m; });
    for (const int a : neighbors[i]) {
      // With `a == b` the triangle degenerates to an edge, which covers thin rods.
      for (const int b : neighbors[i]) {
        if (a <= b && compute_distance(a, b) <= 1.5 * radius_m) sample_triangle(cloud, {i, a, b}, step_count, samples);
      }
    }
  }
  append_cloud(cloud, voxel_downsample(samples, kTargetSpacing * extent_m));
  return cloud;
}

}  // namespace whittle
