#pragma once

#include <QTransform>

#include "ui/render_scene.h"

namespace whittle::ui {

/// The mapping from world coordinates to a widget's pixels.
struct Projection {
  View view;
  QTransform widget_from_plane;
  QSizeF widget_size;

  /// Returns the widget positions of the world `points`, omitting those behind the camera.
  [[nodiscard]] QPolygonF project_to_widget(const Points& points) const;
  [[nodiscard]] Eigen::Vector2d map_to_view_plane(const QPointF& position) const;
  /// Returns the scale at the depth of the world `point`.
  [[nodiscard]] double compute_pixels_per_m(const Eigen::Vector3d& point) const;
  /// Returns the OpenGL projection, except that z must not be divided by w: z is linear, and spans [-1, 1] from
  /// `depth_range_m` in front of `depth_center` to `depth_range_m` behind it.
  [[nodiscard]] Eigen::Matrix4d clip_from_world(const Eigen::Vector3d& depth_center, double depth_range_m) const;
  /// Returns the index of the vertex of `mesh` at the widget `position`, within a tolerance of a few pixels.
  [[nodiscard]] std::optional<int> pick_vertex(const Mesh& mesh, const QPointF& position) const;
};

/// The camera of a viewport: a `View`, and the rectangle of its view plane that fills the widget.
class CameraController {
 public:
  virtual ~CameraController() = default;

  [[nodiscard]] virtual View view() const = 0;
  /// Resets the camera for the new object of `scene`.
  virtual void reset(const RenderScene& scene) = 0;
  /// Zooms so that the whole object is visible.
  virtual void fit_to_scene(const RenderScene& scene) = 0;
  /// Aligns the standard views with the world `axes`, which are those of the grid rotated about the vertical.
  virtual void set_object_axes(const Eigen::Matrix3d& /*axes*/) {}
  /// Orbits for a mouse move of `delta_px`, keeping the world point `pivot` fixed on screen. A camera that cannot orbit
  /// pans instead.
  virtual void orbit(const QPointF& delta_px, const Eigen::Vector3d& /*pivot*/, const QSizeF& widget_size) {
    pan(delta_px, widget_size);
  }

  void pan(const QPointF& delta_px, const QSizeF& widget_size);
  /// Zooms by `factor`, keeping the widget position `anchor` fixed.
  void zoom(double factor, const QPointF& anchor, const QSizeF& widget_size);

  [[nodiscard]] Projection projection(const QSizeF& widget_size) const;

 protected:
  void set_visible_rect(const QRectF& plane_rect);
  void recenter() { visible_rect_.moveCenter({0, 0}); }

 private:
  QRectF visible_rect_{-1, -1, 2, 2};
  double zoom_factor_ = 1;
};

/// An axis-aligned view of an object. The front is the side nearest the input camera.
enum class StandardView : std::uint8_t { kFront, kRight, kBack, kLeft, kTop, kBottom };

/// An orthographic turntable camera that orbits the object and keeps it upright.
class OrbitCameraController final : public CameraController {
 public:
  /// With a `fixed_view`, the camera pans instead of orbiting.
  explicit OrbitCameraController(std::optional<StandardView> fixed_view = std::nullopt) : fixed_view_(fixed_view) {}

  [[nodiscard]] View view() const override;
  void reset(const RenderScene& scene) override;
  void fit_to_scene(const RenderScene& scene) override;
  void set_object_axes(const Eigen::Matrix3d& axes) override;
  void orbit(const QPointF& delta_px, const Eigen::Vector3d& pivot, const QSizeF& widget_size) override;

  /// Fits the view to `box`, given in a z-up frame. `angles` holds the azimuth and the elevation.
  void fit_to_box(const Eigen::Isometry3d& world_from_frame, const Eigen::AlignedBox3d& box,
                  const Eigen::Vector2d& angles);
  void set_standard_view(StandardView standard_view);
  /// Orbits to the viewing direction of `target_view`.
  void align_with_view(const View& target_view);
  /// Returns the world direction from the object to the eye of `standard_view`.
  [[nodiscard]] Eigen::Vector3d get_eye_direction(StandardView standard_view) const;

 private:
  [[nodiscard]] View make_view(const Eigen::Vector2d& angles) const;
  [[nodiscard]] Eigen::Vector2d get_orbit_angles(StandardView standard_view) const;

  std::optional<StandardView> fixed_view_;
  Eigen::Isometry3d world_from_object_ = Eigen::Isometry3d::Identity();
  double front_azimuth_ = 0;
  Eigen::Vector2d angles_ = Eigen::Vector2d::Zero();  // Azimuth and elevation, in the object's frame.
};

/// The perspective camera of the input photo.
class PhotoCameraController final : public CameraController {
 public:
  [[nodiscard]] View view() const override { return view_; }
  void reset(const RenderScene& scene) override;
  void fit_to_scene(const RenderScene& scene) override;
  /// Fits the view to a whole photo of `photo_size` pixels.
  void fit_to_photo(const View& view, const QSize& photo_size);

 private:
  View view_;
};

}  // namespace whittle::ui
