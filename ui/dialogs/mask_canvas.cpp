#include "ui/dialogs/mask_canvas.h"

#include <QCoreApplication>
#include <QMouseEvent>
#include <QPainter>

#include "core/geometry/morphology.h"
#include "ui/error_capture.h"
#include "ui/image_conversion.h"
#include "ui/theme.h"

namespace whittle::ui {
namespace {

constexpr double kMinBoxDragPx = 8;

}  // namespace

MaskCanvas::MaskCanvas(QImage photo, const Mask& mask, std::shared_ptr<const Segmenter> segmenter)
    : photo_(std::move(photo)),
      mask_(photo_.size(), QImage::Format_Grayscale8),
      segmenter_(to_rgb_image(photo_), std::move(segmenter)) {
  mask_.fill(0);
  for (int y = 0; y < mask.height; ++y) {
    std::transform(&mask(0, y), &mask(0, y) + mask.width, mask_.scanLine(y),
                   [](std::uint8_t mask_value) { return mask_value != 0 ? 255 : 0; });
  }
  camera_controller_.fit_to_photo({.intrinsics = Intrinsics()}, photo_.size());
  thread_pool_.setMaxThreadCount(1);
  thread_pool_.setExpiryTimeout(-1);
  setMouseTracking(true);
  setCursor(Qt::CrossCursor);
  setMinimumSize(320, 240);
}

Mask MaskCanvas::get_mask() const {
  Mask mask(mask_.width(), mask_.height());
  for (int y = 0; y < mask.height; ++y) {
    std::transform(mask_.scanLine(y), mask_.scanLine(y) + mask.width, &mask(0, y),
                   [](uchar gray) { return gray > 127 ? 1 : 0; });
  }
  return mask;
}

// A `QImage` has pixel corners at integer coordinates, while a `View` has pixel centers there.
QTransform MaskCanvas::widget_from_image() const {
  return camera_controller_.projection(size()).widget_from_plane.translate(-0.5, -0.5);
}

void MaskCanvas::set_options(const Options& options) {
  update();
  if (std::exchange(options_, options).tool == options.tool) return;
  corners_.clear();
  // An error is ignored here, because it recurs and is reported at the first click.
  if (options.tool == Tool::kClicks && prompt_state_.prompt.empty())
    thread_pool_.start([this] { (void)run_and_capture_error([this] { segmenter_.precompute_embedding(); }); });
}

void MaskCanvas::push_undo_entry() {
  wait_for_segmentation();
  undo_stack_.push_back(
      {.compressed_mask = qCompress(mask_.constBits(), mask_.sizeInBytes(), 1), .prompt_state = prompt_state_});
}

void MaskCanvas::wait_for_segmentation() {
  if (pending_prompt_count_ == 0) return;
  thread_pool_.waitForDone();
  QCoreApplication::sendPostedEvents(this, QEvent::MetaCall);
}

void MaskCanvas::submit_prompt(const QPointF& from, const QPointF& to, bool is_additive) {
  push_undo_entry();
  const auto to_vector = [](const QPointF& point) { return Eigen::Vector2d(point.x(), point.y()); };
  Prompt& prompt = prompt_state_.prompt;
  if (!prompt_state_.segmented_mask) {
    // The first click on an existing mask corrects that mask, so the prompt starts from its bounding box.
    prompt_state_.segmented_mask = std::make_shared<Mask>(get_mask());
    if (const Eigen::AlignedBox2i box = compute_bounds(*prompt_state_.segmented_mask); !box.isEmpty())
      prompt.box = {box.min().cast<double>(), box.max().cast<double>().array() + 1};
  }
  if (QLineF(from, to).length() * widget_from_image().m11() >= kMinBoxDragPx) {
    prompt = {.box = Eigen::AlignedBox2d(to_vector(from)).extend(to_vector(to))};
  } else {
    prompt.clicks.push_back({.pixel = to_vector(to).array() - 0.5, .is_object = is_additive});
  }
  ++pending_prompt_count_;
  setCursor(Qt::BusyCursor);
  thread_pool_.start([this, prompt] {
    std::shared_ptr<const Mask> segmented_mask;
    const QString error_message = run_and_capture_error([&] {
                                    segmented_mask = std::make_shared<Mask>(segmenter_.compute_mask(prompt));
                                  }).value_or(QString());
    QMetaObject::invokeMethod(this, [this, segmented_mask, error_message] {
      --pending_prompt_count_;
      setCursor(Qt::CrossCursor);
      Q_EMIT error_changed(error_message);
      segmented_mask ? apply_segmentation(segmented_mask) : undo_edit();
    });
  });
}

// Updates only the pixels that differ from the previous segmentation, so that manual edits are preserved.
void MaskCanvas::apply_segmentation(std::shared_ptr<const Mask> segmented_mask) {
  for (int y = 0; y < segmented_mask->height; ++y) {
    uchar* row = mask_.scanLine(y);
    for (int x = 0; x < segmented_mask->width; ++x) {
      if ((*segmented_mask)(x, y) != (*prompt_state_.segmented_mask)(x, y))
        row[x] = (*segmented_mask)(x, y) != 0 ? 255 : 0;
    }
  }
  prompt_state_.segmented_mask = std::move(segmented_mask);
  update();
}

void MaskCanvas::paint_clicks(QPainter& painter) const {
  painter.setPen(QPen(Qt::white, 1.5));
  for (const Click& click : prompt_state_.prompt.clicks) {
    painter.setBrush(get_theme_color(click.is_object ? StrokeMode::kAdd : StrokeMode::kErase));
    painter.drawEllipse(widget_from_image().map(QPointF(click.pixel.x() + 0.5, click.pixel.y() + 0.5)), 5, 5);
  }
  painter.setBrush(Qt::NoBrush);
}

void MaskCanvas::clear_mask() {
  push_undo_entry();
  mask_.fill(0);
  prompt_state_ = {};
  update();
}

void MaskCanvas::undo_edit() {
  wait_for_segmentation();
  if (!corners_.empty()) {
    corners_.pop_back();
  } else if (!undo_stack_.empty()) {
    std::ranges::copy(qUncompress(undo_stack_.back().compressed_mask), mask_.bits());
    prompt_state_ = undo_stack_.back().prompt_state;
    undo_stack_.pop_back();
  }
  update();
}

void MaskCanvas::fill_polygon(const QPolygonF& polygon) {
  push_undo_entry();
  QPainter painter(&mask_);
  painter.setPen(Qt::NoPen);
  painter.setBrush(options_.is_additive ? Qt::white : Qt::black);
  painter.drawPolygon(polygon, Qt::WindingFill);
}

void MaskCanvas::draw_brush_segment(const QPointF& from, const QPointF& to) {
  QPainter painter(&mask_);
  painter.setPen(QPen(options_.is_additive ? Qt::white : Qt::black, options_.width_px / widget_from_image().m11(),
                      Qt::SolidLine, Qt::RoundCap));
  painter.drawLine(map_to_image(from), map_to_image(to) + QPointF(0.01, 0));
}

bool MaskCanvas::end_polygon(bool should_fill) {
  if (should_fill && corners_.size() > 2) fill_polygon(corners_);
  update();
  return !std::exchange(corners_, {}).empty();
}

void MaskCanvas::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().alternateBase());
  const QRectF photo_rect = widget_from_image().mapRect(QRectF(photo_.rect()));
  painter.drawImage(photo_rect, photo_);
  QImage overlay(mask_.bits(), mask_.width(), mask_.height(), mask_.bytesPerLine(), QImage::Format_Indexed8);
  QList<QRgb> color_table(128,
                          qRgba(70, 70, 80, options_.tool == Tool::kClicks && !prompt_state_.segmented_mask ? 0 : 110));
  color_table.resize(256, qRgba(60, 160, 255, 100));
  overlay.setColorTable(color_table);
  painter.drawImage(photo_rect, overlay);
  painter.setRenderHint(QPainter::Antialiasing);
  paint_clicks(painter);
  painter.setPen(QPen(get_theme_color(options_.is_additive ? StrokeMode::kAdd : StrokeMode::kErase), 2));
  if (options_.tool == Tool::kBrush && underMouse())
    painter.drawEllipse(cursor_position_, options_.width_px / 2.0, options_.width_px / 2.0);
  if (corners_.empty()) return;
  QPolygonF outline = widget_from_image().map(corners_) << cursor_position_;
  painter.drawPolygon(options_.tool == Tool::kPolygon ? outline : QPolygonF(outline.boundingRect()));
}

