#pragma once

#include <QAction>
#include <QMenu>

namespace whittle::ui {

/// Registers every menu action under an id, which is also the id of its icon. Custom shortcuts persist in `QSettings`.
class ActionRegistry {
 public:
  struct Entry {
    QAction* action;
    QString menu_title;
    QString tooltip;
    QList<QKeySequence> default_shortcuts;
  };

  /// Adds an action to `menu`. `shortcuts` lists its default key sequences, separated by "; ".
  QAction* add_action(QMenu& menu, const QString& id, const QString& text, const QString& shortcuts,
                      const std::function<void()>& on_triggered, const QString& tooltip = {});
  /// Adds a checkable action to `menu`. `on_toggled` is called when its checked state changes.
  QAction* add_toggle(QMenu& menu, const QString& id, const QString& text, const QString& shortcuts, bool is_checked,
                      const std::function<void(bool)>& on_toggled, const QString& tooltip = {});

  [[nodiscard]] QAction* operator[](const QString& id) const;
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

  /// Assigns `shortcut` to `action`, and removes it from every other action.
  void assign_shortcut(const QAction* action, const QKeySequence& shortcut);
  void restore_default_shortcuts();

 private:
  std::vector<Entry> entries_;
};

}  // namespace whittle::ui
