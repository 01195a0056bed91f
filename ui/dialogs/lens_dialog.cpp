#include "ui/dialogs/lens_dialog.h"

#include <QPainter>

#include "ui/dialogs/decimal_spin_box.h"
#include "ui/dialogs/form_helpers.h"

namespace whittle::ui {
namespace {

constexpr int kLensPreviewSize = 420;
constexpr int kGuideLineCount = 9;

QDoubleSpinBox* add_camera_field(QFormLayout& form, const QString& id, const QString& label, const QString& suffix,
                                 const Eigen::Vector2d& range, int decimal_count, double value) {
  auto* field = new DecimalSpinBox;
  field->setObjectName(id);
  field->setAccessibleName(label);
  field->setDecimals(decimal_count);
  field->setRange(range[0], range[1]);
  field->setSuffix(suffix);
  field->setValue(value);
  form.addRow(label, field);
  return field;
}

// Returns `preview`, the scaled photo of `observation`, with the images of vertical lines under `camera`.
QPixmap draw_vertical_guides(QPixmap preview, const Observation& observation, const PhotoCamera& camera) {
  const DepthFrame& frame = observation.frame.value();
  const double scale = preview.width() / static_cast<double>(frame.size().x());
  const Eigen::Vector2d principal_point = scale * Eigen::Vector2d(frame.intrinsics.cx, frame.intrinsics.cy);
  const double focal_px = scale * camera.focal_px / observation.photo_scale;
  const Eigen::Vector3d up = camera.compute_up_direction();
  QPainter painter(&preview);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(QColor(0, 220, 255), 1));
  for (int i = 0; i < kGuideLineCount; ++i) {
    const Eigen::Vector2d point((i + 0.5) * preview.width() / kGuideLineCount, preview.height() / 2.0);
    const Eigen::Vector2d offset =
        kLensPreviewSize * ((focal_px * up.head<2>()) - (up.z() * (point - principal_point))).normalized();
    painter.drawLine(QPointF(point.x() - offset.x(), point.y() - offset.y()),
                     QPointF(point.x() + offset.x(), point.y() + offset.y()));
  }
  painter.end();
  return preview;
}

}  // namespace

std::optional<CorrectCamera> prompt_camera_correction(QWidget& parent, const RenderScene& scene) {
  const Observation& observation = scene.observation();
  QDialog dialog(&parent);
  dialog.setWindowTitle(QObject::tr("Lens and tilt"));
  auto* form = new QFormLayout(&dialog);
  add_text_row(*form,
               QObject::tr("Adjust these until the lines follow the vertical edges in the photo. If the shape is "
                           "sheared, change the focal length first. Your edits are kept."));
  auto* preview_label = new QLabel;
  preview_label->setAlignment(Qt::AlignCenter);
  form->addRow(preview_label);
  const PhotoCamera camera = get_photo_camera(observation);
  const double long_side_px = observation.frame.value().size().maxCoeff() * observation.photo_scale;
  const Eigen::Vector2d focal_range(std::ceil(CorrectCamera::kMinRelativeFocal * long_side_px),
                                    std::floor(CorrectCamera::kMaxRelativeFocal * long_side_px));
  QDoubleSpinBox* focal_field = add_camera_field(*form, "focal", QObject::tr("Focal length"), QObject::tr(" px"),
                                                 focal_range, 0, camera.focal_px);
  focal_field->setSingleStep(std::ceil(long_side_px / 20));
  QDoubleSpinBox* pitch_field =
      add_camera_field(*form, "pitch", QObject::tr("Downward tilt"), "°",
                       CorrectCamera::kMaxPitchDegrees * Eigen::Vector2d(-1, 1), 1, camera.pitch_degrees);
  QDoubleSpinBox* roll_field =
      add_camera_field(*form, "roll", QObject::tr("Clockwise lean"), "°",
                       CorrectCamera::kMaxRollDegrees * Eigen::Vector2d(-1, 1), 1, camera.roll_degrees);
  add_dialog_buttons(dialog, *form, QDialogButtonBox::Ok);

  const auto read_fields = [&] {
    return PhotoCamera{
        .focal_px = focal_field->value(), .pitch_degrees = pitch_field->value(), .roll_degrees = roll_field->value()};
  };
  const QPixmap preview = QPixmap::fromImage(
      scene.photo.scaled(kLensPreviewSize, kLensPreviewSize, Qt::KeepAspectRatio, Qt::SmoothTransformation));
  const auto update_preview = [&] {
    preview_label->setPixmap(draw_vertical_guides(preview, observation, read_fields()));
  };
  for (const QDoubleSpinBox* field : {focal_field, pitch_field, roll_field})
    QObject::connect(field, &QDoubleSpinBox::valueChanged, &dialog, update_preview);
  update_preview();
  const PhotoCamera initial_fields = read_fields();
  if (dialog.exec() != QDialog::Accepted) return std::nullopt;

  const auto get_if_changed = [&, fields = read_fields()](double PhotoCamera::* field) {
    return fields.*field != initial_fields.*field ? std::optional(fields.*field) : std::nullopt;
  };
  const CorrectCamera correction{.focal_px = get_if_changed(&PhotoCamera::focal_px),
                                 .pitch_degrees = get_if_changed(&PhotoCamera::pitch_degrees),
                                 .roll_degrees = get_if_changed(&PhotoCamera::roll_degrees)};
  if (!correction.focal_px && !correction.pitch_degrees && !correction.roll_degrees) return std::nullopt;
  return correction;
}

}  // namespace whittle::ui
