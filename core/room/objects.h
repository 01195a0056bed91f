#pragma once

// Object segmentation of a room's points.

#include "core/room/room.h"
#include "core/room/surface_graph.h"

namespace whittle {

/// Builds the graph for `label_objects` over `point_indices` of `room`. `faces` index all of the room's points.
[[nodiscard]] SurfaceGraph build_object_graph(const Room& room, const std::vector<int>& point_indices,
                                              const Faces& faces = {});

/// Returns, for each node of `graph`, the label of its object, or -1 for noise and remnants of the floor and walls.
[[nodiscard]] std::vector<int> label_objects(const SurfaceGraph& graph, const RoomLayout& layout);

/// Returns an object label for every node of `graph`, all of which are known to belong to objects. Unlike
/// `label_objects`, it also accepts flat and elevated objects.
[[nodiscard]] std::vector<int> label_all_nodes(const SurfaceGraph& graph, const RoomLayout& layout);

/// Groups `point_indices`, from which `graph` was built, by the non-negative `labels` of their nodes, largest first.
[[nodiscard]] std::vector<std::vector<int>> group_points(const SurfaceGraph& graph, const std::vector<int>& labels,
                                                         const std::vector<int>& point_indices);

}  // namespace whittle
