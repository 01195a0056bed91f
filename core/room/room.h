#pragma once

#include <string>

#include "core/room/frame_sequence.h"
#include "core/room/layout.h"

namespace whittle {

/// A segment of a room's points.
struct Instance {
  int id = 0;
  std::string label;
  std::vector<int> point_indices;
  bool is_object = true;  ///< False for the floor, a wall, the ceiling and a duplicate of an earlier instance.
};

/// A scan of many objects, in world meters.
struct Room {
  PointCloud cloud;
  Faces faces;  ///< Triangles over the points of `cloud`, if the scan is a mesh.
  RoomLayout layout;
  std::vector<LayoutLabel> layout_labels;  ///< For each point.
  std::vector<Instance> instances;
  std::vector<int> instance_indices;                    ///< For each point, its index in `instances`, or -1.
  double connectivity_radius_m = 0;                     ///< The maximum distance between adjacent points of one object.
  std::shared_ptr<const FrameSequence> frame_sequence;  ///< May be null.
  bool is_fused = false;                                ///< Whether `cloud` was fused from `frame_sequence`.
};

/// The input of `build_room`.
struct RoomInput {
  PointCloud cloud;                      ///< If empty, `frame_sequence` is fused.
  std::vector<Instance> instances = {};  ///< If empty, the scan is segmented into objects.
  std::optional<Eigen::Vector3d> up = std::nullopt;
  std::shared_ptr<const FrameSequence> frame_sequence = nullptr;
  Faces faces = {};  ///< Triangles over the points of `cloud`, of any size, if the scan is a mesh.
  /// Whether each of `instances` is a semantic class, which may contain several objects.
  bool has_class_labels = false;
  std::optional<Eigen::Vector3d> camera_up = std::nullopt;  ///< An approximate up direction, from the sensor's pose.
};

/// Estimates the layout and the instances of `input`. Throws `InputError` if it has too few points.
[[nodiscard]] Room build_room(RoomInput input, const Progress& progress = ignore_progress);

/// Returns the observation of the object with `point_indices` in `room`. Throws `InputError` if there are too few.
[[nodiscard]] Observation observe_room_points(const Room& room, const std::vector<int>& point_indices);

}  // namespace whittle
