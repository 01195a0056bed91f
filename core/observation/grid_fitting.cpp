#include "core/observation/grid_fitting.h"

#include <array>

#include "core/base/random.h"
#include "core/geometry/camera.h"

namespace whittle {
namespace {

// Manufactured objects have planes and edges along their dominant axes, so the histogram of their points along such an
// axis has sharp peaks.
class AxisScorer {
 public:
  explicit AxisScorer(const Points& points) {
    Points sample = subsample_points(points, 2500);
    // A single distant outlier would put all other points in one bin.
    const Eigen::AlignedBox3d inlier_bounds = compute_robust_bounds(sample, 0.02);
    const double max_distance = 100 * inlier_bounds.diagonal().norm();
    std::erase_if(sample,
                  [&](const Eigen::Vector3d& point) { return inlier_bounds.exteriorDistance(point) > max_distance; });
    const Eigen::AlignedBox3d box = compute_bounds(sample);
    const double bin_width = std::max(box.diagonal().norm(), 1e-12) / (kBinCount - 4);
    for (const Eigen::Vector3d& point : sample)
      centered_points_.emplace_back(((point - box.center()) / bin_width).cast<float>());
    // With very large coordinates, rounding error can put a point outside the histogram range.
    std::erase_if(centered_points_,
                  [](const Eigen::Vector3f& point) { return !(point.norm() < (kBinCount - 3) / 2.0F); });
  }

  [[nodiscard]] double score_axis(const Eigen::Vector3d& axis) const {
    const Eigen::Vector3f direction = axis.cast<float>();
    Eigen::Array<float, kBinCount, 1> histogram = Eigen::Array<float, kBinCount, 1>::Zero();
    for (const Eigen::Vector3f& point : centered_points_) {
      const float bin_coordinate = direction.dot(point) + (kBinCount / 2.0F);
      const int bin_index = static_cast<int>(bin_coordinate);
      histogram[bin_index] += static_cast<float>(bin_index + 1) - bin_coordinate;
      histogram[bin_index + 1] += bin_coordinate - static_cast<float>(bin_index);
    }
    // The histogram is smoothed, so that the score is nearly independent of a plane's offset within a bin.
    return (histogram.head<kBinCount - 2>() + 2 * histogram.segment<kBinCount - 2>(1) + histogram.tail<kBinCount - 2>())
        .square()
        .sum();
  }

  // Returns `axes` rotated about its z axis to maximize the scores of x and y.
  [[nodiscard]] Eigen::Matrix3d optimize_yaw(Eigen::Matrix3d axes) const {
    for (const auto& [angle_step, step_count] : {std::pair(3 * kDegree, 15), std::pair(0.3 * kDegree, 7)}) {
      const Eigen::Matrix3d initial_axes = axes;
      double best_score = 0;
      for (int i = -step_count; i <= step_count; ++i) {
        const Eigen::Matrix3d rotated_axes = initial_axes * Eigen::AngleAxisd(i * angle_step, Eigen::Vector3d::UnitZ());
        const double total_score = score_axis(rotated_axes.col(0)) + score_axis(rotated_axes.col(1));
        if (total_score > best_score) {
          best_score = total_score;
          axes = rotated_axes;
        }
      }
    }
    return axes;
  }

