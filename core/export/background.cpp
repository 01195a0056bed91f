#include "core/export/background.h"

#include <format>
#include <opencv2/imgproc.hpp>

#include "core/base/errors.h"
#include "core/base/random.h"
#include "core/formats/detail/opencv_images.h"
#include "core/observation/depth_frame.h"

namespace whittle {
namespace {

constexpr int kOrbitViewCount = 16;
constexpr int kMaxSplatCount = 1'500'000;
constexpr Rgb kBackgroundClearColor{236, 236, 236};

Eigen::Isometry3d compute_placement_pose(const CameraPlacement& placement) {
  Eigen::Isometry3d pose = make_orbit_pose({0, 0, placement.height_m}, -kPi / 2, placement.tilt_degrees * kDegree);
  return pose.rotate(Eigen::AngleAxisd(placement.roll_degrees * kDegree, Eigen::Vector3d::UnitZ()));
}

// Returns, for each long and steep edge of `photo`, the normal of the plane through the edge and the camera center,
// scaled by the edge length in pixels.
Points detect_steep_edges(const Image<Rgb>& photo, const Intrinsics& intrinsics) {
  cv::Mat grayscale;
  cv::cvtColor(make_mat_view(photo, CV_8UC3), grayscale, cv::COLOR_RGB2GRAY);
  std::vector<cv::Vec4f> lines;
  cv::createLineSegmentDetector(cv::LSD_REFINE_NONE, std::min(0.8, 800.0 / std::max(grayscale.cols, grayscale.rows)))
      ->detect(grayscale, lines);
  Points normals;
  for (const cv::Vec4f& line : lines) {
    const Eigen::Vector2d direction(line[2] - line[0], line[3] - line[1]);
    if (direction.norm() < 0.04 * photo.height || std::abs(direction.x()) > 0.45 * std::abs(direction.y())) continue;
    normals.emplace_back(
        direction.norm() *
        intrinsics.unproject(line[0], line[1], 1).cross(intrinsics.unproject(line[2], line[3], 1)).normalized());
  }
  return normals;
}

// Renders a cutaway view: the ceiling and the walls between the camera and the interior are culled.
Background render_point_cloud_background(const Room& room, int view_index) {
  const RoomLayout& layout = room.layout;
  const Eigen::Vector2i image_size(1280, 900);
  Background background{.image = {image_size.x(), image_size.y(), kBackgroundClearColor},
                        .intrinsics = Intrinsics::make_centered(1200, image_size.x(), image_size.y()),
                        .world_from_camera = make_orbit_pose({0, 0, 0.05 * layout.extent_m},
                                                             2 * kPi * (view_index + 0.5) / kOrbitViewCount,
                                                             38 * kDegree, 1.25 * layout.extent_m),
                        .depth_m = {image_size.x(), image_size.y()}};
  const Eigen::Isometry3d scan_from_camera = layout.world_from_room * background.world_from_camera;
  const Projector projector(scan_from_camera, background.intrinsics, image_size);
  const PointCloud& cloud = room.cloud;
  const auto is_culled = [&](LayoutLabel label) {
    const int wall_index = static_cast<int>(label) - static_cast<int>(LayoutLabel::kFirstWall);
    return label == LayoutLabel::kCeiling ||
           (wall_index >= 0 && layout.walls[wall_index].plane.signedDistance(scan_from_camera.translation()) < 0);
  };
  for (std::size_t i = 0; i < cloud.points.size(); i += 1 + (cloud.points.size() / kMaxSplatCount)) {
    const std::optional<ProjectedPoint> projection = projector(cloud.points[i]);
    if (!projection || is_culled(room.layout_labels[i])) continue;
    const double brightness =
        cloud.normals.empty() ? 0.7 : 0.5 + (0.35 * std::abs(cloud.normals[i].dot(scan_from_camera.linear().col(2))));
    const Rgb color =
        cloud.colors.empty() ? to_rgb(Eigen::Array3f::Constant(static_cast<float>(255 * brightness))) : cloud.colors[i];
    const int radius_px = std::clamp(
        static_cast<int>(0.3 * room.connectivity_radius_m * background.intrinsics.fx / projection->depth_m), 1, 6);
    for (int y = projection->pixel.y() - radius_px; y <= projection->pixel.y() + radius_px; ++y) {
      for (int x = projection->pixel.x() - radius_px; x <= projection->pixel.x() + radius_px; ++x) {
        const float stored_depth_m = background.depth_m.get_pixel_or(x, y, -1);
        if (stored_depth_m != 0 && stored_depth_m < projection->depth_m) continue;
        background.depth_m(x, y) = static_cast<float>(projection->depth_m);
        background.image(x, y) = color;
      }
    }
  }
  return background;
}

}  // namespace

std::optional<Eigen::Vector3d> Background::intersect_floor(const Eigen::Vector2d& pixel) const {
  const Eigen::Vector3d ray = world_from_camera.linear() * intrinsics.unproject(pixel.x(), pixel.y(), 1).normalized();
  const Eigen::Vector3d& camera_center = world_from_camera.translation();
  if (!(ray.z() < -0.03 && camera_center.z() > 0)) return std::nullopt;
  return camera_center - (camera_center.z() / ray.z() * ray);
}

Intrinsics estimate_background_intrinsics(const PhotoFile& photo) {
  const double focal_length_px = 0.65 * std::hypot(photo.image.width, photo.image.height);
  return photo.intrinsics.value_or(Intrinsics::make_centered(focal_length_px, photo.image.width, photo.image.height));
}

CameraPlacement estimate_camera_placement(const Image<Rgb>& photo, const Intrinsics& intrinsics) {
  constexpr double kAlignmentTolerance = 0.012;
  const Points edge_normals = detect_steep_edges(photo, intrinsics);
  CameraPlacement best_placement;
  double best_score = 0.5 * photo.height;
  for (int tilt_step = -20; tilt_step <= 110; ++tilt_step) {
    for (int roll_step = -24; roll_step <= 24; ++roll_step) {
      const CameraPlacement placement{.tilt_degrees = tilt_step / 2.0, .roll_degrees = roll_step / 4.0};
      const Eigen::Vector3d up = compute_placement_pose(placement).linear().row(2);
      double score = 0;
      for (const Eigen::Vector3d& edge_normal : edge_normals)
        score += edge_normal.norm() / (1 + std::pow(edge_normal.normalized().dot(up) / kAlignmentTolerance, 2));
      if (score <= best_score) continue;
      best_score = score;
      best_placement = placement;
    }
  }
  return best_placement;
}

Background make_photo_background(Image<Rgb> photo, const Intrinsics& intrinsics, const CameraPlacement& placement) {
  if (!(placement.height_m >= 0.01 && placement.height_m <= 1000))
    throw InputError(std::format("camera height must be in [0.01, 1000] meters, got {}", placement.height_m));
  return {.image = std::move(photo), .intrinsics = intrinsics, .world_from_camera = compute_placement_pose(placement)};
}

int count_background_views(const Room& room) {
  return room.frame_sequence ? room.frame_sequence->size() : kOrbitViewCount;
}

Background make_room_background(const Room& room, int view_index) {
  if (view_index < 0 || view_index >= count_background_views(room))
    throw InputError(std::format("view must be in [0, {}], got {}", count_background_views(room) - 1, view_index));
  if (!room.frame_sequence) return render_point_cloud_background(room, view_index);
  if (room.frame_sequence->size() > 1 && !room.frame_sequence->get_pose(view_index))
    throw InputError(std::format("frame {} has no pose; choose another", view_index));
  DepthFrame frame = room.frame_sequence->load_rgbd_frame(view_index);
  if (frame.photo.empty()) return render_point_cloud_background(room, view_index % kOrbitViewCount);
  return {.image = std::move(frame.photo),
          .intrinsics = frame.intrinsics,
          .world_from_camera = room.layout.world_from_room.inverse() * frame.world_from_camera,
          .depth_m = std::move(frame.depth_m)};
}

}  // namespace whittle
