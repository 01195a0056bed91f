#pragma once

#include <QObject>
#include <QThreadPool>

#include "ui/controller.h"

namespace whittle::ui {

/// The selection in a room: project objects and dataset items, or points selected by gestures.
class RoomSelection : public QObject {
  Q_OBJECT

 public:
  /// `controller` must outlive the selection.
  explicit RoomSelection(const Controller& controller);

  void clear() { select_entries({}); }
  void select_entries(RoomEntries entries);
  /// Shift adds to the selection and Ctrl subtracts from it; otherwise `gesture` replaces it. A click on one of
  /// `room_objects` selects that object.
  void apply_gesture(Gesture gesture, Qt::KeyboardModifiers modifiers, const std::vector<RoomObjectMesh>& room_objects);

  /// Whether the last gesture's points are still being computed.
  [[nodiscard]] bool is_busy() const { return is_busy_; }
  [[nodiscard]] const RoomEntries& entries() const { return entries_; }
  /// Whether gestures have added points to the entries or subtracted some.
  [[nodiscard]] bool has_gestures() const { return !gestures_.empty(); }
  /// The points to highlight; may be null.
  [[nodiscard]] const std::shared_ptr<const VertexData>& points() const { return points_; }
  /// Returns the request that opens the selection with the gestures applied, or nullopt unless it is exactly one
  /// object.
  [[nodiscard]] std::optional<Request> make_open_request() const;

 Q_SIGNALS:
  void selection_changed();

 private:
  /// Returns one gesture for each selected item, followed by the user's gestures.
  [[nodiscard]] std::vector<Gesture> collect_gestures() const;
  void update_points();

  const Controller& controller_;
  RoomEntries entries_;
  std::vector<Gesture> gestures_;
  std::shared_ptr<const VertexData> points_;
  int generation_ = 0;  // Increases with each change, so that stale results are recognized.
  bool is_busy_ = false;
  QThreadPool worker_pool_;
};

}  // namespace whittle::ui
