#include "ui/dialogs/box_dialog.h"

#include <QMouseEvent>
#include <QPainter>

namespace whittle::ui {
namespace {

constexpr int kHeadingHeightPx = 36;
constexpr double kMinBoxSizePx = 4;  // A smaller box is treated as a click.

}  // namespace

BoxDialog::BoxDialog(QImage image, QWidget* parent) : QDialog(parent), image_(std::move(image)) {
  setWindowTitle(tr("Select the object"));
  setCursor(Qt::CrossCursor);
  setMinimumSize(320, 240);
  resize(image_.size().scaled(parent->size() * 0.85, Qt::KeepAspectRatio) + QSize(0, kHeadingHeightPx));
}

QTransform BoxDialog::widget_from_image() const {
  const QSizeF available_size(width(), height() - kHeadingHeightPx);
  const QSizeF displayed_size = QSizeF(image_.size()).scaled(available_size, Qt::KeepAspectRatio);
  const double scale = displayed_size.width() / image_.width();
  return QTransform::fromTranslate((available_size.width() - displayed_size.width()) / 2, kHeadingHeightPx)
      .scale(scale, scale);
}

void BoxDialog::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.drawText(QRect(0, 0, width(), kHeadingHeightPx), Qt::AlignCenter,
                   tr("Drag a box around the whole object, including its feet. Esc cancels."));
  painter.setRenderHint(QPainter::SmoothPixmapTransform);
  painter.drawImage(widget_from_image().mapRect(QRectF(image_.rect())), image_);
  painter.setPen(QPen(QColor(255, 200, 50), 2));
  if (!box_.isNull()) painter.drawRect(widget_from_image().mapRect(box()));
}

void BoxDialog::mousePressEvent(QMouseEvent* event) {
  box_ = {widget_from_image().inverted().map(event->position()), QSizeF(0, 0)};
}

void BoxDialog::mouseMoveEvent(QMouseEvent* event) {
  box_.setBottomRight(widget_from_image().inverted().map(event->position()));
  update();
}

void BoxDialog::mouseReleaseEvent(QMouseEvent* event) {
  mouseMoveEvent(event);
  if (std::min(box().width(), box().height()) >= kMinBoxSizePx) accept();
}

}  // namespace whittle::ui
