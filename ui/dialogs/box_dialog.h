#pragma once

#include <QDialog>
#include <QImage>

namespace whittle::ui {

/// Shows an image, and is accepted as soon as a bounding box has been dragged on it.
class BoxDialog : public QDialog {
  Q_OBJECT

 public:
  BoxDialog(QImage image, QWidget* parent);

  /// Returns the box in image pixels, with the origin at the top left corner.
  [[nodiscard]] QRectF box() const { return box_.normalized(); }
  [[nodiscard]] QTransform widget_from_image() const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  QImage image_;
  QRectF box_;
};

}  // namespace whittle::ui
