#include "core/observation/manhattan_regularization.h"

#include "core/geometry/morphology.h"
#include "core/geometry/sparse_solver.h"

namespace whittle {
namespace {

constexpr double kAxisSnapRadians = 0.3;     // Angular scale of the attraction to an axis.
constexpr double kIntegrationScalePx = 100;  // The normals dominate below this scale, and the predicted depth above it.
constexpr double kDiscontinuityThreshold =
    0.004;  // Relative depth step between neighbors that their normals do not explain.

Eigen::Vector3d snap_normal_to_axes(const Eigen::Vector3d& normal, const Eigen::Matrix3d& axes) {
  const Eigen::Vector3d local_normal = axes.transpose() * normal;
  int axis = 0;
  const double snap_weight =
      std::exp((local_normal.cwiseAbs().maxCoeff(&axis) - 1) / (kAxisSnapRadians * kAxisSnapRadians));
  return (normal + snap_weight * (axes.col(axis) * (local_normal[axis] < 0 ? -1 : 1) - normal)).normalized();
}

// Solves a least-squares problem between the predicted depth and the depth gradients that the normals imply.
void integrate_normals(Sketch& sketch, const Mask& solve_mask, double angular_size) {
  Image<int> variable_indices(kSketchSize, kSketchSize, -1);
  int variable_count = 0;
  for (std::size_t i = 0; i < solve_mask.pixels.size(); ++i)
    variable_indices.pixels[i] = solve_mask.pixels[i] != 0 ? variable_count++ : -1;
  std::vector<SparseEntry> triplets;
  Eigen::VectorXd right_hand_side = Eigen::VectorXd::Zero(variable_count);
  const auto compute_ray = [&](const Eigen::Vector2i& pixel) -> Eigen::Vector3d {
    return (angular_size * ((pixel.cast<double>().array() / kSketchSize) - 0.5)).matrix().homogeneous();
  };
  const auto add_gradient_constraint = [&](const Eigen::Vector2i& source, const Eigen::Vector2i& target) {
    const auto get_pixel = [](const auto& image, const Eigen::Vector2i& pixel) { return image(pixel.x(), pixel.y()); };
    if (variable_indices.get_pixel_or(target.x(), target.y(), -1) < 0) return;
    const Eigen::Vector3d normal =
        (get_pixel(sketch.normals, source) + get_pixel(sketch.normals, target)).cast<double>().normalized();
    const Eigen::Array2d view_cosines(-normal.dot(compute_ray(source)), -normal.dot(compute_ray(target)));
    if (!(view_cosines.minCoeff() > 0.05)) return;
    const double residual = (std::log(view_cosines[0] / view_cosines[1]) / angular_size) -
                            (get_pixel(sketch.relative_depth, target) - get_pixel(sketch.relative_depth, source));
    const double weight = view_cosines.prod() / (1 + std::pow(residual * view_cosines[0] / kDiscontinuityThreshold, 4));
    const int i = get_pixel(variable_indices, source);
    const int j = get_pixel(variable_indices, target);
    triplets.insert(triplets.end(), {{i, i, weight}, {j, j, weight}, {j, i, -weight}});
    right_hand_side[i] -= weight * residual;
    right_hand_side[j] += weight * residual;
  };
  for (int y = 0; y < kSketchSize; ++y) {
    for (int x = 0; x < kSketchSize; ++x) {
      if (variable_indices(x, y) < 0) continue;
      triplets.emplace_back(variable_indices(x, y), variable_indices(x, y),
                            1 / (kIntegrationScalePx * kIntegrationScalePx));
      add_gradient_constraint({x, y}, {x + 1, y});
      add_gradient_constraint({x, y}, {x, y + 1});
    }
  }
  const Eigen::VectorXd corrections = solve_sparse_system(triplets, right_hand_side);
  for (std::size_t i = 0; i < solve_mask.pixels.size(); ++i) {
    if (variable_indices.pixels[i] >= 0)
      sketch.relative_depth.pixels[i] += static_cast<float>(corrections[variable_indices.pixels[i]]);
  }
}

}  // namespace

Sketch regularize_sketch(Sketch sketch, const Mask& object_mask, const Eigen::Matrix3d& axes, double angular_size) {
  for (Eigen::Vector3f& normal : sketch.normals.pixels)
    normal = snap_normal_to_axes(normal.cast<double>(), axes).cast<float>();
  // The mask is dilated because depth is sampled with bilinear interpolation.
  integrate_normals(sketch, dilate_mask(object_mask), angular_size);
  return sketch;
}

}  // namespace whittle
