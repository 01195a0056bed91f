#include "ui/view/navigation.h"

#include "core/base/random.h"
#include "core/geometry/picking.h"

namespace whittle::ui {

QPolygonF Projection::project_to_widget(const Points& points) const {
  QPolygonF positions;
  for (const Eigen::Vector3d& projected : view.project(points)) {
    if (projected.allFinite()) positions << widget_from_plane.map(QPointF(projected.x(), projected.y()));
  }
  return positions;
}

Eigen::Vector2d Projection::map_to_view_plane(const QPointF& position) const {
  const QPointF point = widget_from_plane.inverted().map(position);
  return {point.x(), point.y()};
}

double Projection::compute_pixels_per_m(const Eigen::Vector3d& point) const {
  const double depth = std::max((view.world_from_camera.inverse() * point).z(), 1e-6);
  return widget_from_plane.m11() * (view.intrinsics ? view.intrinsics->fx / depth : 1);
}

Eigen::Matrix4d Projection::clip_from_world(const Eigen::Vector3d& depth_center, double depth_range_m) const {
  const Eigen::Isometry3d camera_from_world = view.world_from_camera.inverse();
  Eigen::Matrix4d plane_from_camera = Eigen::Vector4d(1, -1, 0, 1).asDiagonal();
  if (const std::optional<Intrinsics>& camera = view.intrinsics) {
    plane_from_camera =
        Eigen::Matrix4d{{camera->fx, 0, camera->cx, 0}, {0, camera->fy, camera->cy, 0}, {0, 0, 0, 0}, {0, 0, 1, 0}};
  }
  plane_from_camera.row(2) = Eigen::RowVector4d(0, 0, 1, -(camera_from_world * depth_center).z()) / depth_range_m;
  const QTransform t = widget_from_plane * QTransform(2 / widget_size.width(), 0, 0, -2 / widget_size.height(), -1, 1);
  const Eigen::Matrix4d clip_from_plane{{t.m11(), 0, 0, t.dx()}, {0, t.m22(), 0, t.dy()}, {0, 0, 1, 0}, {0, 0, 0, 1}};
  return clip_from_plane * plane_from_camera * camera_from_world.matrix();
}

std::optional<int> Projection::pick_vertex(const Mesh& mesh, const QPointF& position) const {
  constexpr double kPickTolerancePx = 8;
  return pick_mesh_vertex(mesh, view, map_to_view_plane(position), kPickTolerancePx / widget_from_plane.m11());
}

void CameraController::set_visible_rect(const QRectF& plane_rect) {
  visible_rect_ = plane_rect;
  zoom_factor_ = 1;
}

void CameraController::pan(const QPointF& delta_px, const QSizeF& widget_size) {
  const QTransform plane_from_widget = projection(widget_size).widget_from_plane.inverted();
  visible_rect_.translate(plane_from_widget.map(QPointF()) - plane_from_widget.map(delta_px));
}

void CameraController::zoom(double factor, const QPointF& anchor, const QSizeF& widget_size) {
  const QPointF plane_anchor = projection(widget_size).widget_from_plane.inverted().map(anchor);
  zoom_factor_ = std::clamp(zoom_factor_ * factor, 0.2, 30.0);
  pan(anchor - projection(widget_size).widget_from_plane.map(plane_anchor), widget_size);
}

Projection CameraController::projection(const QSizeF& widget_size) const {
  const View current_view = view();
  const double scale = zoom_factor_ * std::min(widget_size.width() / visible_rect_.width(),
                                               widget_size.height() / visible_rect_.height());
  return {.view = current_view,
          .widget_from_plane = QTransform::fromTranslate(widget_size.width() / 2, widget_size.height() / 2)
                                   .scale(scale, current_view.intrinsics ? scale : -scale)
                                   .translate(-visible_rect_.center().x(), -visible_rect_.center().y()),
          .widget_size = widget_size};
}

View OrbitCameraController::view() const { return make_view(angles_); }

View OrbitCameraController::make_view(const Eigen::Vector2d& angles) const {
  return {.world_from_camera = world_from_object_ * make_orbit_pose(Eigen::Vector3d::Zero(), angles[0], angles[1])};
}

Eigen::Vector2d OrbitCameraController::get_orbit_angles(StandardView standard_view) const {
  if (standard_view == StandardView::kTop || standard_view == StandardView::kBottom)
    return {front_azimuth_, standard_view == StandardView::kTop ? kPi / 2 : -kPi / 2};
  return {front_azimuth_ + (static_cast<int>(standard_view) * kPi / 2), 0};
}

Eigen::Vector3d OrbitCameraController::get_eye_direction(StandardView standard_view) const {
  return -make_view(get_orbit_angles(standard_view)).world_from_camera.linear().col(2);
}

void OrbitCameraController::reset(const RenderScene& scene) {
  const Observation& observation = scene.observation();
  world_from_object_.linear() = scene.object_frame.axes;
  const Eigen::Vector3d front =
      world_from_object_.linear().transpose() * observation.grid.axes *
      make_orbit_pose(Eigen::Vector3d::Zero(), compute_front_azimuth(observation), 0, 1).translation();
  front_azimuth_ = std::round(std::atan2(front.y(), front.x()) / (kPi / 2)) * kPi / 2;
  set_standard_view(fixed_view_.value_or(StandardView::kFront));
  // The photo already shows the observed side, so this view starts on the opposite, predicted side.
  if (!fixed_view_ && !scene.surface.faces.empty())
    angles_ += Eigen::Vector2d(observation.frame ? 215 : 35, 20) * kDegree;
  fit_to_scene(scene);
}

void OrbitCameraController::fit_to_scene(const RenderScene& scene) {
  const GridTransform& grid = scene.snapshot.state.grid;
  world_from_object_.translation() = grid.center;
  const double half_extent_m = (fixed_view_ ? 0.48 : 0.56) * grid.side_m();
  set_visible_rect({-half_extent_m, -half_extent_m, 2 * half_extent_m, 2 * half_extent_m});
}

// A standard view rotates with the axes, and any other view keeps its direction.
void OrbitCameraController::set_object_axes(const Eigen::Matrix3d& axes) {
  if (axes == world_from_object_.linear()) return;
  const Eigen::Vector3d new_x_axis = world_from_object_.linear().transpose() * axes.col(0);
  if (std::abs(std::remainder(angles_[0] - front_azimuth_, kPi / 2)) > 1e-6)
    angles_[0] -= std::atan2(new_x_axis.y(), new_x_axis.x());
  world_from_object_.linear() = axes;
}

void OrbitCameraController::orbit(const QPointF& delta_px, const Eigen::Vector3d& pivot, const QSizeF& widget_size) {
  if (fixed_view_) {
    pan(delta_px, widget_size);
    return;
  }
  constexpr double kRadiansPerPixel = 0.4 * kDegree;
  const QPointF pivot_position = projection(widget_size).project_to_widget({pivot}).front();
  angles_ = {angles_[0] - (kRadiansPerPixel * delta_px.x()),
             std::clamp(angles_[1] + (kRadiansPerPixel * delta_px.y()), -kPi / 2, kPi / 2)};
  pan(pivot_position - projection(widget_size).project_to_widget({pivot}).front(), widget_size);
}

void OrbitCameraController::fit_to_box(const Eigen::Isometry3d& world_from_frame, const Eigen::AlignedBox3d& box,
                                       const Eigen::Vector2d& angles) {
  world_from_object_ = world_from_frame * Eigen::Translation3d(box.center());
  angles_ = angles;
  const Eigen::Matrix3d camera_from_frame =
      make_orbit_pose(Eigen::Vector3d::Zero(), angles[0], angles[1]).linear().transpose();
  const Eigen::Vector3d extent = (camera_from_frame.cwiseAbs() * box.sizes()).cwiseMax(1e-6);
  set_visible_rect({-extent.x() / 2, -extent.y() / 2, extent.x(), extent.y()});
}

void OrbitCameraController::set_standard_view(StandardView standard_view) {
  angles_ = get_orbit_angles(standard_view);
  recenter();
}

void OrbitCameraController::align_with_view(const View& target_view) {
  const Eigen::Vector3d eye = -world_from_object_.linear().transpose() * target_view.world_from_camera.linear().col(2);
  angles_ = {eye.head<2>().norm() > 1e-6 ? std::atan2(eye.y(), eye.x()) : front_azimuth_,
             std::atan2(eye.z(), eye.head<2>().norm())};
  recenter();
}

void PhotoCameraController::reset(const RenderScene& scene) {
  const std::optional<DepthFrame>& frame = scene.observation().frame;
  view_ = frame ? frame->view() : View();
  fit_to_scene(scene);
}

// Fits the object with a margin, because it may cover only a small part of the photo.
void PhotoCameraController::fit_to_scene(const RenderScene& scene) {
  if (scene.photo.isNull()) return;
  const Points& surface_points = scene.observation().surface.points;
  const Projection photo_projection{.view = view_, .widget_from_plane = {}, .widget_size = scene.photo.size()};
  const QRectF object_rect = photo_projection
                                 .project_to_widget(subsample_points(
                                     surface_points.empty() ? scene.snapshot.mesh->vertices : surface_points, 2000))
                                 .boundingRect();
  const double margin = 8 + (0.15 * std::max(object_rect.width(), object_rect.height()));
  set_visible_rect(object_rect.adjusted(-margin, -margin, margin, margin));
}

void PhotoCameraController::fit_to_photo(const View& view, const QSize& photo_size) {
  view_ = view;
  set_visible_rect(QRectF({-0.5, -0.5}, photo_size));
}

}  // namespace whittle::ui
