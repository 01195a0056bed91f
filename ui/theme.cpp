#include "ui/theme.h"

#include <QApplication>
#include <QIconEngine>
#include <QPainter>
#include <QSvgRenderer>
#include <QToolTip>

namespace whittle::ui {
namespace {

QSvgRenderer& get_icon_renderer() {
  static auto* renderer = new QSvgRenderer(QString(":/ui/icons.svg"), qApp);
  return *renderer;
}

class TintedIconEngine final : public QIconEngine {
 public:
  TintedIconEngine(QString id, const QColor& color) : id_(std::move(id)), color_(color) {}

  [[nodiscard]] QIconEngine* clone() const override { return new TintedIconEngine(id_, color_); }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
    QPixmap icon_pixmap(size);
    icon_pixmap.fill(Qt::transparent);
    QPainter painter(&icon_pixmap);
    painter.scale(size.width() / 24.0, size.height() / 24.0);
    get_icon_renderer().render(&painter, id_, get_icon_renderer().boundsOnElement(id_));
    painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
    const QColor text_color = QApplication::palette().color(
        mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active, QPalette::WindowText);
    painter.fillRect(0, 0, 24, 24, color_.isValid() && mode != QIcon::Disabled ? color_ : text_color);
    return icon_pixmap;
  }

  void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override {
    painter->drawPixmap(rect, pixmap(rect.size() * painter->device()->devicePixelRatioF(), mode, state));
  }

 private:
  QString id_;
  QColor color_;
};

}  // namespace

QColor get_theme_color(StrokeMode mode) {
  constexpr std::array kColors{QColor(40, 190, 80), QColor(240, 70, 70), QColor(250, 110, 160)};
  return kColors[static_cast<int>(mode)];
}

QColor get_theme_color(Status status) {
  constexpr std::array kColors{QColor(140, 145, 155), QColor(70, 150, 245), QColor(40, 190, 80), QColor(245, 130, 40),
                               QColor(165, 110, 240)};
  return kColors[static_cast<int>(status)];
}

void apply_theme(bool is_dark) {
  const QColor window_color = is_dark ? QColor(48, 51, 58) : QColor(243, 244, 246);
  const QColor text_color = is_dark ? QColor(228, 231, 236) : QColor(32, 35, 41);
  const QColor disabled_text_color = is_dark ? QColor(135, 141, 151) : QColor(130, 135, 143);
  QPalette palette(is_dark ? QColor(62, 66, 75) : window_color, window_color);
  palette.setColor(QPalette::Base, is_dark ? QColor(36, 38, 44) : QColor(Qt::white));
  // The views' background.
  palette.setColor(QPalette::AlternateBase, is_dark ? QColor(30, 32, 37) : QColor(228, 231, 236));
  palette.setColor(QPalette::ToolTipBase, window_color);
  palette.setColor(QPalette::PlaceholderText, disabled_text_color);
  palette.setColor(QPalette::Highlight, QColor(52, 110, 190));
  palette.setColor(QPalette::HighlightedText, Qt::white);
  for (const QPalette::ColorRole role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, text_color);
    palette.setColor(QPalette::Disabled, role, disabled_text_color);
  }
  QApplication::setStyle("Fusion");
  QApplication::setPalette(palette);
  QToolTip::setPalette(palette);
}

QIcon make_icon(const QString& id, const QColor& color) {
  return get_icon_renderer().elementExists(id) ? QIcon(new TintedIconEngine(id, color)) : QIcon();
}

}  // namespace whittle::ui