 private:
  static constexpr int kBinCount = 192;
  std::vector<Eigen::Vector3f> centered_points_;
};

Eigen::Matrix3d make_basis_from_z(const Eigen::Vector3d& z) {
  const Eigen::Vector3d x = z.unitOrthogonal();
  return (Eigen::Matrix3d() << x, z.normalized().cross(x), z.normalized()).finished();
}

Eigen::Matrix3d estimate_dominant_axes(const Points& points) {
  const AxisScorer scorer(points);
  constexpr int kDirectionCount = 1500;  // A Fibonacci spiral over the hemisphere.
  Eigen::Vector3d best_axis = Eigen::Vector3d::UnitZ();
  double best_score = scorer.score_axis(best_axis);
  for (int i = 0; i < kDirectionCount; ++i) {
    const double z = (i + 0.5) / kDirectionCount;
    const double azimuth = i * 2 * kPi / std::numbers::phi;
    const double radius = std::sqrt(1 - (z * z));
    const Eigen::Vector3d axis(radius * std::cos(azimuth), radius * std::sin(azimuth), z);
    if (const double axis_score = scorer.score_axis(axis); axis_score > best_score) {
      best_score = axis_score;
      best_axis = axis;
    }
  }
  Eigen::Matrix3d axes = make_basis_from_z(best_axis);
  for (int pass = 0; pass < 6; ++pass) {
    const Eigen::Matrix3d rotated_axes = scorer.optimize_yaw(axes);
    axes << rotated_axes.col(1), rotated_axes.col(2), rotated_axes.col(0);
  }
  return axes;
}

template <typename ScoreFunction>
Eigen::Vector3d select_best_direction(const Eigen::Matrix3d& axes, const ScoreFunction& score_direction) {
  const std::array<Eigen::Vector3d, 6> directions{axes.col(0),  axes.col(1),  axes.col(2),
                                                  -axes.col(0), -axes.col(1), -axes.col(2)};
  return std::ranges::max(directions, {}, score_direction);
}

double compute_aligned_normal_fraction(const Points& normals, const Eigen::Vector3d& direction) {
  return compute_fraction_if(normals, [&](const Eigen::Vector3d& normal) { return normal.dot(direction) > 0.8; });
}

// A cloud in camera coordinates lies along positive z, with y down.
Eigen::Vector3d estimate_default_up(const Eigen::Matrix3d& axes, const Eigen::AlignedBox3d& box) {
  const bool is_in_camera_frame = box.min().z() > std::max(box.sizes().maxCoeff() / 2, box.center().head<2>().norm());
  const Eigen::Vector3d axis_alignment =
      axes.cwiseAbs().rowwise().maxCoeff();  // Per file axis, the largest cosine with one of `axes`.
  if (is_in_camera_frame && axis_alignment.z() < 1) return get_default_up_in_camera();
  return axis_alignment.y() > axis_alignment.z() ? Eigen::Vector3d::UnitY() : Eigen::Vector3d::UnitZ();
}

}  // namespace

GridTransform fit_grid(const Points& points, const Eigen::Vector3d& up) {
  return fit_grid_with_axes(points, AxisScorer(points).optimize_yaw(make_basis_from_z(up)));
}

GridTransform fit_grid_with_axes(const Points& points, const Eigen::Matrix3d& axes) {
  Points local_points = points;
  for (Eigen::Vector3d& point : local_points) point = axes.transpose() * point;
  const Eigen::AlignedBox3d box = compute_robust_bounds(local_points, 0.001);
  return {
      .axes = axes, .center = axes * box.center(), .voxel_m = kGridPaddingFactor * box.sizes().maxCoeff() / kGridSize};
}

Eigen::Vector3d snap_to_dominant_axis(const Points& points, const Eigen::Vector3d& approximate_up) {
  return select_best_direction(estimate_dominant_axes(points),
                               [&](const Eigen::Vector3d& axis) { return axis.dot(approximate_up); });
}

Eigen::Vector3d estimate_up_direction(const PointCloud& cloud) {
  // Most files are z-up or y-up, so those frames are preferred unless another frame scores clearly higher.
  const AxisScorer scorer(cloud.points);
  const std::array<std::pair<Eigen::Matrix3d, double>, 3> frames{
      {{scorer.optimize_yaw(make_basis_from_z(Eigen::Vector3d::UnitZ())), 1.2},
       {scorer.optimize_yaw(make_basis_from_z(Eigen::Vector3d::UnitY())), 1.17},
       {estimate_dominant_axes(cloud.points), 1}}};
  const Eigen::Matrix3d axes =
      std::ranges::max(frames, {}, [&](const auto& frame) {
        const auto& [rotation, prior_weight] = frame;
        return prior_weight * std::cbrt(scorer.score_axis(rotation.col(0)) * scorer.score_axis(rotation.col(1)) *
                                        scorer.score_axis(rotation.col(2)));
      }).first;
  const Eigen::Vector3d default_up = estimate_default_up(axes, compute_bounds(cloud.points));
  return select_best_direction(axes, [&](const Eigen::Vector3d& axis) {
    // Objects are scanned from above, so their bottom faces are missing.
    const double visibility_score = std::min(compute_aligned_normal_fraction(cloud.normals, axis), 0.2) -
                                    (4 * compute_aligned_normal_fraction(cloud.normals, -axis));
    return visibility_score + (0.4 * axis.dot(default_up));
  });
}

}  // namespace whittle
