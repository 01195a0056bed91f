#pragma once

#include "ui/file_commands.h"

namespace whittle::ui {

/// The photo actions: opening a photo, setting the real size, choosing an initial shape, AR export and compositing.
class PhotoCommands : public QObject {
  Q_OBJECT

 public:
  /// All reference parameters must outlive this object.
  PhotoCommands(Controller& controller, PhotoKit photo_models, ActionRegistry& actions, FileCommands& file_commands,
                QMenu& object_menu, QWidget& window);

  /// Prompts to download missing models, and for the object mask if `source` has no selection; then submits `source`.
  void open_photo(PhotoSource source);
  /// Enables the actions that apply to the current object. All are disabled unless `is_object_open`.
  void update_actions(bool is_object_open);

 private:
  [[nodiscard]] bool prompt_object_mask(PhotoSource& source);
  bool prompt_real_size();
  /// Applies queued strokes and prompts for the real size if it is unknown, then runs `callback` if the units are
  /// meters.
  void run_when_metric(const std::function<void()>& callback);
  void start_from_category();
  void prompt_model_retrieval();
  void open_compositing_dialog();
  void handle_request_queued(const Request& request);
  void handle_request_succeeded(const Request& request, const Answer& response);

  Controller& controller_;
  PhotoKit photo_models_;
  ActionRegistry& actions_;
  FileCommands& file_commands_;
  QWidget& window_;
  bool has_prompted_segmenter_download_ = false;  // The segmenter is optional, so the prompt is shown only once.
};

}  // namespace whittle::ui
