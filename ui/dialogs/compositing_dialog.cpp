#include "ui/dialogs/compositing_dialog.h"

#include <QCheckBox>
#include <QMouseEvent>
#include <QPainter>
#include <QSlider>

#include "core/base/errors.h"
#include "ui/dialogs/form_helpers.h"
#include "ui/image_conversion.h"

namespace whittle::ui {
namespace {

// Returns the image-space lines of a 0.5 m floor grid around `center`.
QList<QLineF> project_floor_grid(const Background& background, const Eigen::Vector3d& center) {
  const View view{.world_from_camera = background.world_from_camera, .intrinsics = background.intrinsics};
  QList<QLineF> lines;
  for (int line_index = -4; line_index <= 4; ++line_index) {
    for (int segment_index = -4; segment_index < 4; ++segment_index) {
      const Eigen::Vector3d start(line_index / 2.0, segment_index / 2.0, 0);
      const Eigen::Vector3d transposed_start(start.y(), start.x(), 0);
      const Points projected =
          view.project({center + start, center + start + Eigen::Vector3d(0, 0.5, 0), center + transposed_start,
                        center + transposed_start + Eigen::Vector3d(0.5, 0, 0)});
      for (const int endpoint_index : {0, 2}) {
        if (projected[endpoint_index].allFinite() && projected[endpoint_index + 1].allFinite()) {
          lines.emplace_back(projected[endpoint_index].x(), projected[endpoint_index].y(),
                             projected[endpoint_index + 1].x(), projected[endpoint_index + 1].y());
        }
      }
    }
  }
  return lines;
}

}  // namespace

CompositingDialog::CompositingDialog(ObjectCompositor compositor, BackgroundSource background_source, QWidget* parent)
    : QDialog(parent),
      compositor_(std::move(compositor)),
      background_source_(std::move(background_source)),
      canvas_(new QWidget) {
  setWindowTitle(tr("Place in a room"));
  resize(parent->size() * 0.9);
  canvas_->setMinimumSize(320, 240);
  canvas_->setCursor(Qt::OpenHandCursor);
  canvas_->installEventFilter(this);
  auto* form = new QFormLayout;
  form->setRowWrapPolicy(QFormLayout::WrapAllRows);
  add_text_row(*form, tr("Click or drag on the floor to position the object."));
  add_slider(*form, tr("Rotation (degrees)"), {-180, 0, 180}, [this](int degrees) { yaw_degrees_ = degrees; });
  add_background_controls(*form);
  auto* grid_check_box = new QCheckBox(tr("Show floor grid"));
  connect(grid_check_box, &QCheckBox::toggled, this, [this](bool is_checked) {
    is_grid_visible_ = is_checked;
    canvas_->update();
  });
  form->addRow(grid_check_box);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Close);
  buttons->button(QDialogButtonBox::Save)->setText(tr("Save image…"));
  connect(buttons, &QDialogButtonBox::accepted, this, &CompositingDialog::save_requested);
  connect(buttons, &QDialogButtonBox::rejected, this, &CompositingDialog::reject);
  form->addRow(buttons);
  auto* panel = new QWidget;
  panel->setLayout(form);
  panel->setFixedWidth(270);
  auto* row = new QHBoxLayout(this);
  row->addWidget(canvas_, 1);
  row->addWidget(panel);
  update_background();
}

QSlider* CompositingDialog::add_slider(QFormLayout& form, const QString& label,
                                       const std::array<int, 3>& min_initial_max,
                                       const std::function<void(int)>& on_changed) {
  const auto [min_value, initial_value, max_value] = min_initial_max;
  auto* slider = new QSlider(Qt::Horizontal);
  auto* caption = new QLabel(tr("%1: %2").arg(label).arg(initial_value));
  slider->setAccessibleName(label);
  slider->setRange(min_value, max_value);
  slider->setValue(initial_value);
  connect(slider, &QSlider::valueChanged, this, [=, this](int value) {
    caption->setText(tr("%1: %2").arg(label).arg(value));
    on_changed(value);
    is_stale_ = true;
    canvas_->update();
  });
  form.addRow(caption, slider);
  return slider;
}

