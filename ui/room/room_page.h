#pragma once

#include <QWidget>

#include "ui/commands.h"
#include "ui/room/entry_list.h"
#include "ui/room/room_selection.h"
#include "ui/room/room_view.h"

class QLabel;
class QSlider;

namespace whittle::ui {

/// Displays the open room with its instances and annotated shapes, next to the RGB-D frames of its scan.
class RoomPage : public QWidget {
  Q_OBJECT

 public:
  /// Adds the room actions to `menu`, and reuses some that are already in `actions`. `controller` must outlive the
  /// page.
  RoomPage(Controller& controller, ActionRegistry& actions, QMenu& menu);
  /// Destroys the views before the members that they refer to.
  ~RoomPage() override;

  /// Shows the frames of `source`, if it has any, while the rest of the room is still loading.
  void start_frame_preview(const DatasetSource& source);

  [[nodiscard]] RoomView& room_view() const { return *room_view_; }
  [[nodiscard]] RoomView& frame_view() const { return *frame_view_; }
  [[nodiscard]] const RoomSelection& selection() const { return selection_; }
  /// Whether the frame view has an image.
  [[nodiscard]] bool has_frame_image() const { return has_frame_image_; }

 Q_SIGNALS:
  /// The selected objects have changed to `ids`, which may be empty.
  void objects_selected(const std::vector<int>& ids);
  /// The user has requested to annotate an existing object.
  void annotation_requested();

 protected:
  void showEvent(QShowEvent* /*event*/) override { update_views(); }
  void hideEvent(QHideEvent* /*event*/) override { update_actions(); }

 private:
  void add_commands(QMenu& menu);
  void build_layout();
  void sync_with_controller();
  void set_frame_sequence(std::shared_ptr<const FrameSequence> frame_sequence);
  void load_frame_async();
  void add_editing_commands(QMenu& menu);
  void handle_selection_changed();
  void select_result(const Request& request, const Answer& response);
  void update_actions();
  void update_views();
  void fit_view(double elevation);
  void annotate_selection();

  Controller& controller_;
  ActionRegistry& actions_;
  RoomSelection selection_{controller_};
  OrbitCameraController orbit_camera_;
  PhotoCameraController photo_camera_;
  RenderThread render_thread_;
  RoomView* room_view_;
  RoomView* frame_view_;
  EntryList* entry_list_;
  QWidget* frame_panel_;
  QSlider* frame_slider_;
  QLabel* frame_caption_;
  std::shared_ptr<const RoomScene> scene_;
  std::shared_ptr<const FrameSequence> frame_sequence_;
  std::vector<int> selected_objects_;  // As last emitted by `objects_selected`.
  int copy_source_id_ = 0;             // The object whose shape is pasted; 0 if there is none.
  bool is_loading_room_ = false;
  bool has_frame_image_ = false;
  bool frame_has_pose_ = false;
  QThreadPool loader_pool_;
};

}  // namespace whittle::ui
