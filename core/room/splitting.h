#pragma once

#include "core/room/room.h"

namespace whittle {

/// Partitions `point_indices` of `room` into objects, largest first, preserving their order within each object. If they
/// appear to be one object, they are cut in two at the weakest connection, so two or more points always give at least
/// two groups.
[[nodiscard]] std::vector<std::vector<int>> split_points(const Room& room, const std::vector<int>& point_indices);

}  // namespace whittle
