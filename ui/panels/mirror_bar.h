#pragma once

#include <QToolBar>

#include "ui/commands.h"
#include "ui/controller.h"

class QDoubleSpinBox;

namespace whittle::ui {

/// Adjusts the vertical symmetry plane. Visible only while edits are mirrored.
class MirrorBar : public QToolBar {
  Q_OBJECT

 public:
  /// Adds the action that toggles mirroring to `menu`. `controller` must outlive the bar.
  MirrorBar(Controller& controller, ActionRegistry& actions, QMenu& menu);

 private:
  QDoubleSpinBox* add_field(const QString& name, const QString& unit);
  void submit_plane();
  void update_fields();

  Controller& controller_;
  QAction* toggle_action_;
  QDoubleSpinBox* angle_field_;
  QDoubleSpinBox* offset_field_;
  std::optional<Plane> last_plane_;  // Restored when mirroring is enabled again.
};

}  // namespace whittle::ui
