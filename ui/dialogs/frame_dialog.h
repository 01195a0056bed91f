#pragma once

#include <QDialog>

#include "core/input/source.h"

class QFormLayout;
class QLineEdit;

namespace whittle::ui {

class CameraFields;

/// Prompts for the files and camera parameters of an RGB-D frame.
class FrameDialog : public QDialog {
  Q_OBJECT

 public:
  explicit FrameDialog(QWidget* parent);

  void clear_files();
  /// Puts `path` in the mask field if its file name contains "mask", else in the depth or photo field by `is_depth`.
  void assign_file(const QString& path, bool is_depth);
  [[nodiscard]] FrameSource get_source() const;

 private:
  QLineEdit* add_file_field(QFormLayout& form, const QString& label, const QString& placeholder);

  QLineEdit* depth_field_;
  QLineEdit* image_field_;
  QLineEdit* mask_field_;
  CameraFields* camera_fields_;
  /// The directory of the depth image that the camera was last accepted for; empty once the camera is edited.
  QString camera_directory_;
};

}  // namespace whittle::ui
