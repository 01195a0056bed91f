#pragma once

// Selection of an object's points in a room.

#include "core/room/room.h"

namespace whittle {

/// A click, a box or a lasso. It never selects the floor, the walls or the ceiling.
struct Gesture {
  View view;
  /// In the view plane: one point for a click, two opposite corners for a box, or three or more for a lasso.
  std::vector<Eigen::Vector2d> points;
  bool adds = true;                            ///< If false, subtracts from the selection of the earlier gestures.
  std::optional<int> frame = std::nullopt;     ///< The index of a room frame whose camera replaces `view`.
  std::optional<int> instance = std::nullopt;  ///< The id of an instance to select, instead of `view` and `points`.
};

/// Returns the sorted indices of the points of `room` that `gestures` select, starting from `initial_indices`. A click
/// selects the entire instance under it. A box or lasso adds only the dominant object that it encloses, but subtracts
/// all enclosed points. Throws `InputError` if a gesture's `instance` or `frame` does not exist in `room`.
[[nodiscard]] std::vector<int> select_room_points(const Room& room, const std::vector<Gesture>& gestures,
                                                  const std::vector<int>& initial_indices = {});

/// Returns the instance that consists of exactly the sorted `point_indices`, or null.
[[nodiscard]] const Instance* find_instance_by_points(const Room& room, const std::vector<int>& point_indices);

}  // namespace whittle
