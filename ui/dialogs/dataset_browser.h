#pragma once

#include <QDialog>

#include "core/datasets/dataset.h"

class QListView;

namespace whittle::ui {

/// Lets the user select items of a dataset from thumbnails, filtered by category.
class DatasetBrowser : public QDialog {
  Q_OBJECT

 public:
  DatasetBrowser(const std::shared_ptr<const Dataset>& dataset, QWidget* parent);

  /// Returns the selected items in dataset order.
  [[nodiscard]] std::vector<DatasetItem> get_selected_items() const;

 private:
  class ItemModel;

  ItemModel* item_model_;
  QListView* list_;
};

}  // namespace whittle::ui
