#pragma once

// The requests that change which points of the open room belong to an object.

#include "core/room/point_selection.h"

namespace whittle {

/// Objects of the project, and items of the open room that have no object yet.
struct RoomEntries {
  std::vector<int> objects = {};
  std::vector<std::string> items = {};

  [[nodiscard]] std::size_t size() const { return objects.size() + items.size(); }
};

/// Adds or removes points of an object, recomputes its prediction and replays its edits, as one step of its history.
struct EditPoints {
  std::optional<int> object = std::nullopt;  ///< The current object by default.
  std::vector<Gesture> gestures;
};

/// Splits one entry into several objects. The largest component keeps the history, and each gets the edits near it.
struct SplitEntry {
  RoomEntries entries;  ///< The current object if empty.
};

/// Merges two or more entries into the object with the longest history, and replays the others' strokes and drags on
/// it. The other objects are removed if they are unedited, and otherwise emptied by a step that can be undone.
struct MergeEntries {
  RoomEntries entries;
};

}  // namespace whittle
