#pragma once

#include <QFrame>
#include <QTimer>

class QLabel;

namespace whittle::ui {

/// A non-modal message over the bottom of its parent, which never interrupts a stroke.
class Toast : public QFrame {
  Q_OBJECT

 public:
  explicit Toast(QWidget* parent);

  /// Shows `text` until the user closes it.
  void show_hint(const QString& text);
  /// Shows `text` until a timeout.
  void show_warning(const QString& text);
  [[nodiscard]] QString text() const;

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void show_text(const QString& text, const QColor& background_color);
  void update_position();

  QLabel* label_;
  QTimer hide_timer_;
};

}  // namespace whittle::ui
