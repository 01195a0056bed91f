#include "core/geometry/point_cloud.h"

#include <Eigen/Eigenvalues>
#include <unordered_map>

#include "core/base/random.h"
#include "core/geometry/disjoint_sets.h"
#include "core/geometry/volume.h"

namespace whittle {
namespace {

// Indexes the grid cells that contain points, in order of first occurrence.
class SpatialHash {
 public:
  SpatialHash(const Points& points, double cell_size) {
    if (points.empty()) return;
    const Eigen::Vector3d origin = choose_origin(points, cell_size);
    point_cell_indices.reserve(points.size());
    for (const Eigen::Vector3d& point : points) {
      const Eigen::Vector3i cell =
          ((point - origin) / cell_size).array().floor().min(kMaxCellCoordinate).max(-kMaxCellCoordinate).cast<int>();
      const auto [entry, is_new] = index_by_key_.try_emplace(compute_key(cell), static_cast<int>(cells.size()));
      if (is_new) cells.push_back(cell);
      point_cell_indices.push_back(entry->second);
    }
  }

  [[nodiscard]] int find_cell_index(const Eigen::Vector3i& cell) const {
    const auto entry = index_by_key_.find(compute_key(cell));
    return entry == index_by_key_.end() ? -1 : entry->second;
  }

  std::vector<Eigen::Vector3i> cells;
  std::vector<int> point_cell_indices;

 private:
  static constexpr double kMaxCellCoordinate = 1e6;
  // Returns the first point, unless it is an outlier so distant that the other points would be out of range.
  // Georeferenced clouds often store missing points as zeros.
  static Eigen::Vector3d choose_origin(const Points& points, double cell_size) {
    const Eigen::Vector3d median_point = compute_robust_bounds(subsample_points(points, 100), 0.5).min();
    return (points.front() - median_point).norm() < cell_size * kMaxCellCoordinate / 2 ? points.front() : median_point;
  }

  static std::int64_t compute_key(const Eigen::Vector3i& cell) {
    constexpr std::int64_t kStride = 1 << 21;
    return (((cell.z() * kStride) + cell.y()) * kStride) + cell.x();
  }

  std::unordered_map<std::int64_t, int> index_by_key_;
};

PlaneFit refit_plane(const Points& points, const Plane& plane, double tolerance) {
  Points inliers;
  std::ranges::copy_if(points, std::back_inserter(inliers),
                       [&](const Eigen::Vector3d& point) { return plane.absDistance(point) < tolerance; });
  const auto inlier_count = static_cast<double>(inliers.size());
  Eigen::Vector3d mean = Eigen::Vector3d::Zero();
  for (const Eigen::Vector3d& point : inliers) mean += point / inlier_count;
  Eigen::Matrix3d covariance = Eigen::Matrix3d::Zero();
  for (const Eigen::Vector3d& point : inliers) covariance += (point - mean) * (point - mean).transpose() / inlier_count;
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
  const Eigen::Vector3d normal = solver.computeDirect(covariance).eigenvectors().col(0);
  return {.plane = Plane(normal.dot(plane.normal()) < 0 ? -normal : normal, mean),
          .inlier_fraction = inlier_count / static_cast<double>(points.size()),
          .rms_distance = std::sqrt(std::max(solver.eigenvalues()[0], 0.0))};
}

}  // namespace

void append_cloud(PointCloud& cloud, const PointCloud& source) {
  cloud.points.insert(cloud.points.end(), source.points.begin(), source.points.end());
  const auto append_attribute = [&](auto& values, const auto& source_values) {
    values.insert(values.end(), source_values.begin(), source_values.end());
    if (values.size() != cloud.points.size()) values.clear();
  };
  append_attribute(cloud.normals, source.normals);
  append_attribute(cloud.colors, source.colors);
}

PointCloud filter_finite_points(PointCloud cloud) {
  std::vector<int> finite_indices;
  for (int i = 0; i < std::ssize(cloud.points); ++i) {
    if (cloud.points[i].allFinite()) finite_indices.push_back(i);
  }
  if (finite_indices.size() < cloud.points.size()) cloud = gather_by_index(cloud, finite_indices);
  return cloud;
}

PointCloud voxel_downsample(const PointCloud& cloud, double spacing) {
  const SpatialHash spatial_hash(cloud.points, spacing);
  PointCloud result{.points = Points(spatial_hash.cells.size(), Eigen::Vector3d::Zero()),
                    .normals = Points(cloud.normals.empty() ? 0 : spatial_hash.cells.size(), Eigen::Vector3d::Zero())};
  std::vector<int> point_counts(spatial_hash.cells.size());
  std::vector<Eigen::Array3f> colors(cloud.colors.empty() ? 0 : spatial_hash.cells.size(), Eigen::Array3f::Zero());
  for (std::size_t i = 0; i < cloud.points.size(); ++i) {
    const int cell_index = spatial_hash.point_cell_indices[i];
    result.points[cell_index] += (cloud.points[i] - result.points[cell_index]) / ++point_counts[cell_index];
    if (!cloud.normals.empty()) result.normals[cell_index] += cloud.normals[i];
    if (!colors.empty())
      colors[cell_index] += (to_float_channels(cloud.colors[i]) - colors[cell_index]) / point_counts[cell_index];
  }
  std::ranges::transform(colors, std::back_inserter(result.colors), to_rgb);
  for (Eigen::Vector3d& normal : result.normals) normal.normalize();
  return result;
}

std::vector<int> compute_cell_indices(const Points& points, double spacing) {
  return SpatialHash(points, spacing).point_cell_indices;
}

Points subsample_points(const Points& points, int max_point_count) {
  Points result;
  const std::size_t stride = (points.size() / max_point_count) + 1;
  for (std::size_t i = 0; i < points.size(); i += stride) result.push_back(points[i]);
  return result;
}

float compute_median(std::vector<float> values) {
  const auto median_iterator = values.begin() + (std::ssize(values) / 2);
  std::ranges::nth_element(values, median_iterator);
  return *median_iterator;
}

Eigen::AlignedBox3d compute_robust_bounds(const Points& points, double quantile) {
  Eigen::AlignedBox3d box;
  std::vector<double> values(points.size());
  const auto trimmed_count = static_cast<std::ptrdiff_t>(quantile * static_cast<double>(points.size()));
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(points, values.begin(), [axis](const Eigen::Vector3d& point) { return point[axis]; });
    std::ranges::nth_element(values, values.begin() + trimmed_count);
    box.min()[axis] = values[trimmed_count];
    std::ranges::nth_element(values, values.begin() + trimmed_count, std::greater{});
    box.max()[axis] = values[trimmed_count];
  }
  return box;
}

