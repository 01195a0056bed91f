#pragma once

#include <QObject>
#include <array>

#include "core/geometry/camera.h"

class QDialog;
class QDoubleSpinBox;
class QFormLayout;
class QSpinBox;

namespace whittle::ui {

/// Form rows for a depth camera's parameters. They start empty; a button restores the last accepted values.
class CameraFields : public QObject {
  Q_OBJECT

 public:
  CameraFields(QDialog& dialog, QFormLayout& form);

  /// `image_size` is the resolution that `camera` was calibrated for, if known.
  void set_intrinsics(const Intrinsics& camera, const std::optional<Eigen::Vector2i>& image_size = std::nullopt);
  void set_depth_scale(double units_per_m);
  void clear_values();

  [[nodiscard]] bool is_complete() const;
  [[nodiscard]] Intrinsics intrinsics() const;
  [[nodiscard]] std::optional<Eigen::Vector2i> get_intrinsics_size() const;
  [[nodiscard]] double depth_scale() const;

 Q_SIGNALS:
  void values_changed();

 private:
  QDoubleSpinBox* add_number_field(QFormLayout& form, const QString& label);
  void add_last_camera_button(QFormLayout& form);
  void prompt_intrinsics_file();

  QDialog& dialog_;
  QDoubleSpinBox* depth_scale_;
  std::array<QDoubleSpinBox*, 4> intrinsics_;
  std::array<QSpinBox*, 2> image_size_;
};

}  // namespace whittle::ui
