#pragma once

// A room's floor, walls and ceiling.

#include "core/geometry/point_cloud.h"

namespace whittle {

struct Wall {
  Plane plane;                                  ///< The normal points into the room.
  Eigen::ParametrizedLine<double, 3> baseline;  ///< Horizontal, from one end of the wall toward the other.
  double length_m = 0;
  double tolerance_m = 0;
};

struct RoomLayout {
  /// z is up, x and y are along the walls, and the origin is on the floor below the room's center.
  Eigen::Isometry3d world_from_room = Eigen::Isometry3d::Identity();
  double extent_m = 0;
  double scale = 1;  ///< 1 for a room, and less for a tabletop scene.
  std::optional<Plane> floor;
  double floor_tolerance_m = 0;
  std::optional<Plane> ceiling;  ///< The normal points down. Offset slightly below the ceiling.
  std::vector<Wall> walls;
};

/// The layout surface that a point lies on. Wall `i` has the value `kFirstWall + i`.
enum class LayoutLabel : std::uint8_t { kNone, kFloor, kCeiling, kOtherWall, kFirstWall };

struct RoomLayoutHints {
  std::optional<Eigen::Vector3d> up = std::nullopt;
  std::optional<Eigen::Vector3d> camera_up = std::nullopt;  ///< A much coarser estimate than `up`.
  // The points that the input labels as floor and as wall.
  PointCloud floor_points = {};
  PointCloud wall_points = {};
};

/// Detects the floor, walls and ceiling of `cloud`. Throws `InputError` if its extent is zero.
[[nodiscard]] RoomLayout estimate_room_layout(const PointCloud& cloud, const RoomLayoutHints& hints);

/// Returns the label of the wall nearest to `point`, which is known to be on a wall, or `kOtherWall` if none is near.
[[nodiscard]] LayoutLabel find_nearest_wall_label(const RoomLayout& layout, const Eigen::Vector3d& point);

/// Returns the planes of the walls that are near and behind the object with `points`.
[[nodiscard]] std::vector<Plane> find_adjacent_walls(const RoomLayout& layout, const Points& points);

}  // namespace whittle
