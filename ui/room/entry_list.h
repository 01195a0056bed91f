#pragma once

#include <QListWidget>

#include "ui/controller.h"

namespace whittle::ui {

/// Lists a room's objects, and then the items that have no object yet, each with its thumbnail and size.
class EntryList : public QListWidget {
  Q_OBJECT

 public:
  EntryList();

  /// Shows the room of `project_state`, which must have one, with `selected_entries` highlighted.
  void show_room(const ProjectViewState& project_state, const RoomEntries& selected_entries);
  void clear_room();

 Q_SIGNALS:
  /// The user has changed the row selection.
  void entries_selected(const whittle::RoomEntries& entries);

 private:
  void fill_rows(const ProjectViewState& project_state);

  // The data that the rows were built from, for change detection.
  std::shared_ptr<const RoomScene> scene_;
  std::vector<std::shared_ptr<const Thumbnail>> thumbnails_;
};

}  // namespace whittle::ui
