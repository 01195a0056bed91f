#include "core/annotation/edit_warp.h"

namespace whittle {
namespace {

// Pulls the affine fit toward the similarity, which determines it along the normal of a flat surface.
constexpr double kAffineRegularization = 0.01;

Points unproject_object_pixels(const DepthFrame& frame, const DepthFrame& other_frame) {
  Points points;
  for (int y = 0; y < frame.depth_m.height; ++y) {
    for (int x = 0; x < frame.depth_m.width; ++x) {
      if (frame.depth_m(x, y) > 0 && other_frame.depth_m(x, y) > 0) points.push_back(frame.unproject_pixel(x, y));
    }
  }
  return points;
}

// Subtracts the mean of `points` from each, and returns it.
Eigen::Vector3d subtract_mean(Points& points) {
  Eigen::Vector3d mean = Eigen::Vector3d::Zero();
  for (const Eigen::Vector3d& point : points) mean += point / static_cast<double>(points.size());
  for (Eigen::Vector3d& point : points) point -= mean;
  return mean;
}

Eigen::Matrix3d sum_outer_products(const Points& a, const Points& b) {
  Eigen::Matrix3d sum = Eigen::Matrix3d::Zero();
  for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i].transpose();
  return sum;
}

}  // namespace

EditWarp::EditWarp(const Observation& source, const Observation& target)
    : world_from_camera_(source.frame.value().world_from_camera),
      focal_ratio_(target.frame.value().intrinsics.fy / source.frame.value().intrinsics.fy),
      rotation_(orient_axes_toward(target.grid.axes, source.grid.axes.col(0)) * source.grid.axes.transpose()) {
  Points source_points = unproject_object_pixels(source.frame.value(), target.frame.value());
  Points target_points = unproject_object_pixels(target.frame.value(), source.frame.value());
  source_center_ = subtract_mean(source_points);
  const Eigen::Translation3d target_offset(subtract_mean(target_points));
  const Eigen::Matrix3d source_scatter = sum_outer_products(source_points, source_points);
  scale_ = std::sqrt(sum_outer_products(target_points, target_points).trace() / source_scatter.trace());
  const double weight = kAffineRegularization * source_scatter.trace();
  const Eigen::Matrix3d linear = (sum_outer_products(target_points, source_points) + (weight * scale_ * rotation_)) *
                                 (source_scatter + (weight * Eigen::Matrix3d::Identity())).inverse();
  affine_ = target_offset * Eigen::Affine3d(linear) * Eigen::Translation3d(-source_center_);
  similarity_ = target_offset * Eigen::Affine3d(scale_ * rotation_) * Eigen::Translation3d(-source_center_);
}

Edits EditWarp::warp_edits(Edits edits) const {
  for (std::shared_ptr<const EditRecord>& edit : edits) {
    auto warped_edit = std::make_shared<EditRecord>(*edit);
    std::visit([this](auto& operation) { this->warp(operation); }, warped_edit->change);
    if (warped_edit->mirror) warp(*warped_edit->mirror);
    edit = std::move(warped_edit);
  }
  return edits;
}

// Maps the points of `strokes` from the plane of the orthographic `source_view` to `target_view`.
void EditWarp::warp_strokes(const View& source_view, const View& target_view, std::vector<Stroke>& strokes) const {
  for (Stroke& stroke : strokes) {
    stroke.width *= scale_;
    for (Eigen::Vector2d& point : stroke.points)
      point = target_view.project({affine_ * source_view.unproject({point.x(), point.y(), 0})}).front().head<2>();
  }
}

void EditWarp::warp(Scribble& scribble) const {
  for (Stroke& stroke : scribble.strokes) {
    if (stroke.scoop_depth_m) *stroke.scoop_depth_m *= scale_;
  }
  const View source_view = scribble.view;
  Eigen::Isometry3d& pose = scribble.view.world_from_camera;
  if (!scribble.view.intrinsics) {
    // An affine transform maps parallel rays to parallel rays, so the stroke's extrusion is mapped exactly.
    const Eigen::Vector3d forward = (affine_.linear() * pose.linear().col(2)).normalized();
    const Eigen::Vector3d right = (affine_.linear() * pose.linear().col(1)).cross(forward).normalized();
    pose = camera_pose(affine_ * pose.translation(), right, right.cross(forward));
    warp_strokes(source_view, scribble.view, scribble.strokes);
  } else if (pose.isApprox(world_from_camera_)) {
    scribble.view.intrinsics->fx *= focal_ratio_;
    scribble.view.intrinsics->fy *= focal_ratio_;
  } else {
    pose.translation() = similarity_ * pose.translation();
    pose.linear() = rotation_ * pose.linear();
  }
}

void EditWarp::warp(Drag& drag) const {
  drag.from = affine_ * drag.from;
  drag.to = affine_ * drag.to;
  if (drag.reach_m) *drag.reach_m *= scale_;
}

void EditWarp::warp(Adopt& adopt) const {
  adopt.mesh = std::make_shared<Mesh>(transform_mesh(*adopt.mesh, similarity_));
}

void EditWarp::warp(ToolEdit& tool) const {
  std::visit([this](auto& alternative) { this->warp(alternative); }, tool);
}

void EditWarp::warp(Symmetrize& symmetrize) const {
  if (symmetrize.point) symmetrize.point = affine_ * *symmetrize.point;
  if (symmetrize.normal) symmetrize.normal = rotate_direction(*symmetrize.normal);
  if (symmetrize.source_direction) symmetrize.source_direction = rotate_direction(*symmetrize.source_direction);
  if (symmetrize.height_range_m) *symmetrize.height_range_m *= scale_;
}

void EditWarp::warp(Section& section) const {
  const View source_view = section.view;
  Eigen::Isometry3d& pose = section.view.world_from_camera;
  pose.translation() = affine_ * Plane(pose.linear().col(2), pose.translation()).projection(source_center_);
  pose.linear() = rotation_ * pose.linear();
  warp_strokes(source_view, section.view, section.strokes);
  if (section.depth_range_m) *section.depth_range_m *= scale_;
}

void EditWarp::warp(Primitive& primitive) const {
  primitive.center = affine_ * primitive.center;
  primitive.size_m *= scale_;
  if (primitive.right) primitive.right = rotate_direction(*primitive.right);
  if (primitive.up) primitive.up = rotate_direction(*primitive.up);
}

void EditWarp::warp(PlaneCut& cut) const {
  cut.point = affine_ * Plane(cut.normal.normalized(), cut.point).projection(source_center_);
  cut.normal = rotate_direction(cut.normal);
}

void EditWarp::warp(PushPull& push_pull) const {
  push_pull.at = affine_ * push_pull.at;
  push_pull.distance_m *= scale_;
}

void EditWarp::warp(SurfaceBrush& brush) const {
  for (Eigen::Vector3d& point : brush.points) point = affine_ * point;
  brush.radius_m *= scale_;
}

void EditWarp::warp(Plane& plane) const {
  plane = Plane(rotate_direction(plane.normal()), affine_ * plane.projection(source_center_));
}

}  // namespace whittle
