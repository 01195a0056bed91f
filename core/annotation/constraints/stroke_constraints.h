#pragma once

#include <memory>

#include "core/annotation/scribble.h"

namespace whittle {

/// The minimum distance of material from the grid boundary, in voxels.
inline constexpr float kMaterialMargin = 3;
/// The minimum distance of added material from erased space, in voxels.
inline constexpr float kErasedClearance = 0.3F;
/// The value that one scribble adds to `StrokeConstraints::add_stroke_count`.
inline constexpr float kAddStrokeIncrement = 42;

/// The add strokes of one scribble: the view ray of each of `pixels` must intersect the shape.
struct AddStrokeConstraint {
  ViewFrustum frustum;
  std::shared_ptr<const Image<float>> stroke_distance;  ///< The signed distance to the strokes.
  std::vector<Eigen::Vector2i> pixels;
  std::shared_ptr<const Scribble> scribble = nullptr;  ///< The source of `frustum` and `stroke_distance`.
};

/// The constraints of all strokes so far, in one grid, with conflicts resolved.
struct StrokeConstraints {
  std::shared_ptr<const SdfVolume> erased_sdf =
      std::make_shared<SdfVolume>(kFarOutside);  ///< Negative in erased space.
  /// A network input that increases with each scribble whose add strokes pass through a cell.
  std::shared_ptr<const HalfResolutionVolume> add_stroke_count = std::make_shared<HalfResolutionVolume>();
  std::vector<std::shared_ptr<const AddStrokeConstraint>> add_constraints;
};

/// Returns whether `point`, in voxels, lies in erased space by more than the mesh quantization error.
[[nodiscard]] inline bool is_erased(const StrokeConstraints& constraints, const Eigen::Vector3d& point) {
  const Eigen::Vector3f position = point.cast<float>();
  return get_grid_interior(0).contains(position) && (*constraints.erased_sdf)(round_to_voxel(position)) < kFarOutside &&
         sample_sdf(*constraints.erased_sdf, position) < -0.15F;
}

/// Returns `constraints` with `scribble` added. An add and an erase stroke conflict at a pixel whose view ray is erased
/// throughout `focus_bounds`, the object's bounding box in voxels. The later stroke takes precedence there.
[[nodiscard]] StrokeConstraints add_scribble_constraints(StrokeConstraints constraints,
                                                         const std::shared_ptr<const Scribble>& scribble,
                                                         const GridTransform& grid,
                                                         const Eigen::AlignedBox3f& focus_bounds);

}  // namespace whittle
