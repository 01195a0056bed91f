#pragma once

#include <map>

#include "core/annotation/annotation.h"
#include "core/annotation/tools/symmetrize.h"

namespace whittle::ui {

/// The axes and the center with which the standard views, the section plane and the exact tools align.
struct ObjectFrame {
  /// The grid's axes, rotated by at most 45 degrees about the vertical so that one is normal to the symmetry plane, or
  /// points to the front.
  Eigen::Matrix3d axes = Eigen::Matrix3d::Identity();
  /// The center of the shape, moved onto the symmetry plane or axis.
  Eigen::Vector3d center = Eigen::Vector3d::Zero();
  /// The frames detected for the object's `Symmetrize` edits. They are kept so that an undo restores the same axes.
  std::map<std::shared_ptr<const EditRecord>, std::optional<SymmetryFrame>> symmetries;

  /// Returns the signed axis that is nearest to `direction`.
  [[nodiscard]] Eigen::Vector3d find_nearest_axis(const Eigen::Vector3d& direction) const;
};

/// Returns the frame of `snapshot`. `mirror` takes precedence over the symmetry of an earlier edit. The detected
/// symmetries of `previous_frame`, which may be null, are reused.
[[nodiscard]] ObjectFrame compute_object_frame(const Snapshot& snapshot, const std::optional<Plane>& mirror,
                                               const ObjectFrame* previous_frame);

}  // namespace whittle::ui
