#include "ui/room/room_selection.h"

#include "core/geometry/picking.h"
#include "core/room/membership.h"

namespace whittle::ui {
namespace {

const RoomObjectMesh* pick_room_object(const Gesture& click, const std::vector<RoomObjectMesh>& room_objects) {
  const RoomObjectMesh* nearest = nullptr;
  double min_depth = std::numeric_limits<double>::max();
  for (const RoomObjectMesh& room_object : room_objects) {
    const std::optional<int> vertex_index = pick_mesh_vertex(*room_object.mesh, click.view, click.points.front(), 0);
    if (!vertex_index) continue;
    if (const double depth = click.view.project({room_object.mesh->vertices[*vertex_index]}).front().z();
        depth < min_depth) {
      min_depth = depth;
      nearest = &room_object;
    }
  }
  return nearest;
}

// Returns `entries` with the item `key` added, or the object in `room_objects` that was created from that item.
RoomEntries add_item(RoomEntries entries, const std::string& key, const std::vector<RoomObjectMesh>& room_objects) {
  const auto room_object = std::ranges::find(room_objects, key, &RoomObjectMesh::item_key);
  if (room_object == room_objects.end()) {
    if (!std::ranges::contains(entries.items, key)) entries.items.push_back(key);
  } else if (!std::ranges::contains(entries.objects, room_object->object_id)) {
    entries.objects.push_back(room_object->object_id);
  }
  return entries;
}

}  // namespace

RoomSelection::RoomSelection(const Controller& controller) : controller_(controller) {
  worker_pool_.setMaxThreadCount(1);
}

void RoomSelection::select_entries(RoomEntries entries) {
  entries_ = std::move(entries);
  gestures_.clear();
  points_.reset();
  update_points();
}

void RoomSelection::apply_gesture(Gesture gesture, Qt::KeyboardModifiers modifiers,
                                  const std::vector<RoomObjectMesh>& room_objects) {
  gesture.adds = !modifiers.testFlag(Qt::ControlModifier);
  const bool replaces_selection = gesture.adds && !modifiers.testFlag(Qt::ShiftModifier);
  if (replaces_selection) {
    entries_ = {};
    gestures_.clear();
  }
  const RoomObjectMesh* room_object =
      gesture.points.size() == 1 && gestures_.empty() ? pick_room_object(gesture, room_objects) : nullptr;
  if (room_object == nullptr) {
    gestures_.push_back(std::move(gesture));
  } else {
    std::erase(entries_.objects, room_object->object_id);
    if (gesture.adds) entries_.objects.push_back(room_object->object_id);
  }
  update_points();
}

std::vector<Gesture> RoomSelection::collect_gestures() const {
  std::vector<Gesture> gestures;
  gestures.reserve(entries_.items.size() + gestures_.size());
  for (const std::string& key : entries_.items)
    gestures.push_back({.view = {}, .points = {}, .instance = std::stoi(key)});
  gestures.append_range(gestures_);
  return gestures;
}

void RoomSelection::update_points() {
  ++generation_;
  worker_pool_.clear();
  const std::vector<Gesture> gestures = collect_gestures();
  is_busy_ = !gestures.empty();
  if (!is_busy_) points_.reset();
  Q_EMIT selection_changed();
  if (gestures.empty()) return;
  const ProjectViewState& project_state = controller_.project_state();
  // An object's own points are shown only while they are being edited.
  Points surface_points;
  for (const RoomObjectMesh& room_object : project_state.room_objects) {
    if (has_gestures() && std::ranges::contains(entries_.objects, room_object.object_id))
      surface_points.append_range(*room_object.surface_points);
  }
  // A single click on an item selects the item, and with Shift adds it to the entries.
  const bool is_click = gestures_.size() == 1 && gestures_.front().adds && gestures_.front().points.size() == 1;
  worker_pool_.start([this, scene = project_state.room, gestures, surface = std::move(surface_points), is_click,
                      generation = generation_] {
    const Room& room = scene->room();
    const std::vector<int> point_indices = whittle::select_room_points(room, gestures, find_room_points(room, surface));
    const Instance* instance =
        find_instance_by_points(room, is_click ? whittle::select_room_points(room, {gestures.back()}) : point_indices);
    const auto vertex_data =
        point_indices.empty() ? nullptr : std::make_shared<VertexData>(scene->make_point_vertex_data(point_indices));
    const std::string key = instance != nullptr ? std::to_string(instance->id) : "";
    QMetaObject::invokeMethod(this, [=, this] {
      if (generation != generation_) return;
      if (!key.empty() && has_gestures() && (is_click || entries_.objects.empty())) {
        select_entries(add_item(is_click ? entries_ : RoomEntries(), key, controller_.project_state().room_objects));
        return;
      }
      is_busy_ = false;
      points_ = vertex_data;
      Q_EMIT selection_changed();
    });
  });
}

std::optional<Request> RoomSelection::make_open_request() const {
  if (has_gestures()) {
    if ((!is_busy_ && !points_) || entries_.objects.size() > 1) return std::nullopt;
    if (entries_.objects.empty()) return Pick{collect_gestures()};
    return EditPoints{.object = entries_.objects.front(), .gestures = collect_gestures()};
  }
  if (entries_.size() > 1) return std::nullopt;
  if (!entries_.objects.empty()) return Select{entries_.objects.front()};
  if (!entries_.items.empty()) return OpenItem{.source = std::nullopt, .item = entries_.items.front()};
  return std::nullopt;
}

}  // namespace whittle::ui
