#include "ui/dialogs/model_download.h"

#include <QCheckBox>

#include "ui/dialogs/form_helpers.h"
#include "ui/dialogs/progress_dialog.h"

namespace whittle::ui {

void prompt_model_download(QWidget& parent, const ModelStore& store, std::vector<HubModel> models) {
  std::erase_if(models, [&](const HubModel& model) { return store.has_model(model); });
  if (models.empty() || !store.is_download_allowed()) return;
  QDialog dialog(&parent);
  dialog.setWindowTitle(QObject::tr("Download models for photos"));
  auto* form = new QFormLayout(&dialog);
  add_text_row(
      *form, QObject::tr("For photos, Whittle uses pretrained models by Meta, under the Apache 2.0 license. "
                         "They are downloaded once from the Hugging Face hub. Your photos never leave this computer."));
  std::vector<QCheckBox*> check_boxes;
  for (const HubModel& model : models) {
    check_boxes.push_back(
        new QCheckBox(QObject::tr("%1, for %2 (%3 MB)").arg(model.name, model.purpose).arg(model.get_size_mb())));
    check_boxes.back()->setChecked(true);
    form->addRow(check_boxes.back());
  }
  add_text_row(*form, QObject::tr("They are stored in %1.").arg(QString::fromStdString(store.directory().string())));
  add_dialog_buttons(dialog, *form, QDialogButtonBox::Ok)->setText(QObject::tr("Download"));
  if (dialog.exec() != QDialog::Accepted) return;
  for (std::size_t i = 0; i < models.size(); ++i) {
    const auto fetch_model = [&](const Progress& progress) { store.fetch_model(models[i], progress); };
    if (check_boxes[i]->isChecked() &&
        !run_with_progress_dialog(parent, QObject::tr("Downloading %1…").arg(models[i].name), fetch_model))
      return;
  }
}

}  // namespace whittle::ui
