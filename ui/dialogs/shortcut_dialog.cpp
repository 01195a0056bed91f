#include "ui/dialogs/shortcut_dialog.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QGroupBox>
#include <QKeySequenceEdit>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>

namespace whittle::ui {
namespace {

constexpr int kShortcutColumnCount = 3;

QKeySequenceEdit* make_shortcut_field(const QAction& action) {
  auto* field = new QKeySequenceEdit;
  field->setObjectName(action.objectName());
  field->setMaximumSequenceLength(1);
  field->setClearButtonEnabled(true);
  field->setFocusPolicy(Qt::ClickFocus);
  field->setFixedWidth(140);
  return field;
}

}  // namespace

void show_shortcut_dialog(ActionRegistry& actions, QWidget* parent) {
  QDialog dialog(parent);
  dialog.setWindowTitle(QObject::tr("Shortcuts"));
  const auto update_shortcut_fields = [&] {
    for (QKeySequenceEdit* field : dialog.findChildren<QKeySequenceEdit*>()) {
      const QSignalBlocker signal_blocker(field);
      field->setKeySequence(actions[field->objectName()]->shortcut());
    }
  };
  auto* content_widget = new QWidget;
  auto* row = new QHBoxLayout(content_widget);
  std::array<QVBoxLayout*, kShortcutColumnCount> columns{};
  for (QVBoxLayout*& column : columns) row->addLayout(column = new QVBoxLayout);
  std::map<QString, QFormLayout*> forms;
  for (const ActionRegistry::Entry& entry : actions.entries()) {
    QFormLayout*& form = forms[entry.menu_title];
    if (form == nullptr) {
      auto* group = new QGroupBox(entry.menu_title);
      columns[(forms.size() - 1) % kShortcutColumnCount]->addWidget(group);
      form = new QFormLayout(group);
      form->setVerticalSpacing(2);
    }
    QKeySequenceEdit* field = make_shortcut_field(*entry.action);
    form->addRow(entry.action->text().remove('&'), field);
    QObject::connect(field, &QKeySequenceEdit::keySequenceChanged,
                     [&, action = entry.action](const QKeySequence& shortcut) {
                       if (!shortcut.isEmpty() || !action->shortcut().isEmpty())
                         actions.assign_shortcut(action, shortcut);
                     });
    QObject::connect(field, &QKeySequenceEdit::editingFinished, update_shortcut_fields);
  }
  for (QVBoxLayout* column : columns) column->addStretch();

  auto* scroll_area = new QScrollArea;
  scroll_area->setWidget(content_widget);
  scroll_area->setWidgetResizable(true);
  scroll_area->setFrameShape(QFrame::NoFrame);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::RestoreDefaults | QDialogButtonBox::Close);
  auto* layout = new QVBoxLayout(&dialog);
  layout->addWidget(
      new QLabel(QObject::tr("Left button: active tool.   Right: orbit around the point under the cursor.   Middle, or "
                             "Shift and right: pan.   Wheel: zoom.\n"
                             "Esc cancels a stroke or drag. To change a key, click it and press the new one.")));
  layout->addWidget(scroll_area);
  layout->addWidget(buttons);
  QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
  QObject::connect(buttons->button(QDialogButtonBox::RestoreDefaults), &QPushButton::clicked, [&] {
    actions.restore_default_shortcuts();
    update_shortcut_fields();
  });
  update_shortcut_fields();
  dialog.resize(content_widget->sizeHint().width() + 50, parent->height() - 40);
  dialog.exec();
}

}  // namespace whittle::ui
