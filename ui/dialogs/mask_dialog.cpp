#include "ui/dialogs/mask_dialog.h"

#include <QActionGroup>
#include <QDialogButtonBox>
#include <QLabel>
#include <QMessageBox>
#include <QSlider>
#include <QToolBar>
#include <QVBoxLayout>

#include "ui/display_text.h"
#include "ui/theme.h"

namespace whittle::ui {

MaskDialog::MaskDialog(const QImage& photo, const Mask& mask, const PhotoKit& photo_models, QWidget* parent)
    : QDialog(parent),
      canvas_(new MaskCanvas(photo, mask, photo_models.segmenter)),
      help_label_(new QLabel),
      default_help_text_(
          tr("Only the object should be blue. A double click closes a polygon. Your strokes and drags are kept.")),
      button_row_(new QHBoxLayout),
      has_segmenter_(photo_models.segmenter &&
                     (!photo_models.store || photo_models.store->has_model(kSegmenterModel))) {
  setWindowTitle(tr("Edit the mask"));
  resize(parent->size() * 0.85);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  connect(buttons, &QDialogButtonBox::accepted, this, &MaskDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &MaskDialog::reject);
  help_label_->setTextFormat(Qt::PlainText);
  help_label_->setWordWrap(true);
  help_label_->setText(default_help_text_);
  connect(canvas_, &MaskCanvas::error_changed, this, [this](const QString& error_message) {
    help_label_->setText(error_message.isEmpty() ? default_help_text_ : format_error_message(error_message));
  });
  button_row_->addWidget(help_label_, 1);
  button_row_->addWidget(buttons);
  auto* column = new QVBoxLayout(this);
  column->addWidget(make_tool_bar());
  column->addWidget(canvas_, 1);
  column->addLayout(button_row_);
}

void MaskDialog::enter_selection_mode(QWidget* size_field) {
  setWindowTitle(tr("Select the object"));
  default_help_text_ =
      has_segmenter_
          ? tr("Drag a box around the object, or click on it. More clicks add regions; Shift+click removes them.")
          : tr("Drag a box around the object. Without the segmentation model only color is used, so correct the mask "
               "with "
               "the brush.");
  help_label_->setText(default_help_text_);
  button_row_->insertWidget(1, size_field);
  segment_action_->trigger();
}

QToolBar* MaskDialog::make_tool_bar() {
  auto* tool_bar = new QToolBar;
  tool_bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  const auto add_option_action = [&]<typename Value>(QActionGroup* group, const QIcon& action_icon, const QString& text,
                                                     Qt::Key key, Value& option, Value value) {
    QAction* action = tool_bar->addAction(action_icon, text, key, this, [this, &option, value] {
      option = value;
      canvas_->set_options(options_);
    });
    action->setToolTip(QString("%1 (%2)").arg(text, QKeySequence(key).toString()));
    action->setCheckable(true);
    group->addAction(action)->setChecked(option == value);
    return action;
  };
  auto* mode_group = new QActionGroup(this);
  add_option_action(mode_group, make_icon("add", get_theme_color(StrokeMode::kAdd)), tr("Include"), Qt::Key_A,
                    options_.is_additive, true);
  add_option_action(mode_group, make_icon("erase", get_theme_color(StrokeMode::kErase)), tr("Exclude"), Qt::Key_E,
                    options_.is_additive, false);
  tool_bar->addSeparator();
  auto* tool_group = new QActionGroup(this);
  segment_action_ = add_option_action(tool_group, make_icon("clicks"), tr("Auto-segment"), Qt::Key_C, options_.tool,
                                      MaskCanvas::Tool::kClicks);
  add_option_action(tool_group, make_icon("brush"), tr("Brush"), Qt::Key_1, options_.tool, MaskCanvas::Tool::kBrush);
  add_option_action(tool_group, make_icon("polygon"), tr("Polygon"), Qt::Key_2, options_.tool,
                    MaskCanvas::Tool::kPolygon);
  add_option_action(tool_group, make_icon("box"), tr("Box"), Qt::Key_3, options_.tool, MaskCanvas::Tool::kBox);
  tool_bar->addSeparator();
  auto* width_slider = new QSlider(Qt::Horizontal);
  width_slider->setRange(2, 120);
  width_slider->setValue(options_.width_px);
  width_slider->setFixedWidth(130);
  width_slider->setAccessibleName(tr("Brush width"));
  connect(width_slider, &QSlider::valueChanged, this, [this](int width_px) {
    options_.width_px = width_px;
    canvas_->set_options(options_);
  });
  tool_bar->addWidget(new QLabel(tr(" Width ")));
  tool_bar->addWidget(width_slider);
  tool_bar->addSeparator();
  tool_bar->addAction(make_icon("undo"), tr("Undo"), QKeySequence::Undo, canvas_, &MaskCanvas::undo_edit);
  tool_bar->addAction(make_icon("remove"), tr("Clear"), canvas_, &MaskCanvas::clear_mask);
  return tool_bar;
}

void MaskDialog::accept() {
  canvas_->end_polygon(true);
  canvas_->wait_for_segmentation();
  if (std::ranges::max(canvas_->get_mask().pixels) == 0) {
    help_label_->setText(tr("Nothing is selected yet."));
  } else {
    QDialog::accept();
  }
}

void MaskDialog::reject() {
  if (canvas_->end_polygon(false)) return;
  const auto confirm_discard = [&] {
    return QMessageBox::question(this, windowTitle(), tr("Discard the changes to the mask?"),
                                 QMessageBox::Discard | QMessageBox::Cancel) == QMessageBox::Discard;
  };
  if (!canvas_->is_modified() || confirm_discard()) QDialog::reject();
}

}  // namespace whittle::ui
