#pragma once

#include <functional>

#include "ui/render_scene.h"

namespace whittle::ui {

/// An applied edit, as a function of the interval that it covers along the direction in which it was drawn.
struct DepthAdjustment {
  Eigen::Vector3d origin = Eigen::Vector3d::Zero();
  Eigen::Vector3d axis = Eigen::Vector3d::UnitZ();    ///< A unit vector toward the viewer of the edit.
  Eigen::Vector2d range_m = Eigen::Vector2d::Zero();  ///< The far and the near end, from `origin` along `axis`.
  bool has_fixed_thickness = false;                   ///< If true, the two ends move only together.
  /// Returns the exact edit that covers a range.
  std::function<ToolEdit(const Eigen::Vector2d& range_m)> make_edit;
};

/// Returns the adjustment of the edit that turned `before` into `after`, if that is a single add stroke, a section or a
/// primitive. An add stroke becomes a rod, or a panel if it is a lasso.
[[nodiscard]] std::optional<DepthAdjustment> make_depth_adjustment(const Snapshot& before, const Snapshot& after);

}  // namespace whittle::ui
