#pragma once

#include <functional>

#include "core/annotation/shape_state.h"

namespace whittle {

/// Returns `state` in a grid that contains both its shape and `bounds`, which is in the voxels of `state.grid`.
/// Throws `InputError` if that grid would no longer resolve the object.
[[nodiscard]] ShapeState grow_grid_for_tool(const ShapeState& state, const Eigen::AlignedBox3f& bounds);

/// Accumulates signed-distance operations on a shape. Positions and distances are in the voxels of the state that was
/// passed to the constructor, even if the grid has grown. Each operation affects its `bounds` and a margin of
/// `kTruncation`.
class ShapeEditor {
 public:
  using DistanceFunction = std::function<float(const Eigen::Vector3f& point)>;
  using UpdateFunction = std::function<float(const Eigen::Vector3f& point, float distance)>;
  using LockPredicate = std::function<bool(const Eigen::Vector3f& point, float distance)>;

  /// Grows the grid of `state` to contain `required_bounds`.
  explicit ShapeEditor(const ShapeState& state, const Eigen::AlignedBox3f& required_bounds = Eigen::AlignedBox3f());

  /// Compute the Boolean union or difference with a solid, and lock its interior.
  void add_solid(const Eigen::AlignedBox3f& bounds, const DistanceFunction& compute_distance);
  void subtract_solid(const Eigen::AlignedBox3f& bounds, const DistanceFunction& compute_distance);
  void update_distances(const Eigen::AlignedBox3f& bounds, const UpdateFunction& compute_new_distance);
  void lock_voxels(const Eigen::AlignedBox3f& bounds, const LockPredicate& should_lock);
  /// Removes the components of at most `max_voxel_count` voxels that the operations split off larger ones.
  void remove_new_fragments(int max_voxel_count);

  [[nodiscard]] const SdfVolume& shape() const { return shape_; }

  /// Returns the state with the edited shape, which has no cavity or isolated voxel, and is locked where it changed.
  [[nodiscard]] ShapeState commit() &&;

 private:
  template <typename Visit>
  void for_each_voxel_near(const Eigen::AlignedBox3f& bounds, const Visit& visit) const;

  ShapeState state_;
  Eigen::Affine3f source_from_voxel_ = Eigen::Affine3f::Identity();
  SdfVolume shape_;
  SdfVolume locked_region_{kFarOutside};
};

/// Returns whether a voxel that is inside `old_shape` is outside `new_shape`.
[[nodiscard]] bool has_removed_voxel(const SdfVolume& old_shape, const SdfVolume& new_shape);

}  // namespace whittle
