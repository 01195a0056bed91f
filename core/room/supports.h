#pragma once

// The surfaces that support the points and the objects of a room.

#include "core/room/room.h"

namespace whittle {

/// Returns, for each point of `cloud`, the floor, wall or ceiling that it lies on. The floor and the walls may be
/// warped by several centimeters.
[[nodiscard]] std::vector<LayoutLabel> classify_layout_points(const RoomLayout& layout, const PointCloud& cloud);

/// Returns the plane on which the object with `point_indices` rests: the top of another object, or else the floor.
/// Returns `std::nullopt` if the object is wall-mounted or extends below the floor.
[[nodiscard]] std::optional<Plane> find_supporting_plane(const Room& room, const std::vector<int>& point_indices);

}  // namespace whittle