std::vector<std::vector<int>> find_clusters(const Points& points, double cell_size) {
  const SpatialHash spatial_hash(points, cell_size);
  DisjointSets sets(spatial_hash.cells.size());
  for (int i = 0; i < std::ssize(spatial_hash.cells); ++i) {
    for_each_voxel({Eigen::Vector3i(-1, -1, 0), Eigen::Vector3i::Ones()}, [&](const Eigen::Vector3i& offset) {
      if (const int neighbor_index = spatial_hash.find_cell_index(spatial_hash.cells[i] + offset); neighbor_index >= 0)
        sets.merge_sets(i, neighbor_index);
    });
  }
  const std::vector<int> labels = sets.compute_labels();
  std::vector<std::vector<int>> clusters(labels.empty() ? 0 : std::ranges::max(labels) + 1);
  for (int i = 0; i < std::ssize(points); ++i) clusters[labels[spatial_hash.point_cell_indices[i]]].push_back(i);
  std::ranges::stable_sort(clusters, std::greater{}, [](const std::vector<int>& cluster) { return cluster.size(); });
  return clusters;
}

int find_nearest_point_index(const Points& points, const Eigen::Vector3d& query) {
  int nearest_index = 0;
  double min_squared_distance = std::numeric_limits<double>::max();
  for (int i = 0; i < std::ssize(points); ++i) {
    const double squared_distance = (points[i] - query).squaredNorm();
    if (squared_distance >= min_squared_distance) continue;
    min_squared_distance = squared_distance;
    nearest_index = i;
  }
  return nearest_index;
}

PointCloud gather_by_index(const PointCloud& cloud, const std::vector<int>& indices) {
  return {.points = gather_by_index(cloud.points, indices),
          .normals = gather_by_index(cloud.normals, indices),
          .colors = gather_by_index(cloud.colors, indices)};
}

void remove_plane_inliers(Points& points, const Plane& plane, double tolerance) {
  std::erase_if(points, [&](const Eigen::Vector3d& point) { return plane.absDistance(point) < tolerance; });
}

std::optional<PlaneFit> find_plane(const Points& points, const RansacPlaneOptions& options) {
  const Points sample = subsample_points(points, 1500);
  if (sample.size() < 20) return std::nullopt;
  Random random(1);
  const auto sample_point = [&] { return sample[random.sample_integer(0, static_cast<int>(sample.size()) - 1)]; };
  Plane best_plane(options.reference_normal, 0);
  std::ptrdiff_t max_inlier_count = 0;
  for (int iteration = 0; iteration < 2000 && 2 * max_inlier_count < std::ssize(sample); ++iteration) {
    const std::array corners{sample_point(), sample_point(), sample_point()};
    const Eigen::Vector3d normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalized();
    if (normal.isZero() || std::abs(normal.dot(options.reference_normal)) < options.min_normal_cosine) continue;
    const Plane plane(normal.dot(options.reference_normal) < 0 ? -normal : normal, corners[0]);
    const std::ptrdiff_t inlier_count = std::ranges::count_if(
        sample, [&](const Eigen::Vector3d& point) { return plane.absDistance(point) < options.tolerance; });
    if (inlier_count > max_inlier_count) {
      max_inlier_count = inlier_count;
      best_plane = plane;
    }
  }
  if (max_inlier_count < 10) return std::nullopt;
  for (int pass = 0; pass < 2; ++pass) best_plane = refit_plane(sample, best_plane, options.tolerance).plane;
  return refit_plane(sample, best_plane, options.tolerance);
}

}  // namespace whittle