void MaskCanvas::mousePressEvent(QMouseEvent* event) {
  cursor_position_ = event->position();
  if (event->button() != Qt::LeftButton) return;
  if (options_.tool == Tool::kBrush) {
    push_undo_entry();
    draw_brush_segment(cursor_position_, cursor_position_);
  } else if (corners_.size() > 2 && QLineF(widget_from_image().map(corners_.front()), cursor_position_).length() < 8) {
    end_polygon(true);
  } else {
    corners_ << map_to_image(cursor_position_);
  }
  update();
}

void MaskCanvas::mouseMoveEvent(QMouseEvent* event) {
  const QPointF previous_position = std::exchange(cursor_position_, event->position());
  if (event->buttons().testAnyFlags(Qt::RightButton | Qt::MiddleButton)) {
    camera_controller_.pan(cursor_position_ - previous_position, size());
  } else if (event->buttons().testFlag(Qt::LeftButton) && options_.tool == Tool::kBrush) {
    draw_brush_segment(previous_position, cursor_position_);
  }
  update();
}

void MaskCanvas::mouseReleaseEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton || options_.tool == Tool::kPolygon || corners_.empty()) return;
  const QPointF end = map_to_image(event->position());
  if (options_.tool == Tool::kBox) fill_polygon(QRectF(corners_.front(), end).normalized());
  if (options_.tool == Tool::kClicks) {
    submit_prompt(std::exchange(corners_, {}).front(), end,
                  options_.is_additive != event->modifiers().testFlag(Qt::ShiftModifier));
  }
  end_polygon(false);
}

void MaskCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
  if (options_.tool != Tool::kPolygon || !end_polygon(true)) mousePressEvent(event);
}

void MaskCanvas::wheelEvent(QWheelEvent* event) {
  camera_controller_.zoom(std::pow(1.0015, event->angleDelta().y()), event->position(), size());
  update();
}

}  // namespace whittle::ui
