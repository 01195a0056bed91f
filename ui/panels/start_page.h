#pragma once

#include <QWidget>
#include <filesystem>

#include "ui/commands.h"
#include "ui/controller.h"

class QVBoxLayout;

namespace whittle::ui {

/// The page shown while no object is open: import buttons, unsaved drafts and recent projects.
class StartPage : public QWidget {
  Q_OBJECT

 public:
  /// `controller` must outlive the page.
  StartPage(Controller& controller, const ActionRegistry& actions, std::filesystem::path drafts_directory);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void update_project_list();
  void prompt_discard_draft(const std::filesystem::path& draft_path);

  Controller& controller_;
  std::filesystem::path drafts_directory_;
  QVBoxLayout* project_list_layout_;
  QWidget* project_list_ = nullptr;
};

}  // namespace whittle::ui
