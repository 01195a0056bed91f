#pragma once

#include <map>

#include "core/io/session.h"
#include "ui/room/room_scene.h"

namespace whittle::ui {

/// A snapshot of the dataset data that the window displays.
struct DatasetViewState {
  std::shared_ptr<const Dataset> dataset;  ///< May be null.
  std::shared_ptr<const RoomScene> room;   ///< Null unless `dataset` is a room.
  std::vector<RoomObjectMesh> room_objects;
  std::set<std::string> annotated_item_keys;  ///< The keys of the room's items that objects have replaced.
  std::shared_ptr<const std::vector<Mesh>> ground_truth_meshes;  ///< Null unless `is_comparison_enabled`.
  bool is_comparison_enabled = false;
};

/// Derives a `DatasetViewState` from a session on the worker thread, and rebuilds only what has changed.
class DatasetViewModel {
 public:
  /// Returns the state of `session`. Unreadable data is omitted, because the request that needs it reports the error.
  [[nodiscard]] DatasetViewState update_state(const Session& session);

 private:
  void collect_room_objects(const Session& session);

  DatasetViewState state_;
  DatasetIndex index_;
  /// Keyed by the object's thumbnail, which is replaced whenever its mesh changes.
  std::map<std::shared_ptr<const Thumbnail>, std::shared_ptr<const Mesh>> mesh_cache_;
};

}  // namespace whittle::ui
