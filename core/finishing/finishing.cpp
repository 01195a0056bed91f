#include "core/finishing/finishing.h"

#include <format>

#include "core/base/errors.h"
#include "core/finishing/detail/alignment.h"
#include "core/finishing/detail/deformation.h"
#include "core/finishing/detail/measurements.h"
#include "core/finishing/detail/plane_extension.h"
#include "core/finishing/detail/simplification.h"

namespace whittle {

Mesh finish_mesh(const Mesh& mesh, const FinishConstraints& constraints, double strength) {
  using namespace finishing;
  if (!(strength >= 0 && strength <= 1)) throw InputError(std::format("strength must be in [0, 1], got {}", strength));
  if (mesh.empty()) return mesh;
  const double scale = std::pow(2.5, (2 * strength) - 1);
  Surface surface(mesh);
  const MeasurementFit fit = fit_to_measurements(surface, constraints.measured_points);
  const Eigen::Translation3d center(compute_bounds(mesh.vertices).center());
  const Eigen::Affine3d grid_from_aligned =
      center * Eigen::Affine3d(estimate_dominant_axes(surface)) * center.inverse();
  surface.mesh = transform_mesh(std::move(surface.mesh), grid_from_aligned.inverse());
  surface.update_faces();

  PlaneDetectionOptions options{.tolerances = {}, .rectilinearity = estimate_rectilinearity(surface)};
  const double measured_tolerance = (scale * 0.3) + (2.0 * fit.noise);
  const double predicted_tolerance = std::max(measured_tolerance, scale * std::lerp(0.5, 1.2, options.rectilinearity));
  for (int face = 0; face < surface.get_face_count(); ++face) {
    options.tolerances.push_back(
        std::lerp(predicted_tolerance, measured_tolerance, surface.compute_face_mean(surface.confidences, face)));
  }
  const Points normals = filter_face_normals(surface, 3);
  SimplificationTarget target;
  target.segmentation = detect_planes(surface, normals, options);
  extend_planes(surface, normals, options, target.segmentation);
  target.positions = compute_target_positions(surface, target.segmentation, normals);
  surface.mesh.vertices = target.positions;
  surface.update_faces();
  for (int face = 0; face < surface.get_face_count(); ++face) {
    const int label = target.segmentation.labels[face];
    target.normals.emplace_back(label == kFreeForm ? surface.normals[face]
                                                   : target.segmentation.planes[label].normal());
    target.weights.push_back(1);
  }
  Mesh moved_mesh =
      move_vertices_safely(transform_mesh(mesh, grid_from_aligned.inverse()), target.positions, target.normals);
  return transform_mesh(simplify_mesh(std::move(moved_mesh), target, 0.05), grid_from_aligned);
}

}  // namespace whittle
