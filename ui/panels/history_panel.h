#pragma once

#include <QTreeWidget>

#include "ui/controller.h"

namespace whittle::ui {

/// Lists the current object's steps. Clicking a row goes to that step; clicking its trash icon reverts only that edit.
class HistoryPanel : public QTreeWidget {
  Q_OBJECT

 public:
  /// `controller` must outlive the panel.
  explicit HistoryPanel(Controller& controller);

 Q_SIGNALS:
  /// `edit` is the edit under the cursor, or null.
  void edit_hovered(const std::shared_ptr<const whittle::EditRecord>& edit);

 protected:
  void leaveEvent(QEvent* event) override;

 private:
  [[nodiscard]] std::shared_ptr<const EditRecord> find_active_edit(int step) const;
  void update_rows();

  Controller& controller_;
  std::shared_ptr<const RenderScene> scene_;  // The scene whose steps are listed.
};

}  // namespace whittle::ui
