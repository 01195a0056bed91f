#pragma once

#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QMessageBox>
#include <QPushButton>

#include "ui/display_text.h"

namespace whittle::ui {

/// Shows the core error `message` in a message box, without blocking.
inline void show_error(QWidget& parent, const QString& message) {
  auto* message_box = new QMessageBox(QMessageBox::Warning, QObject::tr("Whittle"), format_error_message(message),
                                      QMessageBox::Ok, &parent);
  message_box->setTextFormat(Qt::PlainText);
  message_box->setAttribute(Qt::WA_DeleteOnClose);
  message_box->open();
}

/// Returns whether the user confirms an irreversible action with `confirm_button`. Return and Esc both cancel.
[[nodiscard]] inline bool prompt_confirmation(QWidget& parent, const QString& title, const QString& question,
                                              QMessageBox::StandardButton confirm_button) {
  QMessageBox message_box(QMessageBox::Warning, title, question, confirm_button | QMessageBox::Cancel, &parent);
  message_box.setTextFormat(Qt::PlainText);
  message_box.setDefaultButton(QMessageBox::Cancel);
  return message_box.exec() == confirm_button;
}

/// Appends `accept_button` and a Cancel button to `form`, and returns the accept button.
inline QPushButton* add_dialog_buttons(QDialog& dialog, QFormLayout& form,
                                       QDialogButtonBox::StandardButton accept_button) {
  auto* buttons = new QDialogButtonBox(accept_button | QDialogButtonBox::Cancel);
  form.addRow(buttons);
  QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
  return buttons->button(accept_button);
}

inline QComboBox* add_combo_box(QFormLayout& form, const QString& label, const QStringList& choices,
                                int current_index) {
  auto* combo_box = new QComboBox;
  combo_box->setAccessibleName(label);
  combo_box->addItems(choices);
  combo_box->setCurrentIndex(current_index);
  form.addRow(label, combo_box);
  return combo_box;
}

inline void add_text_row(QFormLayout& form, const QString& text) {
  auto* label = new QLabel(text);
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  form.addRow(label);
}

}  // namespace whittle::ui
