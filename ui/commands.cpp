#include "ui/commands.h"

#include <QSettings>

#include "ui/theme.h"

namespace whittle::ui {
namespace {

QString get_shortcut_settings_key(const ActionRegistry::Entry& entry) { return "keys/" + entry.action->objectName(); }

void load_shortcuts(const ActionRegistry::Entry& entry) {
  const QVariant custom_shortcuts = QSettings().value(get_shortcut_settings_key(entry));
  entry.action->setShortcuts(custom_shortcuts.isValid() ? QKeySequence::listFromString(custom_shortcuts.toString())
                                                        : entry.default_shortcuts);
  const QString tooltip = entry.tooltip.isEmpty() ? entry.action->iconText() : entry.tooltip;
  const QString shortcut = entry.action->shortcut().toString(QKeySequence::NativeText);
  entry.action->setToolTip(shortcut.isEmpty() ? tooltip : QString("%1 (%2)").arg(tooltip, shortcut));
}

}  // namespace

QAction* ActionRegistry::add_action(QMenu& menu, const QString& id, const QString& text, const QString& shortcuts,
                                    const std::function<void()>& on_triggered, const QString& tooltip) {
  QAction* action = menu.addAction(make_icon(id), text);
  action->setObjectName(id);
  if (on_triggered) QObject::connect(action, &QAction::triggered, on_triggered);
  entries_.push_back({.action = action,
                      .menu_title = menu.menuAction()->iconText(),
                      .tooltip = tooltip,
                      .default_shortcuts = QKeySequence::listFromString(shortcuts)});
  load_shortcuts(entries_.back());
  return action;
}

QAction* ActionRegistry::add_toggle(QMenu& menu, const QString& id, const QString& text, const QString& shortcuts,
                                    bool is_checked, const std::function<void(bool)>& on_toggled,
                                    const QString& tooltip) {
  QAction* action = add_action(menu, id, text, shortcuts, nullptr, tooltip);
  action->setCheckable(true);
  action->setChecked(is_checked);
  QObject::connect(action, &QAction::toggled, on_toggled);
  return action;
}

QAction* ActionRegistry::operator[](const QString& id) const {
  const auto iterator = std::ranges::find(entries_, id, [](const Entry& entry) { return entry.action->objectName(); });
  if (iterator == entries_.end()) throw std::logic_error("unknown action id: " + id.toStdString());
  return iterator->action;
}

void ActionRegistry::assign_shortcut(const QAction* action, const QKeySequence& shortcut) {
  for (const Entry& entry : entries_) {
    QList<QKeySequence> shortcuts = entry.action->shortcuts();
    if (entry.action != action && shortcuts.removeAll(shortcut) == 0) continue;
    QSettings().setValue(get_shortcut_settings_key(entry),
                         entry.action == action ? shortcut.toString() : QKeySequence::listToString(shortcuts));
    load_shortcuts(entry);
  }
}

void ActionRegistry::restore_default_shortcuts() {
  QSettings().remove("keys");
  std::ranges::for_each(entries_, load_shortcuts);
}

}  // namespace whittle::ui
