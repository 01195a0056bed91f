#include "ui/dialogs/initial_shape_dialogs.h"

#include <QFileDialog>
#include <QListWidget>
#include <QSlider>

#include "core/base/errors.h"
#include "core/base/random.h"
#include "ui/dialogs/form_helpers.h"
#include "ui/image_conversion.h"

namespace whittle::ui {
namespace {

constexpr int kShapePreviewSizePx = 300;
constexpr double kTicksPerStandardDeviation = 50;

class CategoryDialog : public QDialog {
 public:
  CategoryDialog(QWidget& parent, const CategoryPredictor& category_predictor, const Observation& observation,
                 const QString& label)
      : QDialog(&parent),
        category_predictor_(category_predictor),
        observation_(observation),
        previews_{new QLabel, new QLabel} {
    setWindowTitle(tr("Start from a category"));
    auto* form = new QFormLayout;
    category_combo_box_ = add_combo_box(*form, tr("Category"), {}, 0);
    for (const std::string& name : category_predictor.list_categories())
      category_combo_box_->addItem(QString::fromStdString(name), QString::fromStdString(name));
    category_combo_box_->addItem(tr("From a file…"));
    add_text_row(*form,
                 tr("Each slider varies the shape along one principal component of the category, largest first."));
    for (int component_index = 0; component_index < PcaShapeModel::kModeCount; ++component_index)
      form->addRow(tr("Shape variation %1").arg(component_index + 1), make_slider(component_index));
    auto* reset_button = new QPushButton(tr("Reset to prediction"));
    reset_button->setAutoDefault(false);
    form->addRow(reset_button);
    ok_button_ = add_dialog_buttons(*this, *form, QDialogButtonBox::Ok);
    auto* column = new QVBoxLayout;
    for (QLabel* preview : previews_) {
      preview->setFixedSize(kShapePreviewSizePx, kShapePreviewSizePx);
      preview->setTextFormat(Qt::PlainText);
      preview->setWordWrap(true);
      column->addWidget(preview);
    }
    auto* row = new QHBoxLayout(this);
    row->addLayout(column);
    row->addLayout(form);
    category_combo_box_->setCurrentIndex(std::max(category_combo_box_->findText(label, Qt::MatchFixedString), 0));
    connect(category_combo_box_, &QComboBox::activated, this, &CategoryDialog::select_category);
    connect(reset_button, &QPushButton::clicked, this, &CategoryDialog::predict_category_shape);
    predict_category_shape();
  }

  [[nodiscard]] Mesh build_mesh() const { return prediction_.reconstruct_mesh(); }

 private:
  QSlider* make_slider(int component_index) {
    auto* slider = sliders_.emplace_back(new QSlider(Qt::Horizontal));
    slider->setAccessibleName(tr("Shape variation %1").arg(component_index + 1));
    slider->setRange(static_cast<int>(-4 * kTicksPerStandardDeviation),
                     static_cast<int>(4 * kTicksPerStandardDeviation));
    slider->setSingleStep(5);
    slider->setPageStep(25);
    slider->setMinimumWidth(240);
    connect(slider, &QSlider::valueChanged, this, [this, component_index](int ticks) {
      prediction_.coefficients[component_index] = ticks / kTicksPerStandardDeviation;
      render_previews();
    });
    return slider;
  }

  void select_category(int index) {
    if (!category_combo_box_->itemData(index).isValid()) {
      const QString path = QFileDialog::getOpenFileName(this, tr("Open a category model created by `whittle category`"),
                                                        {}, tr("Categories (*.safetensors)"));
      if (!path.isEmpty()) category_combo_box_->insertItem(0, QFileInfo(path).completeBaseName(), path);
      category_combo_box_->setCurrentIndex(0);
    }
    predict_category_shape();
  }

  void predict_category_shape() {
    try {
      prediction_ =
          category_predictor_.predict_shape(category_combo_box_->currentData().toString().toStdString(), observation_);
    } catch (const InputError& error) {
      prediction_ = {};
      previews_[0]->setText(format_error_message(error.what()));
      previews_[1]->clear();
    }
    for (int mode = 0; QSlider* slider : sliders_) {
      const QSignalBlocker signal_blocker(slider);
      slider->setValue(qRound(kTicksPerStandardDeviation * prediction_.coefficients[mode++]));
      slider->setEnabled(prediction_.shape_model != nullptr);
    }
    ok_button_->setEnabled(prediction_.shape_model != nullptr);
    render_previews();
  }

  void render_previews() {
    if (!prediction_.shape_model) return;
    const Mesh shape = build_mesh();
    for (int i = 0; i < 2; ++i) {
      previews_[i]->setPixmap(
          QPixmap::fromImage(render_mesh_preview(shape, observation_, i * kPi / 2, kShapePreviewSizePx)));
    }
  }

  const CategoryPredictor& category_predictor_;
  const Observation& observation_;
  std::array<QLabel*, 2> previews_;
  QComboBox* category_combo_box_ = nullptr;
  QPushButton* ok_button_ = nullptr;
  std::vector<QSlider*> sliders_;
  CategoryPrediction prediction_;
};

}  // namespace

std::shared_ptr<const Mesh> prompt_category_shape(QWidget& parent, const CategoryPredictor& category_predictor,
                                                  const Observation& observation, const QString& label) {
  CategoryDialog dialog(parent, category_predictor, observation, label);
  return dialog.exec() == QDialog::Accepted ? std::make_shared<Mesh>(dialog.build_mesh()) : nullptr;
}

std::shared_ptr<const Mesh> prompt_retrieved_model(QWidget& parent, const std::vector<Retrieved>& matches,
                                                   const Observation& observation) {
  constexpr int kIconSizePx = 180;
  QDialog dialog(&parent);
  dialog.setWindowTitle(QObject::tr("Most similar models"));
  auto* list = new QListWidget;
  list->setViewMode(QListView::IconMode);
  list->setMovement(QListView::Static);
  list->setResizeMode(QListView::Adjust);
  list->setIconSize({kIconSizePx, kIconSizePx});
  list->setGridSize({kIconSizePx + 16, kIconSizePx + 34});
  list->setMinimumSize((4 * (kIconSizePx + 16)) + 30, (2 * (kIconSizePx + 34)) + 10);
  list->setTextElideMode(Qt::ElideMiddle);
  for (const Retrieved& match : matches) {
    auto* item = new QListWidgetItem(QPixmap::fromImage(render_mesh_preview(*match.mesh, observation, 0, kIconSizePx)),
                                     QString::fromStdString(match.path.filename().string()), list);
    item->setToolTip("<p>" + QString::fromStdString(match.path.string()).toHtmlEscaped() + "</p>");
  }
  list->setCurrentRow(0);
  QObject::connect(list, &QListWidget::itemDoubleClicked, &dialog, &QDialog::accept);
  auto* form = new QFormLayout(&dialog);
  form->addRow(list);
  add_dialog_buttons(dialog, *form, QDialogButtonBox::Ok)->setText(QObject::tr("Use as initial shape"));
  return dialog.exec() == QDialog::Accepted ? matches[list->currentRow()].mesh : nullptr;
}

}  // namespace whittle::ui
