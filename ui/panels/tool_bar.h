#pragma once

#include <QToolBar>

#include "ui/commands.h"
#include "ui/tools/tools.h"

class QActionGroup;
class QSlider;
class QToolButton;

namespace whittle::ui {

/// Selects the active tool and edits its options.
class ToolBar : public QToolBar {
  Q_OBJECT

 public:
  /// Adds the tool actions to `menu`.
  ToolBar(ActionRegistry& actions, QMenu& menu);

  [[nodiscard]] const ToolOptions& tool_options() const { return tool_options_; }
  /// The submenu that lists the exact tools.
  [[nodiscard]] QMenu& exact_tools_menu() const { return *exact_tools_menu_; }
  /// Returns a new button that opens `exact_tools_menu()`, and shows the active exact tool.
  [[nodiscard]] QToolButton* create_exact_tools_button();

 Q_SIGNALS:
  void tool_options_changed();
  /// An exact tool has been selected. `usage_hint` describes its gesture.
  void exact_tool_selected(const QString& usage_hint);

 private:
  void add_tool_actions(ActionRegistry& actions, QMenu& menu);
  void add_exact_tool_actions(ActionRegistry& actions);
  void add_option_controls(ActionRegistry& actions, QMenu& menu);
  QSlider* add_slider(const std::function<QString(int)>& format_caption, const QString& tooltip,
                      QList<QAction*>& control_group);
  void select_tool(Tool tool);

  ToolOptions tool_options_;
  QActionGroup* tool_group_;
  QMenu* exact_tools_menu_ = nullptr;
  QList<QAction*> brush_controls_;
  QList<QAction*> drag_controls_;
  QList<QAction*> primitive_controls_;
  QList<QAction*> surface_brush_controls_;
};

}  // namespace whittle::ui
