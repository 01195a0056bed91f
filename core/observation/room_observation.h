#pragma once

// Builds the observation of an object that was segmented from a room scan, possibly with several frames.

#include "core/observation/observation.h"

namespace whittle {

/// The scan data of one object in a room, in world meters.
struct RoomObject {
  PointCloud points;
  Eigen::Vector3d up = Eigen::Vector3d::UnitZ();
  std::optional<Plane> floor;      ///< The supporting plane, whether or not the points extend to it.
  std::vector<Plane> walls;        ///< Adjacent walls, with normals toward the object.
  std::vector<DepthFrame> frames;  ///< Sorted best first. Their pixel labels are ignored.
};

/// Returns an observation whose grid extends to `object.floor`, with free space and colors from `object.frames`. Throws
/// `InputError` if `observe_cloud` fails.
[[nodiscard]] Observation observe_room_object(RoomObject object);

/// Returns `observation` without the points at pixels that `frame` deselects, and with those of newly selected pixels.
[[nodiscard]] Observation reobserve_room_object(const Observation& observation, const DepthFrame& frame);

}  // namespace whittle
