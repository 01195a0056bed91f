#include "core/room/registration.h"

#include <format>

#include "core/base/errors.h"
#include "core/geometry/metrics.h"
#include "core/observation/grid_fitting.h"

namespace whittle {

constexpr int kRegistrationSampleCount = 12'000;
constexpr int kIcpProbeCount = 300;
constexpr int kYawHypothesisCount = 16;
constexpr double kBaseHeightFraction = 0.25;
constexpr double kBaseToleranceFactor = 5;
constexpr double kScanToleranceFactor = 1.25;  // Real scans are warped, and seats are adjusted in height and tilt.

// Surface samples in a z-up local frame that is centered on their bounding box.
struct UprightSurface {
  UprightSurface(PointCloud cloud, const Eigen::Matrix3d& axes)
      : world_from_local(compute_local_frame(cloud.points, axes)), sample(to_local_frame(std::move(cloud))) {}

  [[nodiscard]] Eigen::AlignedBox3d compute_local_bounds() const { return compute_bounds(sample.points); }

  Eigen::Isometry3d world_from_local;
  SurfaceSample sample;

 private:
  static Eigen::Isometry3d compute_local_frame(const Points& points, const Eigen::Matrix3d& axes) {
    Eigen::AlignedBox3d aligned_bounds;
    for (const Eigen::Vector3d& point : points) aligned_bounds.extend(axes.transpose() * point);
    Eigen::Isometry3d frame(axes);
    return frame.translate(aligned_bounds.center());
  }
  [[nodiscard]] PointCloud to_local_frame(PointCloud cloud) const {
    const Eigen::Isometry3d local_from_world = world_from_local.inverse();
    for (Eigen::Vector3d& point : cloud.points) point = local_from_world * point;
    return cloud;
  }
};

namespace {

UprightSurface sample_upright_surface(const Mesh& mesh, const Eigen::Matrix3d& axes) {
  Random random(0);
  PointCloud cloud = sample_surface(mesh, kRegistrationSampleCount, random);
  if (cloud.points.empty())
    throw InputError(std::format("the mesh's {} faces have no area; the total must be positive", mesh.faces.size()));
  return {std::move(cloud), axes};
}

// Pairs of a shape point and the corresponding target point.
using PointCorrespondences = std::vector<std::pair<Eigen::Vector3d, Eigen::Vector3d>>;

// Returns the weighted least-squares yaw and translation, and the scale if `should_estimate_scale`. Correspondences get
// Cauchy weights of `kernel_width_m` from their residuals under `previous_estimate`.
Eigen::Affine3d estimate_upright_transform(const PointCorrespondences& correspondences,
                                           const Eigen::Affine3d& previous_estimate, double kernel_width_m,
                                           bool should_estimate_scale) {
  std::vector<double> weights;
  double weight_sum = 0;
  Eigen::Vector3d source_centroid = Eigen::Vector3d::Zero();
  Eigen::Vector3d target_centroid = source_centroid;
  for (const auto& [source_point, target_point] : correspondences) {
    weight_sum += weights.emplace_back(1 / (1 + ((previous_estimate * source_point) - target_point).squaredNorm() /
                                                    (kernel_width_m * kernel_width_m)));
    source_centroid += weights.back() * source_point;
    target_centroid += weights.back() * target_point;
  }
  source_centroid /= weight_sum;
  target_centroid /= weight_sum;
  Eigen::Matrix3d covariance = Eigen::Matrix3d::Zero();
  Eigen::Vector2d variances = Eigen::Vector2d::Zero();
  for (std::size_t i = 0; i < correspondences.size(); ++i) {
    const Eigen::Vector3d source_point = correspondences[i].first - source_centroid;
    const Eigen::Vector3d target_point = correspondences[i].second - target_centroid;
    covariance += weights[i] * target_point * source_point.transpose();
    variances += weights[i] * Eigen::Vector2d(source_point.squaredNorm(), target_point.squaredNorm());
  }
  const double yaw = std::atan2(covariance(1, 0) - covariance(0, 1), covariance(0, 0) + covariance(1, 1));
  return Eigen::Translation3d(target_centroid) * Eigen::AngleAxisd(yaw, Eigen::Vector3d::UnitZ()) *
         Eigen::Scaling(should_estimate_scale ? std::sqrt(variances[1] / variances[0]) : 1.0) *
         Eigen::Translation3d(-source_centroid);
}

struct Icp {
  const SurfaceSample& shape;
  const SurfaceSample& target;
  double inlier_distance_m = 0;
  bool is_target_complete = false;  // If true, correspondences are bidirectional and the scale is estimated too.