void CompositingDialog::add_background_controls(QFormLayout& form) {
  auto* photo_background = std::get_if<PhotoBackground>(&background_source_);
  if (photo_background == nullptr) {
    add_slider(form, tr("View"), {0, 0, count_background_views(*std::get<1>(background_source_)) - 1},
               [this](int view_index) {
                 view_index_ = view_index;
                 update_background();
               });
    return;
  }
  add_text_row(
      form, tr("The camera height cannot be recovered from a photo. It determines the apparent size of the object."));
  add_slider(form, tr("Camera height (cm)"), {20, qRound(100 * photo_background->camera_placement.height_m), 300},
             [this, photo_background](int height_cm) {
               photo_background->camera_placement.height_m = height_cm / 100.0;
               update_background();
             });
  add_slider(form, tr("Camera tilt, downward (degrees)"),
             {-15, qRound(photo_background->camera_placement.tilt_degrees), 75}, [this, photo_background](int degrees) {
               photo_background->camera_placement.tilt_degrees = degrees;
               update_background();
             });
}

// The object keeps its floor position in a scanned room, and its pixel position in a photo.
void CompositingDialog::update_background() {
  error_message_.clear();
  const auto* photo_background = std::get_if<PhotoBackground>(&background_source_);
  try {
    background_ = photo_background != nullptr ? make_photo_background(photo_background->image, photo_background->camera,
                                                                      photo_background->camera_placement)
                                              : make_room_background(*std::get<1>(background_source_), view_index_);
  } catch (const InputError& error) {
    error_message_ = format_error_message(error.what());
  }
  if (photo_background != nullptr || !floor_pose_)
    place_object_at_pixel(anchor_pixel_.value_or(background_.get_default_pixel()));
}

void CompositingDialog::place_object_at_pixel(const Eigen::Vector2d& pixel) {
  if (const std::optional<Eigen::Vector3d> floor_position = background_.intersect_floor(pixel)) {
    floor_pose_ = FloorPose{.position_m = *floor_position};
    anchor_pixel_ = pixel;
  }
  is_stale_ = true;
  canvas_->update();
}

QTransform CompositingDialog::widget_from_image() const {
  const QSizeF size(std::max(background_.image.width, 1), std::max(background_.image.height, 1));
  const QSizeF displayed_size = size.scaled(canvas_->size(), Qt::KeepAspectRatio);
  const double scale = displayed_size.width() / size.width();
  return QTransform::fromTranslate((canvas_->width() - displayed_size.width()) / 2,
                                   (canvas_->height() - displayed_size.height()) / 2)
      .scale(scale, scale);
}

// Compositing is deferred to the paint event, so that rapid mouse moves are coalesced.
void CompositingDialog::paint_canvas() {
  if (std::exchange(is_stale_, false)) {
    composite_image_ = floor_pose_ ? compositor_.composite_object(background_, {.position_m = floor_pose_->position_m,
                                                                                .yaw_degrees = yaw_degrees_})
                                   : background_.image;
  }
  QPainter painter(canvas_);
  painter.setRenderHints(QPainter::SmoothPixmapTransform | QPainter::Antialiasing);
  painter.setTransform(widget_from_image());
  painter.drawImage(0, 0, to_qimage(composite_image_));
  painter.setPen(QPen(QColor(255, 200, 50), 0));
  if (is_grid_visible_ && floor_pose_) painter.drawLines(project_floor_grid(background_, floor_pose_->position_m));
  painter.resetTransform();
  painter.drawText(canvas_->rect(), Qt::AlignCenter | Qt::TextWordWrap,
                   error_message_.isEmpty() && !floor_pose_ ? tr("Click on the floor.") : error_message_);
}

bool CompositingDialog::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Paint) paint_canvas();
  if (event->type() != QEvent::MouseButtonPress && event->type() != QEvent::MouseMove)
    return event->type() == QEvent::Paint;
  const QPointF pixel = widget_from_image().inverted().map(static_cast<QMouseEvent*>(event)->position());
  place_object_at_pixel({pixel.x(), pixel.y()});
  return true;
}

}  // namespace whittle::ui
