#include "core/annotation/constraints/evidence_constraints.h"

#include <span>

#include "core/annotation/constraints/add_stroke_solver.h"
#include "core/geometry/morphology.h"

namespace whittle {
namespace {

constexpr float kMaskBoundaryTolerance = 0.6F;     // Pixels inside the mask boundary that need not be covered.
constexpr float kMaxSketchSurfaceDistance = 1.2F;  // Upper bound on the predicted distance at the sketch's surface.
constexpr float kMaxInlierDistance = 2;            // In voxels of predicted distance.
// Material lies within this radius if the prediction is a true distance and the point is only offset by noise.
constexpr float kMaterialSearchRadius = kMaxInlierDistance + 1;
constexpr float kPointFillRadius = 1;

bool has_material(const SdfVolume& volume, const Eigen::AlignedBox3i& box) {
  for (int z = box.min().z(); z <= box.max().z(); ++z) {
    for (int y = box.min().y(); y <= box.max().y(); ++y) {
      const std::span row(&volume(box.min().x(), y, z), box.sizes().x() + 1);
      if (std::ranges::min(row) < 0) return true;
    }
  }
  return false;
}

Image<float> compute_mask_distance(const DepthFrame& frame, const ViewFrustum& frustum) {
  Mask mask = make_object_mask(frame, SelectionKind::kBox);
  const Image<float> interior_distance = compute_distance_transform(mask);
  for (std::uint8_t& pixel : mask.pixels) pixel = 1 - pixel;
  Image<float> signed_distance = compute_distance_transform(mask);
  std::ranges::transform(signed_distance.pixels, interior_distance.pixels, signed_distance.pixels.begin(),
                         [](float outside_distance, float inside_distance) {
                           return outside_distance > 0 ? outside_distance - 0.5F : 0.5F - inside_distance;
                         });
  const auto scale = static_cast<float>(frustum.pixels_per_plane_unit());
  Image<float> distance(frustum.size(), frustum.size());
  for (int y = 0; y < distance.height; ++y) {
    for (int x = 0; x < distance.width; ++x) {
      const Eigen::Vector2f plane_point = frustum.to_view_plane(Eigen::Vector2i(x, y).cast<float>()).cast<float>();
      distance(x, y) = scale * sample_bilinear(signed_distance, plane_point.x(), plane_point.y(),
                                               StrokeDistanceMaps::kMaxDistance / scale);
    }
  }
  return distance;
}

// Adds material to `prediction`, at the most probable depths, for each pixel of the photo's mask that it does not
// cover, as for an add stroke. The networks omit thin structures of uncertain depth. `state` must have a frame.
void enforce_mask_coverage(const ShapeState& state, SdfVolume& prediction) {
  const Observation& observation = *state.observation;
  const DepthFrame& frame = observation.sketch ? *observation.sketch : observation.frame.value();
  const ViewFrustum frustum = make_stroke_frustum(frame.view(), state.grid);
  const auto mask_distance = std::make_shared<Image<float>>(compute_mask_distance(frame, frustum));
  AddStrokeConstraint constraint{
      .frustum = frustum, .stroke_distance = mask_distance, .pixels = find_stroke_pixels(*mask_distance)};
  std::erase_if(constraint.pixels, [&](const Eigen::Vector2i& pixel) {
    return (*mask_distance)(pixel.x(), pixel.y()) > -kMaskBoundaryTolerance;
  });
  SdfVolume depth_prior = prediction;
  for (const Eigen::Vector3f& point : state.evidence->points) {
    for_each_voxel(get_padded_voxel_bounds(Eigen::AlignedBox3f(point), 1), [&](const Eigen::Vector3i& voxel) {
      depth_prior(voxel) = std::min(depth_prior(voxel), encode_distance(kMaxSketchSurfaceDistance));
    });
  }
  satisfy_add_constraint(constraint, depth_prior, state.evidence->free_space, *state.constraints.erased_sdf,
                         prediction);
}

// Adds a thin cylinder to `prediction` along the measured points that have a small positive predicted distance and no
// material nearby. Points with a large predicted distance are treated as outliers.
void enforce_point_coverage(const ShapeState& state, SdfVolume& prediction) {
  VoxelPoints uncovered_points;
  std::ranges::copy_if(state.evidence->points, std::back_inserter(uncovered_points), [&](const Eigen::Vector3f& point) {
    const float distance = sample_sdf(prediction, point);
    return distance > 0 && distance < kMaxInlierDistance &&
           !has_material(prediction, get_padded_voxel_bounds(Eigen::AlignedBox3f(point), kMaterialSearchRadius));
  });
  for (const Eigen::Vector3f& point : uncovered_points) {
    for_each_voxel(get_padded_voxel_bounds(Eigen::AlignedBox3f(point), kPointFillRadius + 1),
                   [&](const Eigen::Vector3i& voxel) {
                     const float sphere_distance = (voxel.cast<float>() - point).norm() - kPointFillRadius;
                     prediction(voxel) = std::min(prediction(voxel), encode_distance(sphere_distance));
                   });
  }
}

}  // namespace

void enforce_evidence_coverage(const ShapeState& state, SdfVolume& prediction) {
  const Modality modality = state.observation->modality();
  if (modality != Modality::kPhoto && modality != Modality::kSilhouette) {
    enforce_point_coverage(state, prediction);
  } else if (state.scribbles.empty()) {
    enforce_mask_coverage(state, prediction);
  }
}

}  // namespace whittle
