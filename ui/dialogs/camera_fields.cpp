#include "ui/dialogs/camera_fields.h"

#include <QFileDialog>
#include <QFormLayout>
#include <QPushButton>
#include <QSettings>
#include <QSpinBox>

#include "core/base/errors.h"
#include "core/formats/camera_files.h"
#include "ui/dialogs/decimal_spin_box.h"
#include "ui/dialogs/form_helpers.h"

namespace whittle::ui {

namespace {

QSpinBox* add_pixel_count_field(QFormLayout& form, const QString& label) {
  auto* spin_box = new QSpinBox;
  spin_box->setRange(0, 100'000);
  spin_box->setSpecialValueText(QObject::tr("Same as depth image"));
  form.addRow(label, spin_box);
  return spin_box;
}

}  // namespace

CameraFields::CameraFields(QDialog& dialog, QFormLayout& form)
    : QObject(&dialog),
      dialog_(dialog),
      depth_scale_(add_number_field(form, tr("Depth scale (units per meter)"))),
      intrinsics_{add_number_field(form, tr("Focal length fx (pixels)")),
                  add_number_field(form, tr("Focal length fy (pixels)")),
                  add_number_field(form, tr("Principal point cx (pixels)")),
                  add_number_field(form, tr("Principal point cy (pixels)"))},
      image_size_{add_pixel_count_field(form, tr("Calibrated image width (pixels)")),
                  add_pixel_count_field(form, tr("Calibrated image height (pixels)"))} {
  depth_scale_->setToolTip(tr("The pixel value that equals 1 m: 1000 if the depth is in millimeters"));
  auto* browse_button = new QPushButton(tr("Load intrinsics from a file…"));
  browse_button->setAutoDefault(false);
  connect(browse_button, &QPushButton::clicked, this, &CameraFields::prompt_intrinsics_file);
  form.addRow(QString(), browse_button);
  add_last_camera_button(form);
}

void CameraFields::add_last_camera_button(QFormLayout& form) {
  static constexpr std::array kSettingsKeys{"camera/depth_scale", "camera/fx",    "camera/fy",    "camera/cx",
                                            "camera/cy",          "camera/width", "camera/height"};
  const std::array<QObject*, kSettingsKeys.size()> fields{
      depth_scale_, intrinsics_[0], intrinsics_[1], intrinsics_[2], intrinsics_[3], image_size_[0], image_size_[1]};
  auto* button = new QPushButton(tr("Use the last camera"));
  button->setObjectName("last-camera");
  button->setAutoDefault(false);
  button->setEnabled(QSettings().contains(kSettingsKeys.front()));
  connect(button, &QPushButton::clicked, this, [fields] {
    for (std::size_t i = 0; i < fields.size(); ++i)
      fields[i]->setProperty("value", QSettings().value(kSettingsKeys[i], 0));
  });
  connect(&dialog_, &QDialog::accepted, this, [fields, button] {
    for (std::size_t i = 0; i < fields.size(); ++i)
      QSettings().setValue(kSettingsKeys[i], fields[i]->property("value"));
    button->setEnabled(true);
  });
  form.addRow(QString(), button);
}

QDoubleSpinBox* CameraFields::add_number_field(QFormLayout& form, const QString& label) {
  auto* spin_box = new DecimalSpinBox;
  spin_box->setRange(0, 1e6);
  spin_box->setDecimals(3);
  spin_box->setSpecialValueText(tr("Required"));
  connect(spin_box, &QDoubleSpinBox::valueChanged, this, &CameraFields::values_changed);
  form.addRow(label, spin_box);
  return spin_box;
}

void CameraFields::prompt_intrinsics_file() {
  const QString path = QFileDialog::getOpenFileName(&dialog_, tr("Intrinsics"));
  if (path.isEmpty()) return;
  try {
    const CameraFile camera = read_camera(path.toStdString());
    set_intrinsics(camera.intrinsics, camera.image_size);
  } catch (const InputError& error) {
    show_error(dialog_, error.what());
  }
}

void CameraFields::set_intrinsics(const Intrinsics& camera, const std::optional<Eigen::Vector2i>& image_size) {
  for (const int axis : {0, 1}) image_size_[axis]->setValue(image_size ? (*image_size)[axis] : 0);
  for (int i = 0; const double value : {camera.fx, camera.fy, camera.cx, camera.cy}) intrinsics_[i++]->setValue(value);
}

void CameraFields::set_depth_scale(double units_per_m) { depth_scale_->setValue(units_per_m); }

void CameraFields::clear_values() {
  set_intrinsics({.fx = 0, .fy = 0, .cx = 0, .cy = 0});
  set_depth_scale(0);
}

std::optional<Eigen::Vector2i> CameraFields::get_intrinsics_size() const {
  const Eigen::Vector2i image_size(image_size_[0]->value(), image_size_[1]->value());
  return image_size.minCoeff() > 0 ? std::optional(image_size) : std::nullopt;
}

bool CameraFields::is_complete() const {
  return depth_scale() > 0 &&
         std::ranges::all_of(intrinsics_, [](const QDoubleSpinBox* spin_box) { return spin_box->value() > 0; });
}

Intrinsics CameraFields::intrinsics() const {
  return {.fx = intrinsics_[0]->value(),
          .fy = intrinsics_[1]->value(),
          .cx = intrinsics_[2]->value(),
          .cy = intrinsics_[3]->value()};
}

double CameraFields::depth_scale() const { return depth_scale_->value(); }

}  // namespace whittle::ui
