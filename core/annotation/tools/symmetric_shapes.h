#pragma once

// The constructions behind `Symmetrize`: mirrored halves, repeated sectors and solids of revolution.

#include <functional>

#include "core/annotation/shape_state.h"
#include "core/annotation/tools/shape_editor.h"
#include "core/annotation/tools/tool_edit.h"
#include "core/base/random.h"
#include "core/geometry/point_cloud.h"

namespace whittle {

inline constexpr int kSourceSampleCount = 3000;
inline constexpr auto kFullTurn = static_cast<float>(2 * kPi);
inline constexpr float kSymmetryBlendWidth = 2;  ///< In voxels.

/// The part of a shape that is made symmetric, in voxels.
struct SymmetryInput {
  const ShapeState* state = nullptr;
  float min_z = -kGridSize;
  float max_z = 2 * kGridSize;
  Points surface_points = {};
  Points observed_points = {};

  // Returns the weight of the symmetric shape at height `z`, which is zero outside the height range.
  [[nodiscard]] float compute_weight(float z) const {
    return std::clamp(std::min(z - min_z, max_z - z) / kSymmetryBlendWidth, 0.0F, 1.0F);
  }
  [[nodiscard]] float sample_shape(const Eigen::Vector3f& point) const { return sample_sdf(*state->shape, point); }
};

/// A symmetric shape, in the voxels of the original one.
struct SymmetricShape {
  ShapeEditor::DistanceFunction compute_distance;
  Eigen::AlignedBox3f bounds;
};

/// The half or the sector that is copied, and the transforms from it to each copy, including the identity.
struct SymmetrySource {
  std::function<bool(const Eigen::Vector3f&)> contains;
  std::vector<Eigen::Affine3f> transforms;
  ShapeEditor::DistanceFunction compute_distance;  // To the union of the copies.
};

[[nodiscard]] SymmetricShape make_copied_shape(const SymmetryInput& input, const SymmetrySource& source);

/// Returns the mirror plane in voxels.
[[nodiscard]] Plane find_mirror_plane(const SymmetryInput& input, const Symmetrize& request,
                                      std::optional<Plane> plane_m);

[[nodiscard]] SymmetricShape make_mirrored_shape(const SymmetryInput& input, const Plane& plane,
                                                 const std::optional<Eigen::Vector3d>& source_direction);

[[nodiscard]] Eigen::Affine3f make_axis_rotation(const Eigen::Vector2f& axis, float angle);
[[nodiscard]] float compute_axis_azimuth(const Eigen::Vector2f& axis, const Eigen::Vector3f& point);

/// Returns the horizontal position of the axis in voxels.
[[nodiscard]] Eigen::Vector2f find_rotation_axis(const SymmetryInput& input, const Symmetrize& request);

/// The source is the sector about `axis` whose center is at `azimuth`.
[[nodiscard]] SymmetrySource make_sector_source(const SymmetryInput& input, const Eigen::Vector2f& axis, int fold_count,
                                                float azimuth);

/// Returns the azimuth of the sector that agrees best with the evidence, and whose seams intersect the least surface.
[[nodiscard]] float select_sector_azimuth(const SymmetryInput& input, const Eigen::Vector2f& axis, int fold_count);

[[nodiscard]] SymmetricShape make_revolved_shape(const SymmetryInput& input, const Eigen::Vector2f& axis);

/// Returns the vertical plane through `axis_point` and the surface that extends beyond the typical outer radius.
[[nodiscard]] Plane find_protrusion_plane(const SymmetryInput& input, const Eigen::Vector3d& axis_point);

}  // namespace whittle
