#pragma once

#include <QDialog>

#include "core/input/photo_models.h"
#include "ui/dialogs/mask_canvas.h"

class QHBoxLayout;
class QLabel;
class QToolBar;

namespace whittle::ui {

/// Edits the object mask of a photo.
class MaskDialog : public QDialog {
  Q_OBJECT

 public:
  /// `mask` has the size of `photo`, or is empty.
  MaskDialog(const QImage& photo, const Mask& mask, const PhotoKit& photo_models, QWidget* parent);

  /// Configures the dialog for a new photo: activates the segmentation tool and adds `size_field` next to the buttons.
  void enter_selection_mode(QWidget* size_field);

  [[nodiscard]] MaskCanvas& canvas() const { return *canvas_; }

  /// Accepts only if the mask is not empty.
  void accept() override;
  /// Discards an open polygon if there is one. Otherwise closes, after a confirmation if the mask is modified.
  void reject() override;

 private:
  [[nodiscard]] QToolBar* make_tool_bar();

  MaskCanvas* canvas_;
  QLabel* help_label_;
  QString default_help_text_;
  QHBoxLayout* button_row_;
  QAction* segment_action_ = nullptr;
  bool has_segmenter_;
  MaskCanvas::Options options_;
};

}  // namespace whittle::ui
