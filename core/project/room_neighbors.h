#pragma once

// Constraints between the objects of one room.

#include "core/project/project.h"

namespace whittle {

/// Returns the ids of the objects that share the world frame of `object`, starting with its own: the objects of its
/// room or, if it has no dataset location, all objects without one.
[[nodiscard]] std::vector<int> list_scene_object_ids(const Project& project, const ObjectInfo& object);

/// Returns the obstacles of an object at `location` with the bounding box `object_bounds`: the floor, the walls and the
/// finished objects nearby. There are none if `location` is null or not in a room.
[[nodiscard]] Obstacles find_room_obstacles(const Project& project, const DatasetLocation* location,
                                            const Eigen::AlignedBox3d& object_bounds);

/// Recomputes the initial prediction of each unedited object that intersects `finished_object_id`.
void update_overlapping_predictions(Project& project, int finished_object_id,
                                    const std::shared_ptr<const ShapePredictor>& predictor);

}  // namespace whittle
