#pragma once

// The first stage of object segmentation: an oversegmentation in which no part spans two objects.

#include "core/room/footprint.h"

namespace whittle {

/// Nodes of a `SurfaceGraph` that belong to one object. Heights are above the floor.
struct ObjectPart {
  /// `part_nodes` must not be empty.
  ObjectPart(const SurfaceGraph& graph, std::vector<int> part_nodes);

  /// Moves the nodes of `other` into this part, which leaves `other` without nodes.
  void merge_part(ObjectPart& other);

  std::vector<int> nodes;
  Footprint footprint;
  double bottom_m = 0;
  double top_m = 0;
  std::optional<double> tabletop_height_m;  ///< Set if the part has a large horizontal top.
  bool is_on_tabletop = false;
};

/// Divides the nodes of `graph` into tabletops and the parts that remain connected without them. Omits the nodes
/// through which a rough floor or the fixtures of a wall would connect different objects.
[[nodiscard]] std::vector<ObjectPart> find_object_parts(const SurfaceGraph& graph, const RoomLayout& layout);

/// Returns, for each node of `graph`, the distance to the nearest wall onto which it projects, or infinity.
[[nodiscard]] std::vector<double> compute_wall_distances_m(const SurfaceGraph& graph, const RoomLayout& layout);

}  // namespace whittle
