#pragma once

#include <QDialog>
#include <QImage>

#include "core/export/compositor.h"

class QFormLayout;
class QSlider;

namespace whittle::ui {

/// Composites an object onto the floor of a photo or a scanned room, at a position that the user drags.
class CompositingDialog : public QDialog {
  Q_OBJECT

 public:
  /// A background photo with its estimated camera height and tilt.
  struct PhotoBackground {
    Image<Rgb> image;
    Intrinsics camera;
    CameraPlacement camera_placement;
  };
  using BackgroundSource = std::variant<PhotoBackground, std::shared_ptr<const Room>>;

  CompositingDialog(ObjectCompositor compositor, BackgroundSource background_source, QWidget* parent);

  /// Returns the composite without the floor grid overlay.
  [[nodiscard]] const Image<Rgb>& composite_image() const { return composite_image_; }
  [[nodiscard]] QWidget& canvas() const { return *canvas_; }

 Q_SIGNALS:
  void save_requested();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  QSlider* add_slider(QFormLayout& form, const QString& label, const std::array<int, 3>& min_initial_max,
                      const std::function<void(int)>& on_changed);
  void add_background_controls(QFormLayout& form);
  void update_background();
  void place_object_at_pixel(const Eigen::Vector2d& pixel);
  void paint_canvas();
  [[nodiscard]] QTransform widget_from_image() const;

  ObjectCompositor compositor_;
  BackgroundSource background_source_;
  int view_index_ = 0;
  Background background_;
  std::optional<FloorPose> floor_pose_;
  std::optional<Eigen::Vector2d> anchor_pixel_;  // The pixel at which the object was last placed.
  double yaw_degrees_ = 0;
  Image<Rgb> composite_image_;
  bool is_stale_ = true;
  bool is_grid_visible_ = false;
  QString error_message_;
  QWidget* canvas_;
};

}  // namespace whittle::ui
