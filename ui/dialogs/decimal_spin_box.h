#pragma once

#include <QDoubleSpinBox>

namespace whittle::ui {

/// Accepts a point or a comma as the decimal separator in any locale, so that a pasted 525.5 never becomes 5255.
class DecimalSpinBox : public QDoubleSpinBox {
 public:
  QValidator::State validate(QString& text, int& position) const override {
    const QString decimal_separator = locale().decimalPoint();
    text.replace('.', decimal_separator).replace(',', decimal_separator);
    return QDoubleSpinBox::validate(text, position);
  }

 protected:
  // Selects the special value text, so that typing replaces it even after a mouse click.
  void focusInEvent(QFocusEvent* event) override {
    QDoubleSpinBox::focusInEvent(event);
    if (text() == specialValueText()) QMetaObject::invokeMethod(this, &QDoubleSpinBox::selectAll, Qt::QueuedConnection);
  }
};

}  // namespace whittle::ui
