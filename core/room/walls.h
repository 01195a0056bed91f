#pragma once

#include "core/room/layout.h"

namespace whittle {

/// A horizontal surface above this height is a ceiling.
inline constexpr double kMaxWardrobeHeightM = 2.38;

/// Finds the walls of `cloud`, which may be low, partial and warped. `layout` gives the room's frame and floor. If
/// `labeled_points` is not empty, the walls are fitted to it instead.
[[nodiscard]] std::vector<Wall> detect_walls(const PointCloud& cloud, const PointCloud& labeled_points,
                                             const RoomLayout& layout);

/// Returns whether `point` projects onto `wall`, extended by `margin_m` at both ends.
[[nodiscard]] bool projects_onto_wall(const Wall& wall, const Eigen::Vector3d& point, double margin_m);

}  // namespace whittle