  [[nodiscard]] PointCorrespondences find_correspondences(const Eigen::Affine3d& target_from_shape,
                                                          int probe_count) const {
    const Eigen::Affine3d shape_from_target = target_from_shape.inverse();
    PointCorrespondences correspondences;
    for (const Eigen::Vector3d& point : subsample_points(target.points, probe_count))
      correspondences.emplace_back(shape.find_nearest_point(shape_from_target * point), point);
    if (!is_target_complete) return correspondences;
    for (const Eigen::Vector3d& point : subsample_points(shape.points, probe_count))
      correspondences.emplace_back(point, target.find_nearest_point(target_from_shape * point));
    return correspondences;
  }

  [[nodiscard]] Eigen::Affine3d refine_transform(Eigen::Affine3d target_from_shape, int iteration_count,
                                                 int probe_count) const {
    for (int iteration = 0; iteration < iteration_count; ++iteration) {
      target_from_shape = estimate_upright_transform(find_correspondences(target_from_shape, probe_count),
                                                     target_from_shape, 2 * inlier_distance_m, is_target_complete);
    }
    return target_from_shape;
  }

  // Returns the mean residual divided by `3 * inlier_distance_m`, with each term clamped to 1.
  [[nodiscard]] double compute_fit_error(const Eigen::Affine3d& target_from_shape) const {
    const PointCorrespondences correspondences = find_correspondences(target_from_shape, 4 * kIcpProbeCount);
    double sum = 0;
    for (const auto& [source_point, target_point] : correspondences)
      sum += std::min(((target_from_shape * source_point) - target_point).norm() / (3 * inlier_distance_m), 1.0);
    return sum / static_cast<double>(correspondences.size());
  }
};

Eigen::Affine3d make_yaw_rotation(double revolutions) {
  return Eigen::Affine3d(Eigen::AngleAxisd(2 * kPi * revolutions, Eigen::Vector3d::UnitZ()));
}

}  // namespace

struct InstanceMatcher::Model : UprightSurface {
  explicit Model(UprightSurface shape) : UprightSurface(std::move(shape)) {}

