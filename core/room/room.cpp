#include "core/room/room.h"

#include <format>

#include "core/base/errors.h"
#include "core/observation/room_observation.h"
#include "core/room/densification.h"
#include "core/room/fusion.h"
#include "core/room/objects.h"
#include "core/room/resampling.h"
#include "core/room/supports.h"

namespace whittle {
namespace {

constexpr std::size_t kMinRoomPointCount = 50;
// Times `RoomLayout::scale`.
constexpr double kBaseConnectivityRadiusM = 0.025;

// Returns a radius that is increased until most `points` of a sparse scan have a neighbor within it.
double estimate_connectivity_radius(const Points& points, double scale) {
  double radius_m = kBaseConnectivityRadiusM * scale;
  if (points.size() > 1'000'000) return radius_m;
  for (int attempt = 0; attempt < 4; ++attempt, radius_m *= 1.4) {
    if (3 * voxel_downsample({.points = points}, radius_m).points.size() < points.size()) break;
  }
  return radius_m;
}

std::vector<int> collect_points_with_label(const std::vector<Instance>& instances, std::string_view label) {
  std::vector<int> point_indices;
  for (const Instance& instance : instances) {
    if (instance.label == label) point_indices.append_range(instance.point_indices);
  }
  return point_indices;
}

std::vector<Instance> detect_objects(const Room& room, const Faces& faces) {
  const std::vector<int> point_indices =
      filter_indices(room.layout_labels.size(), [&](int i) { return room.layout_labels[i] == LayoutLabel::kNone; });
  const SurfaceGraph graph = build_object_graph(room, point_indices, faces);
  std::vector<Instance> objects;
  for (std::vector<int>& member_indices : group_points(graph, label_objects(graph, room.layout), point_indices)) {
    objects.push_back(
        {.id = static_cast<int>(objects.size()), .label = {}, .point_indices = std::move(member_indices)});
  }
  return objects;
}

// Returns the instances of `room` with each semantic class split into its objects, and with new consecutive ids.
std::vector<Instance> split_classes(const Room& room, const Faces& faces) {
  std::vector<Instance> instances;
  for (const Instance& semantic_class : room.instances) {
    std::vector<std::vector<int>> groups{semantic_class.point_indices};
    if (semantic_class.is_object) {
      const SurfaceGraph graph = build_object_graph(room, semantic_class.point_indices, faces);
      groups = group_points(graph, label_all_nodes(graph, room.layout), semantic_class.point_indices);
    }
    for (std::vector<int>& point_indices : groups) {
      instances.push_back({.id = static_cast<int>(instances.size()),
                           .label = semantic_class.label,
                           .point_indices = std::move(point_indices),
                           .is_object = semantic_class.is_object});
    }
  }
  return instances;
}

// A file may give its instances ids but no labels, including those of the floor and the walls.
void exclude_unlabeled_layout(Room& room) {
  const auto is_layout_point = [&](int point_index) { return room.layout_labels[point_index] != LayoutLabel::kNone; };
  for (Instance& instance : room.instances) {
    if (!instance.label.empty()) continue;
    const std::ptrdiff_t layout_point_count = std::ranges::count_if(instance.point_indices, is_layout_point);
    // An instance that covers every point carries no information, so the scan is segmented as if it had none.
    if (instance.point_indices.size() == room.cloud.points.size()) instance.point_indices.clear();
    if (5 * layout_point_count > 4 * std::ssize(instance.point_indices)) instance.is_object = false;
  }
  if (room.instances.size() == 1 && room.instances.front().point_indices.empty()) room.instances.clear();
}

// Overrides the layout labels with the instance labels, which separate flat objects from walls better than planes do.
void apply_instance_labels(Room& room) {
  for (const Instance& instance : room.instances) {
    for (const int point_index : instance.point_indices) {
      LayoutLabel& layout_label = room.layout_labels[point_index];
      if (instance.is_object) layout_label = LayoutLabel::kNone;
      if (instance.label == "floor") layout_label = LayoutLabel::kFloor;
      if (instance.label == "ceiling") layout_label = LayoutLabel::kCeiling;
      if (instance.label == "wall") layout_label = find_nearest_wall_label(room.layout, room.cloud.points[point_index]);
    }
  }
}

}  // namespace

Room build_room(RoomInput input, const Progress& progress) {
  const bool is_fused = input.frame_sequence && input.cloud.points.empty();
  if (is_fused) input.cloud = fuse_frames(*input.frame_sequence, make_subrange_progress(progress, 0, 0.7));
  resample_faces(input);
  if (input.cloud.points.size() < kMinRoomPointCount) {
    throw InputError(std::format("the scan has only {} points; a room requires at least {}", input.cloud.points.size(),
                                 kMinRoomPointCount));
  }
  Room room;
  room.is_fused = is_fused;
  room.cloud = std::move(input.cloud);
  room.frame_sequence = std::move(input.frame_sequence);
  RoomLayoutHints hints{
      .up = input.up,
      .floor_points = gather_by_index(room.cloud, collect_points_with_label(input.instances, "floor")),
      .wall_points = gather_by_index(room.cloud, collect_points_with_label(input.instances, "wall"))};
  hints.camera_up = input.camera_up;
  if (room.frame_sequence && !hints.camera_up) hints.camera_up = estimate_sequence_up(*room.frame_sequence);
  room.layout = estimate_room_layout(room.cloud, hints);
  room.connectivity_radius_m = estimate_connectivity_radius(room.cloud.points, room.layout.scale);
  progress(0.8);

  room.layout_labels = classify_layout_points(room.layout, room.cloud);
  progress(0.9);
  room.instances = std::move(input.instances);
  exclude_unlabeled_layout(room);
  apply_instance_labels(room);
  if (input.has_class_labels) room.instances = split_classes(room, input.faces);
  if (room.instances.empty()) room.instances = detect_objects(room, input.faces);
  room.faces = std::move(input.faces);
  room.instance_indices.assign(room.cloud.points.size(), -1);
  for (int instance_index = 0; instance_index < std::ssize(room.instances); ++instance_index) {
    if (!room.instances[instance_index].is_object) continue;
    for (const int point_index : room.instances[instance_index].point_indices)
      room.instance_indices[point_index] = instance_index;
  }
  return room;
}

Observation observe_room_points(const Room& room, const std::vector<int>& point_indices) {
  if (point_indices.empty())
    throw InputError("nothing is selected: the selection has 0 points outside the floor and the walls");
  RoomObject object{.points = gather_by_index(room.cloud, point_indices),
                    .up = room.layout.world_from_room.linear().col(2),
                    .floor = find_supporting_plane(room, point_indices),
                    .walls = {},
                    .frames = {}};
  const Points sample = subsample_points(object.points.points, 2000);
  object.walls = find_adjacent_walls(room.layout, sample);
  if (room.frame_sequence) object.frames = select_best_frames(*room.frame_sequence, sample);
  // With more frames, fusion has already voted on each point, and one frame alone may measure through a fabric.
  if (room.is_fused && room.frame_sequence->size() < kMinVotingFrameCount)
    object.points = remove_duplicate_surfaces(object.points, object.frames);
  object.points = densify_sparse_cloud(std::move(object.points));
  return observe_room_object(std::move(object));
}

}  // namespace whittle
