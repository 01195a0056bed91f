#pragma once

#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>

#include "core/annotation/metric_scale.h"
#include "ui/dialogs/decimal_spin_box.h"

namespace whittle::ui {

/// An input for one metric dimension of an object, which may be left unknown.
class SizeField : public QWidget {
 public:
  SizeField() : dimension_combo_box_(new QComboBox), length_field_(new DecimalSpinBox) {
    dimension_combo_box_->addItems({tr("Height"), tr("Width, side to side"), tr("Length, front to back")});
    dimension_combo_box_->setAccessibleName(tr("Dimension"));
    length_field_->setAccessibleName(tr("Real size"));
    length_field_->setDecimals(1);
    length_field_->setRange(0, 100'000);
    length_field_->setSpecialValueText(tr("Unknown"));
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, 0, 0);
    row->addWidget(dimension_combo_box_);
    row->addWidget(length_field_);
    // Not a suffix, which the special value text would hide until a number is typed.
    row->addWidget(new QLabel(tr("centimeters")));
    setFocusProxy(length_field_);
  }

  [[nodiscard]] std::optional<Measure> get_measure() const {
    length_field_->interpretText();
    if (length_field_->value() <= 0) return std::nullopt;
    return Measure{.side = static_cast<Side>(dimension_combo_box_->currentIndex()),
                   .length_m = length_field_->value() / 100};
  }

 private:
  QComboBox* dimension_combo_box_;
  DecimalSpinBox* length_field_;
};

}  // namespace whittle::ui
