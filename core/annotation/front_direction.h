#pragma once

#include "core/annotation/snapshot.h"

namespace whittle {

/// Sets the front of the object, which orients the standard views and the object frame. The shape is unchanged.
struct SetFront {
  static constexpr double kMaxSnapDegrees = 20;

  Eigen::Vector3d direction = Eigen::Vector3d::UnitX();  ///< From the object toward a viewer in front of it.
  bool should_snap = false;  ///< Uses the nearest horizontal grid axis instead, if it is within `kMaxSnapDegrees`.
};

/// Returns `snapshot` with the horizontal component of `request.direction` as the front of its observation. Throws
/// `InputError` if that direction is zero, non-finite or nearly vertical.
[[nodiscard]] Snapshot set_front_direction(Snapshot snapshot, const SetFront& request);

/// Returns `observation` with the front of `previous`, if it has one. A front along a grid axis of `previous` becomes
/// the nearest grid axis of `observation`.
[[nodiscard]] Observation inherit_front_direction(Observation observation, const Observation& previous);

}  // namespace whittle
