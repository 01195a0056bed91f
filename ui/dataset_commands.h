#pragma once

#include "ui/commands.h"
#include "ui/controller.h"

namespace whittle::ui {

/// The dataset and room actions. Also tracks whether the window shows the room page or the object page.
class DatasetCommands : public QObject {
  Q_OBJECT

 public:
  /// `controller`, `actions` and `window` must outlive this object.
  DatasetCommands(Controller& controller, ActionRegistry& actions, QMenu& room_menu, QMenu& object_menu,
                  QWidget& window);

  [[nodiscard]] bool is_room_visible() const { return is_room_visible_; }
  void set_room_visible(bool is_visible);

 Q_SIGNALS:
  void page_changed();
  /// The room of `source` is about to be loaded.
  void room_loading_started(const whittle::DatasetSource& source);

 private:
  void add_room_commands(QMenu& menu);
  void add_shape_commands(QMenu& menu);
  void toggle_room();
  void browse_dataset();
  void prompt_scan2cad_paths();
  void handle_request_queued(const Request& request);
  void handle_request_succeeded(const Request& request);
  void update_actions();

  Controller& controller_;
  ActionRegistry& actions_;
  QWidget& window_;
  bool is_room_visible_ = false;
  std::optional<DatasetSource> source_;  // The dataset that was last opened by path.
};

}  // namespace whittle::ui
