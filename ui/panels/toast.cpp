#include "ui/panels/toast.h"

#include <QEvent>
#include <QHBoxLayout>
#include <QLabel>
#include <QToolButton>

#include "ui/theme.h"

namespace whittle::ui {

Toast::Toast(QWidget* parent) : QFrame(parent), label_(new QLabel) {
  label_->setTextFormat(Qt::PlainText);
  label_->setWordWrap(true);
  auto* close_button = new QToolButton;
  close_button->setIcon(make_icon("close", Qt::white));
  close_button->setAutoRaise(true);
  close_button->setAccessibleName(tr("Close"));
  auto* row = new QHBoxLayout(this);
  row->addWidget(label_, 1);
  row->addWidget(close_button, 0, Qt::AlignTop);
  hide_timer_.setSingleShot(true);
  connect(close_button, &QToolButton::clicked, this, &QWidget::hide);
  connect(&hide_timer_, &QTimer::timeout, this, &QWidget::hide);
  parent->installEventFilter(this);
  hide();
}

void Toast::show_hint(const QString& text) {
  hide_timer_.stop();
  show_text(text, {44, 92, 160});
}

void Toast::show_warning(const QString& text) {
  hide_timer_.start(12'000);
  show_text(text, {165, 55, 45});
}

QString Toast::text() const { return isHidden() ? QString() : label_->text(); }

void Toast::show_text(const QString& text, const QColor& background_color) {
  // A style sheet selector spells the `::` of a class name as `--`.
  const QString selector = QString(metaObject()->className()).replace("::", "--");
  setStyleSheet(QString("%1 { background: %2; border-radius: 6px } QLabel { color: white }")
                    .arg(selector, background_color.name()));
  label_->setText(text);
  update_position();
  show();
  raise();
}

void Toast::update_position() {
  const int width = std::min(640, parentWidget()->width() - 20);
  const int height = heightForWidth(width);
  setGeometry((parentWidget()->width() - width) / 2, parentWidget()->height() - height - 8, width, height);
}

bool Toast::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize) update_position();
  return false;
}

}  // namespace whittle::ui