  Eigen::Vector3d size = compute_local_bounds().sizes();
};

InstanceMatcher::InstanceMatcher(const Snapshot& source_snapshot)
    : model_(std::make_unique<Model>(sample_upright_surface(*source_snapshot.mesh, source_snapshot.state.grid.axes))) {}
InstanceMatcher::~InstanceMatcher() = default;

bool InstanceMatcher::has_compatible_size(const Points& points) const {
  if (points.empty()) return false;
  const Points sample = subsample_points(points, 2000);
  const Eigen::Vector3d size =
      UprightSurface({.points = sample}, model_->world_from_local.linear()).compute_local_bounds().sizes();
  const Eigen::Vector3d& model_size = model_->size;
  return size.z() < 1.2 * model_size.z() && size.head<2>().maxCoeff() < 1.2 * model_size.head<2>().norm() &&
         size.norm() > 0.55 * model_size.norm();
}

RegistrationResult InstanceMatcher::register_shape(const Observation& observation) const {
  const UprightSurface target({.points = observation.surface.points}, observation.grid.axes);
  const Icp icp{.shape = model_->sample,
                .target = target.sample,
                .inlier_distance_m = std::max(0.025 * model_->size.maxCoeff(), 0.012)};
  const EvidenceVolumes evidence = compute_evidence_volumes(observation, observation.grid);
  const Points probes = subsample_points(model_->sample.points, 4 * kIcpProbeCount);
  const auto compute_free_space_fraction = [&](const Eigen::Affine3d& target_from_shape) {
    const Eigen::Affine3d voxel_from_local =
        observation.grid.voxel_from_world() * target.world_from_local * target_from_shape;
    return compute_fraction_if(probes, [&](const auto& probe) {
      return sample_fraction(evidence.free_space, (voxel_from_local * probe).template cast<float>()) > 0.9F;
    });
  };
  // The initial estimate aligns the tops, which are occluded less often than the feet.
  const Eigen::Translation3d top_alignment(0, 0, (target.compute_local_bounds().sizes().z() - model_->size.z()) / 2);
  std::vector<std::pair<double, Eigen::Affine3d>> hypotheses;
  for (int yaw_index = 0; yaw_index < kYawHypothesisCount; ++yaw_index) {
    const Eigen::Affine3d target_from_shape = icp.refine_transform(
        top_alignment * make_yaw_rotation(static_cast<double>(yaw_index) / kYawHypothesisCount), 15, kIcpProbeCount);
    hypotheses.emplace_back(icp.compute_fit_error(target_from_shape) + compute_free_space_fraction(target_from_shape),
                            target_from_shape);
  }
  Eigen::Affine3d target_from_shape = icp.refine_transform(
      std::ranges::min(hypotheses, {}, [](const auto& hypothesis) { return hypothesis.first; }).second, 20,
      5 * kIcpProbeCount);

  const Eigen::Affine3d shape_from_target = target_from_shape.inverse();
  // A swivel chair's base rotates relative to its seat, so low points get a larger tolerance.
  const double base_top_z = model_->size.z() * (kBaseHeightFraction - 0.5);
  const double target_inlier_fraction =
      compute_fraction_if(subsample_points(target.sample.points, 2000), [&](const Eigen::Vector3d& point) {
        const Eigen::Vector3d point_in_model = shape_from_target * point;
        const double tolerance =
            icp.inlier_distance_m * (point_in_model.z() < base_top_z ? kBaseToleranceFactor : kScanToleranceFactor);
        return (model_->sample.find_nearest_point(point_in_model) - point_in_model).norm() < tolerance;
      });
  const double shape_inlier_fraction = compute_fraction_if(probes, [&](const Eigen::Vector3d& probe) {
    return (target.sample.find_nearest_point(target_from_shape * probe) - (target_from_shape * probe)).norm() <
           icp.inlier_distance_m;
  });
  return {.target_from_shape = target.world_from_local * target_from_shape * model_->world_from_local.inverse(),
          .is_match = target_inlier_fraction > 0.9 && shape_inlier_fraction > 0.2 &&
                      compute_free_space_fraction(target_from_shape) < 0.08};
}

Eigen::Affine3d fit_mesh_to_snapshot(const Mesh& mesh, const Points& up_candidates, const Snapshot& snapshot) {
  const GridTransform& grid = snapshot.state.grid;
  const Points points = sample_upright_surface(mesh, Eigen::Matrix3d::Identity()).sample.points;
  if (snapshot.mesh->empty()) {
    const UprightSurface shape = sample_upright_surface(mesh, fit_grid(points, up_candidates.front()).axes);
    return Eigen::Translation3d(grid.center) * Eigen::Affine3d(grid.axes) *
           Eigen::Scaling(grid.side_m() / kGridPaddingFactor / shape.compute_local_bounds().sizes().maxCoeff()) *
           shape.world_from_local.inverse();
  }
  const UprightSurface target = sample_upright_surface(*snapshot.mesh, grid.axes);
  const double size_m = target.compute_local_bounds().diagonal().norm();
  std::vector<std::pair<double, Eigen::Affine3d>> hypotheses;
  for (const Eigen::Vector3d& up : up_candidates) {
    const UprightSurface shape = sample_upright_surface(mesh, fit_grid(points, up).axes);
    const Icp icp{
        .shape = shape.sample, .target = target.sample, .inlier_distance_m = 0.04 * size_m, .is_target_complete = true};
    for (int yaw_index = 0; yaw_index < 4; ++yaw_index) {
      const Eigen::Affine3d target_from_shape = icp.refine_transform(
          make_yaw_rotation(yaw_index / 4.0) * Eigen::Scaling(size_m / shape.compute_local_bounds().diagonal().norm()),
          25, 2 * kIcpProbeCount);
      hypotheses.emplace_back(icp.compute_fit_error(target_from_shape),
                              target.world_from_local * target_from_shape * shape.world_from_local.inverse());
    }
  }
  return std::ranges::min(hypotheses, {}, [](const auto& hypothesis) { return hypothesis.first; }).second;
}

}  // namespace whittle
