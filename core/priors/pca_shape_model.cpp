#include "core/priors/pca_shape_model.h"

#include <Eigen/Eigenvalues>
#include <format>
#include <numeric>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/geometry/decimation.h"
#include "core/geometry/marching_cubes.h"
#include "core/geometry/nonrigid_icp.h"
#include "core/geometry/triangle_soup_sdf.h"
#include "core/observation/grid_fitting.h"

namespace whittle {
namespace {

constexpr std::size_t kBaseFaceCount = 3600;
constexpr std::size_t kMaxMedoidCandidateCount = 40;
constexpr std::size_t kMaxMedoidReferenceCount = 60;
constexpr double kRetainedShapeFraction = 0.85;

Eigen::Map<const Eigen::VectorXd> flatten_points(const Points& points) {
  return {points.front().data(), 3 * std::ssize(points)};
}

Eigen::Affine3d make_quadrant_rotation(int quadrant) {
  return Eigen::Affine3d(Eigen::AngleAxisd(quadrant * kPi / 2, Eigen::Vector3d::UnitZ()));
}

// Returns `mesh` aligned with its dominant axes, centered on the origin and scaled to a unit diagonal.
Mesh normalize_training_mesh(Mesh mesh) {
  Random random(0);
  const Points sample = sample_surface(mesh, 3000, random).points;
  if (sample.empty()) throw InputError("a mesh's faces have no area");
  mesh = transform_mesh(std::move(mesh), Eigen::Affine3d(fit_grid(sample, Eigen::Vector3d::UnitZ()).axes.transpose()));
  const Eigen::AlignedBox3d box = compute_bounds(mesh.vertices);
  return transform_mesh(std::move(mesh),
                        Eigen::Scaling(1 / box.diagonal().norm()) * Eigen::Translation3d(-box.center()));
}

Eigen::Vector3d compute_extents(const Points& points) { return compute_bounds(points).sizes().cwiseMax(1e-3); }

// Returns the outer surface of `mesh`, with thin sheets thickened to have two sides.
Mesh remesh_outer_surface(const Mesh& mesh, double voxel_size) {
  const GridTransform grid{.voxel_m = voxel_size};
  return transform_mesh(extract_surface(compute_soup_sdf(mesh, grid)).mesh, grid.world_from_voxel());
}

SurfaceSample make_surface_sample(const Mesh& mesh, int point_count) {
  Random random(0);
  return SurfaceSample(sample_surface(mesh, point_count, random));
}

// Returns the smallest distance between `shape` and `base` after their bounding boxes are matched, and the number of
// 90-degree rotations about z that attains it.
std::pair<double, int> find_best_quadrant(const SurfaceSample& shape, const SurfaceSample& base) {
  std::pair<double, int> best(1e9, 0);
  const Eigen::Vector3d base_size = compute_extents(base.points);
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    const Eigen::Affine3d rotation = make_quadrant_rotation(quadrant);
    const Eigen::Vector3d axis_scales = base_size.cwiseQuotient((rotation * compute_extents(shape.points)).cwiseAbs());
    const Eigen::Affine3d base_from_shape = axis_scales.asDiagonal() * rotation;
    const Eigen::Affine3d shape_from_base = base_from_shape.inverse();
    double distance_sum = 0;
    for (const Eigen::Vector3d& point : subsample_points(shape.points, 250))
      distance_sum += (base.find_nearest_point(base_from_shape * point) - base_from_shape * point).norm();
    for (const Eigen::Vector3d& point : subsample_points(base.points, 250))
      distance_sum += (base_from_shape * shape.find_nearest_point(shape_from_base * point) - point).norm();
    best = std::min(best, {(distance_sum / 500) + (0.01 * axis_scales.array().log().matrix().norm()), quadrant});
  }
  return best;
}

std::size_t find_medoid_index(const std::vector<SurfaceSample>& samples) {
  const auto to_sample_index = [&](std::size_t max_count, std::size_t i) {
    return i * samples.size() / std::min(max_count, samples.size());
  };
  std::vector<double> distance_sums(std::min(kMaxMedoidCandidateCount, samples.size()));
  parallel_for(distance_sums.size(), 1, [&](std::size_t i, std::size_t /*end*/) {
    for (std::size_t reference_index = 0; reference_index < std::min(kMaxMedoidReferenceCount, samples.size());
         ++reference_index) {
      distance_sums[i] += find_best_quadrant(samples[to_sample_index(kMaxMedoidReferenceCount, reference_index)],
                                             samples[to_sample_index(kMaxMedoidCandidateCount, i)])
                              .first;
    }
  });
  return to_sample_index(kMaxMedoidCandidateCount, std::ranges::min_element(distance_sums) - distance_sums.begin());
}

// The mesh is uniformly tessellated, because planar regions must deform too.
Mesh make_base_mesh(const Mesh& mesh) {
  double voxel_size = 0.02;
  Mesh base = remesh_outer_surface(mesh, voxel_size);
  while (base.faces.size() > 3 * kBaseFaceCount / 2) base = remesh_outer_surface(mesh, voxel_size *= 1.1);
  return decimate_mesh(std::move(base), kBaseFaceCount);
}

RegisteredShape register_base_mesh(const Mesh& base, Mesh mesh) {
  const SurfaceSample target = make_surface_sample(remesh_outer_surface(mesh, 0.009), 10'000);
  if (target.points.empty()) return {.mesh = {}, .registered_vertices = {}, .registration_error = 1e9};
  const Eigen::Vector3d axis_scales = compute_extents(mesh.vertices).cwiseQuotient(compute_extents(base.vertices));
  Mesh deformed_mesh = transform_mesh(base, Eigen::Affine3d(axis_scales.asDiagonal()));
  deformed_mesh.vertices = register_nonrigid(deformed_mesh, target);
  const double registration_error =
      compute_surface_metrics(make_surface_sample(deformed_mesh, 5000), target).chamfer_distance;
  return {.mesh = std::move(mesh),
          .registered_vertices = std::move(deformed_mesh.vertices),
          .registration_error = registration_error};
}

// There are far fewer shapes than coordinates, so the principal components are computed from the shapes' Gram matrix.
void compute_principal_modes(PcaTrainingResult& result) {
  const auto shape_count = std::ssize(result.registered_shapes);
  Points& mean = result.shape_model.mean.vertices;
  Eigen::MatrixXd displacements(3 * mean.size(), shape_count);
  for (int i = 0; i < shape_count; ++i)
    displacements.col(i) = flatten_points(result.registered_shapes[i].registered_vertices);
  Eigen::Map<Eigen::VectorXd>(mean.front().data(), displacements.rows()) = displacements.rowwise().mean();
  displacements = (displacements.colwise() - flatten_points(mean)) / std::sqrt(shape_count);
  // These products are small. Coefficient-wise evaluation avoids compiling Eigen's blocked matrix product.
  const Eigen::MatrixXd gram_matrix = displacements.transpose().lazyProduct(displacements);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(gram_matrix);
  const auto mode_count = std::min<Eigen::Index>(PcaShapeModel::kModeCount, shape_count - 1);
  result.shape_model.modes.setZero(displacements.rows(), PcaShapeModel::kModeCount);
  result.shape_model.modes.leftCols(mode_count) =
      displacements.lazyProduct(solver.eigenvectors().rightCols(mode_count).rowwise().reverse());
  result.explained_variance_ratio =
      solver.eigenvalues().tail(mode_count).sum() / std::max(solver.eigenvalues().sum(), 1e-12);
}

}  // namespace

Mesh PcaShapeModel::reconstruct_mesh(const Coefficients& coefficients) const {
  Mesh mesh = mean;
  Eigen::Map<Eigen::VectorXd>(mesh.vertices.front().data(), modes.rows()) += modes * coefficients;
  return mesh;
}

PcaShapeModel::Coefficients PcaShapeModel::project_vertices(const Points& vertices) const {
  const Coefficients projections = modes.transpose() * (flatten_points(vertices) - flatten_points(mean.vertices));
  return projections.array() / (modes.colwise().squaredNorm().transpose().array() + 1e-6);
}

PcaTrainingResult train_pca_shape_model(const std::vector<Mesh>& meshes, const Progress& progress) {
  if (meshes.size() < kMinTrainingMeshCount) {
    throw InputError(std::format("a category needs at least {} meshes, got {}; about 100 are recommended",
                                 kMinTrainingMeshCount, meshes.size()));
  }
  std::vector<Mesh> shapes;
  std::vector<SurfaceSample> samples;
  shapes.reserve(meshes.size());
  samples.reserve(meshes.size());
  for (const Mesh& mesh : meshes)
    samples.push_back(make_surface_sample(shapes.emplace_back(normalize_training_mesh(mesh)), 1500));
  const std::size_t medoid_index = find_medoid_index(samples);
  PcaTrainingResult result;
  result.shape_model.mean = make_base_mesh(shapes[medoid_index]);
  result.registered_shapes.resize(shapes.size());
  constexpr std::size_t kBatchSize = 16;
  for (std::size_t batch_start = 0; batch_start < shapes.size(); batch_start += kBatchSize) {
    progress(static_cast<double>(batch_start) / static_cast<double>(shapes.size()));
    parallel_for(std::min(kBatchSize, shapes.size() - batch_start), 1, [&](std::size_t offset, std::size_t /*end*/) {
      const std::size_t i = batch_start + offset;
      result.registered_shapes[i] = register_base_mesh(
          result.shape_model.mean,
          transform_mesh(shapes[i],
                         make_quadrant_rotation(find_best_quadrant(samples[i], samples[medoid_index]).second)));
    });
  }
  std::ranges::sort(result.registered_shapes, {}, &RegisteredShape::registration_error);
  result.registered_shapes.resize(
      static_cast<std::size_t>(std::ceil(kRetainedShapeFraction * static_cast<double>(shapes.size()))));
  if (result.registered_shapes.back().registered_vertices.empty()) {
    throw InputError(std::format("too many meshes enclose no volume; at least {} of the {} must enclose one",
                                 result.registered_shapes.size(), meshes.size()));
  }
  compute_principal_modes(result);
  return result;
}

}  // namespace whittle
