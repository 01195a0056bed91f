#include "core/synthesis/scan_defects.h"

#include "core/synthesis/noise.h"

namespace whittle {
namespace {

constexpr std::size_t kMinDefectPointCount = 100;

// Removes each point of `cloud` whose index satisfies `is_removed`, unless fewer than `min_count` would remain.
void remove_points(PointCloud& cloud, std::size_t min_count, const auto& is_removed) {
  std::vector<int> retained_indices;
  for (int i = 0; i < std::ssize(cloud.points); ++i) {
    if (!is_removed(i)) retained_indices.push_back(i);
  }
  if (retained_indices.size() >= min_count) cloud = gather_by_index(cloud, retained_indices);
}

// Returns, for each point, the mean point count of its cells in three staggered grids. The value is low on thin rods.
std::vector<float> compute_local_density(Points points, double cell_size_m) {
  std::vector<float> densities(points.size());
  for (int grid_index = 0; grid_index < 3; ++grid_index) {
    // The grid is anchored at the first point, so moving that point staggers it.
    points.front().array() += cell_size_m / 3;
    const std::vector<int> cell_indices = compute_cell_indices(points, cell_size_m);
    std::vector<float> point_counts(std::ranges::max(cell_indices) + 1);
    for (const int cell_index : cell_indices) ++point_counts[cell_index];
    for (std::size_t i = 0; i < cell_indices.size(); ++i) densities[i] += point_counts[cell_indices[i]] / 3;
  }
  return densities;
}

void remove_thin_parts(PointCloud& cloud, std::size_t min_count, Random& random) {
  const std::vector<float> densities = compute_local_density(cloud.points, random.sample_uniform(0.1, 0.18));
  const double max_density = compute_median(densities) * random.sample_uniform(0.3, 0.65);
  const SpatialNoise noise(random.sample_uniform(0.15, 0.7), random);
  const double threshold = random.sample_uniform(0.4, 0.85);
  remove_points(cloud, min_count,
                [&](int i) { return densities[i] < max_density && noise(cloud.points[i]) < threshold; });
}

void remove_patches(PointCloud& cloud, std::size_t min_count, Random& random) {
  const double height_m = compute_bounds(cloud.points).max().z();
  const SpatialNoise noise(random.sample_uniform(0.1, 0.55), random);
  const double threshold = random.sample_uniform(0.15, 0.42);
  const double height_bias = random.sample_uniform(0, 0.35);  // Low parts are observed less often.
  remove_points(cloud, min_count, [&](int i) {
    return noise(cloud.points[i]) + (height_bias * ((cloud.points[i].z() / height_m) - 0.5)) < threshold;
  });
}

// Simulates occlusion by a neighbor: removes an axis-aligned box at one side of the object or under its center.
void remove_occluded_box(PointCloud& cloud, std::size_t min_count, Random& random) {
  const Eigen::AlignedBox3d box = compute_bounds(cloud.points);
  const double offset = random.sample_bernoulli(0.5) ? 0 : 0.5;
  const Eigen::Array3d center =
      box.min().array() + (box.sizes().array() * Eigen::Array3d(0.5 + random.sample_uniform(-offset, offset),
                                                                0.5 + random.sample_uniform(-offset, offset),
                                                                random.sample_uniform(0.1, 0.45 + offset)));
  const Eigen::Array3d half_size =
      box.sizes().array() * Eigen::Array3d(random.sample_uniform(0.12, 0.4), random.sample_uniform(0.12, 0.4),
                                           random.sample_uniform(0.1, 0.3));
  remove_points(cloud, min_count, [&](int i) { return ((cloud.points[i].array() - center).abs() < half_size).all(); });
}

void warp_surface(PointCloud& cloud, Random& random) {
  const double period_m = random.sample_uniform(0.05, 0.5);
  const double amplitude_m = random.sample_uniform(0, 0.008 + (0.05 * period_m));
  const std::array axis_noises{SpatialNoise(period_m, random), SpatialNoise(period_m, random),
                               SpatialNoise(period_m, random)};
  // Volumetric fusion thickens what it reconstructs.
  const double inflation_m = random.sample_bernoulli(0.5) ? random.sample_uniform(0, 0.007) : 0;
  for (std::size_t i = 0; i < cloud.points.size(); ++i) {
    Eigen::Vector3d& point = cloud.points[i];
    point += amplitude_m *
             (Eigen::Array3d(axis_noises[0](point), axis_noises[1](point), axis_noises[2](point)) - 0.5).matrix();
    if (cloud.normals.empty()) continue;
    point += inflation_m * cloud.normals[i];
    cloud.normals[i] = (cloud.normals[i] + random.sample_normal_vector(6 * amplitude_m)).normalized();
  }
}

// Adds a small planar patch of floor, wall or neighbor, which simulates a segmentation error.
void add_fragment(PointCloud& cloud, Random& random) {
  const Eigen::Vector3d& anchor = cloud.points[random.sample_integer(0, static_cast<int>(cloud.points.size()) - 1)];
  const bool is_floor = anchor.z() < 0.15;
  Eigen::Vector3d center = anchor + random.sample_normal_vector(0.035);
  if (is_floor) center.z() = random.sample_uniform(0, 0.02);
  const Eigen::Vector3d normal = is_floor ? Eigen::Vector3d::UnitZ() : random.sample_normal_vector().normalized();
  const Eigen::Vector3d tangent = normal.unitOrthogonal();
  const Eigen::Vector3d bitangent = normal.cross(tangent);
  const int column_count = random.sample_integer(2, 7);
  const int row_count = random.sample_integer(1, 4);
  const double spacing_m = random.sample_uniform(0.008, 0.018);
  for (int i = 0; i < column_count * row_count; ++i) {
    const auto [row, column] = std::div(i, column_count);
    cloud.points.emplace_back(center + (spacing_m * ((column * tangent) + (row * bitangent))) +
                              random.sample_normal_vector(0.002));
    if (!cloud.normals.empty()) cloud.normals.push_back(normal);
  }
}

}  // namespace

PointCloud add_scan_defects(PointCloud cloud, Random& random) {
  if (cloud.points.size() < kMinDefectPointCount) return cloud;
  cloud.colors.clear();
  const std::size_t min_count = cloud.points.size() / 4;
  if (random.sample_bernoulli(0.6)) remove_thin_parts(cloud, min_count, random);
  if (random.sample_bernoulli(0.65)) remove_patches(cloud, min_count, random);
  if (random.sample_bernoulli(0.35)) remove_occluded_box(cloud, min_count, random);
  if (random.sample_bernoulli(0.75)) warp_surface(cloud, random);
  for (int remaining_count = random.sample_bernoulli(0.25) ? random.sample_integer(1, 4) : 0; remaining_count > 0;
       --remaining_count)
    add_fragment(cloud, random);
  return cloud;
}

PointCloud remove_lower_points(const PointCloud& cloud, Random& random) {
  if (cloud.points.size() < kMinDefectPointCount) return cloud;
  const double cut_height_m = compute_bounds(cloud.points).max().z() * random.sample_uniform(0.1, 0.9);
  const SpatialNoise noise(random.sample_uniform(0.2, 0.5), random);
  PointCloud upper_cloud = cloud;
  remove_points(upper_cloud, cloud.points.size() / 4,
                [&](int i) { return cloud.points[i].z() < cut_height_m * (0.8 + (0.3 * noise(cloud.points[i]))); });
  return upper_cloud;
}

}  // namespace whittle
