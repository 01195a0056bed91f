#pragma once

#include "core/observation/observation.h"

namespace whittle {

/// Returns the world points of the pixels that have `label` and a valid depth, in every `stride`th row and column.
[[nodiscard]] Points unproject_labeled_pixels(const DepthFrame& frame, PixelLabel label, int stride = 1);

/// Returns the horizontal plane that supports the labeled object, if one is visible in `frame`.
/// Without `up`, the camera is assumed to be approximately upright.
[[nodiscard]] std::optional<PlaneFit> find_floor(const DepthFrame& frame, const std::optional<Eigen::Vector3d>& up);

/// Relabels as `kUncertain` each object pixel that has no depth, is a flying pixel or lies on `floor`. For a box
/// selection, also relabels the pixels of walls and of objects other than the one centered in the box.
void segment_object(DepthFrame& frame, SelectionKind selection_kind, const std::optional<PlaneFit>& floor);

/// Returns `cloud` without isolated points and distant clusters. `extent` is the approximate longest side of the
/// object. `view` is the camera in whose image the points were selected, if any.
[[nodiscard]] PointCloud remove_outliers(const PointCloud& cloud, double extent, const std::optional<View>& view);

}  // namespace whittle
