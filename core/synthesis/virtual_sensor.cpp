#include "core/synthesis/virtual_sensor.h"

#include "core/geometry/rasterizer.h"
#include "core/observation/depth_frame.h"
#include "core/observation/grid_fitting.h"
#include "core/observation/room_observation.h"
#include "core/synthesis/depth_defects.h"
#include "core/synthesis/scan_defects.h"

namespace whittle {
namespace {

constexpr double kMaxSensorRangeM = 6;

Eigen::Vector3d sample_noisy_up(Random& random) {
  if (random.sample_bernoulli(0.015)) return random.sample_normal_vector().normalized();
  return (Eigen::Vector3d::UnitZ() + random.sample_normal_vector(random.sample_bernoulli(0.15) ? 3 * kDegree : 0))
      .normalized();
}

PointCloud render_point_cloud(const GroundTruthScene& ground_truth, const VirtualCamera& camera) {
  const Intrinsics intrinsics = camera.intrinsics();
  const RasterBuffers raster =
      rasterize_mesh(ground_truth.mesh, camera.world_from_camera, intrinsics, camera.image_size);
  PointCloud cloud;
  for (int y = 0; y < camera.image_size.y(); ++y) {
    for (int x = 0; x < camera.image_size.x(); ++x) {
      if (raster.face_index(x, y) < 0) continue;
      const Eigen::Vector3d point = camera.world_from_camera * intrinsics.unproject(x, y, raster.depth(x, y));
      const Eigen::Vector3d normal =
          compute_area_normal(ground_truth.mesh, ground_truth.mesh.faces[raster.face_index(x, y)]).normalized();
      cloud.points.push_back(point);
      cloud.normals.push_back(normal.dot(camera.world_from_camera.translation() - point) < 0 ? -normal : normal);
    }
  }
  return cloud;
}

}  // namespace

GroundTruthScene make_ground_truth_scene(const Mesh& mesh, double yaw) {
  const Eigen::AlignedBox3d box = compute_bounds(mesh.vertices);
  const double scale = 1 / box.sizes().maxCoeff();
  const GridTransform grid{.axes = Eigen::AngleAxisd(yaw, Eigen::Vector3d::UnitZ()).matrix(),
                           .center = {0, 0, scale * box.sizes().z() / 2},
                           .voxel_m = kGridPaddingFactor / kGridSize};
  const Eigen::Affine3d world_from_mesh =
      Eigen::Translation3d(grid.center) * Eigen::Affine3d(grid.axes * scale) * Eigen::Translation3d(-box.center());
  return {.mesh = transform_mesh(mesh, world_from_mesh), .grid = grid};
}

DepthFrame render_depth_frame(const GroundTruthScene& ground_truth, const VirtualCamera& camera) {
  DepthFrame frame;
  frame.intrinsics = camera.intrinsics();
  frame.world_from_camera = camera.world_from_camera;
  frame.depth_m =
      rasterize_mesh(ground_truth.mesh, camera.world_from_camera, frame.intrinsics, camera.image_size).depth;
  frame.labels = Image(camera.image_size.x(), camera.image_size.y(), PixelLabel::kObject);
  const Eigen::Vector3d down_in_camera = -camera.world_from_camera.linear().row(2);
  for (int y = 0; y < camera.image_size.y(); ++y) {
    for (int x = 0; x < camera.image_size.x(); ++x) {
      if (std::isfinite(frame.depth_m(x, y))) continue;
      const double floor_depth_m =
          camera.world_from_camera.translation().z() / down_in_camera.dot(frame.intrinsics.unproject(x, y, 1));
      frame.depth_m(x, y) = camera.has_floor && floor_depth_m > 0 && floor_depth_m < kMaxSensorRangeM
                                ? static_cast<float>(floor_depth_m)
                                : 0;
      frame.labels(x, y) = PixelLabel::kBackground;
    }
  }
  return frame;
}

Observation simulate_depth_capture(const GroundTruthScene& ground_truth, Random& random) {
  const double range_m = random.sample_uniform(1.5, 3.6);
  const double elevation =
      (random.sample_bernoulli(0.8) ? random.sample_uniform(8, 42) : random.sample_uniform(0, 65)) * kDegree;
  const bool is_cropped = random.sample_bernoulli(0.08);
  const Eigen::Vector3d look_at_point = ground_truth.grid.center + random.sample_normal_vector(is_cropped ? 0.2 : 0.04);
  const bool is_low_resolution = random.sample_bernoulli(0.12);  // Simulates a phone's LiDAR, or a small object.
  const double pixels_per_m = is_low_resolution ? random.sample_uniform(45, 120) : random.sample_uniform(110, 230);
  const int image_size_px = static_cast<int>(pixels_per_m * (is_cropped ? 1.1 : 1.75));
  VirtualCamera camera{
      .world_from_camera = make_orbit_pose(look_at_point, random.sample_uniform(0, 2 * kPi), elevation, range_m),
      .image_size = {image_size_px, image_size_px},
      .focal_px = pixels_per_m * range_m,
      .has_floor = random.sample_bernoulli(0.88)};
  DepthFrame frame = render_depth_frame(ground_truth, camera);
  if (random.sample_bernoulli(0.15)) add_occluder(frame, range_m, random);
  if (random.sample_bernoulli(0.55)) {
    if (random.sample_bernoulli(0.35)) remove_unmeasurable_depth(frame, random);
    add_sensor_noise(frame, range_m, random.sample_bernoulli(0.25) ? random.sample_uniform(1, 3) : 1, random);
    if (random.sample_bernoulli(is_low_resolution ? 0.6 : 0.1)) blur_depth(frame, random);
  }
  if (random.sample_bernoulli(0.17)) perturb_mask(frame, random);
  return observe_frame(std::move(frame), SelectionKind::kMask, sample_noisy_up(random));
}

Observation simulate_scan_capture(const GroundTruthScene& ground_truth, Random& random) {
  const double center_azimuth = random.sample_uniform(0, 2 * kPi);
  const double azimuth_half_range = random.sample_bernoulli(0.85) ? random.sample_uniform(0.3, 1.2) : kPi;
  const int view_count = random.sample_integer(1, 4);
  PointCloud dense_cloud;
  for (int view_index = 0; view_index < view_count; ++view_index) {
    const double azimuth =
        center_azimuth +
        (azimuth_half_range * ((2.0 * view_index / std::max(view_count - 1, 1)) - 1) * random.sample_uniform(0.7, 1));
    const Eigen::Isometry3d world_from_camera =
        make_orbit_pose(ground_truth.grid.center, azimuth, random.sample_uniform(10, 55) * kDegree, 2.2);
    append_cloud(dense_cloud, render_point_cloud(
                                  ground_truth,
                                  {.world_from_camera = world_from_camera, .image_size = {200, 200}, .focal_px = 260}));
  }
  const PointCloud downsampled = voxel_downsample(dense_cloud, random.sample_uniform(0.008, 0.028));
  const double min_height_m = random.sample_bernoulli(0.7) ? random.sample_uniform(0, 0.04) : -1;
  const double noise_stddev_m = random.sample_uniform(0, 0.006);
  const bool has_normals = random.sample_bernoulli(0.75);
  PointCloud cloud;
  for (std::size_t i = 0; i < downsampled.points.size(); ++i) {
    if (downsampled.points[i].z() < min_height_m) continue;
    cloud.points.emplace_back(downsampled.points[i] + random.sample_normal_vector(noise_stddev_m));
    if (has_normals)
      cloud.normals.push_back((downsampled.normals[i] + random.sample_normal_vector(30 * noise_stddev_m)).normalized());
  }
  if (random.sample_bernoulli(0.6)) cloud = add_scan_defects(std::move(cloud), random);
  return observe_cloud(cloud, sample_noisy_up(random));
}

Observation simulate_room_capture(const GroundTruthScene& ground_truth, Random& random) {
  const double center_azimuth = random.sample_uniform(0, 2 * kPi);
  const double azimuth_half_range = random.sample_uniform(0.1, 1.3);
  const double drift_stddev_m = random.sample_bernoulli(0.6) ? random.sample_uniform(0, 0.012) : 0;
  const bool is_noisy = random.sample_bernoulli(0.75);
  const bool is_blurred = random.sample_bernoulli(0.4);
  const bool is_on_floor = random.sample_bernoulli(0.94);
  RoomObject object;
  object.floor = Plane(Eigen::Vector3d::UnitZ(), is_on_floor ? 0 : random.sample_uniform(0.3, 1));
  PointCloud dense_cloud;
  for (int remaining_view_count = random.sample_integer(1, 4); remaining_view_count > 0; --remaining_view_count) {
    const double range_m = random.sample_uniform(1.4, 3.6);
    const Eigen::Vector3d look_at_point = ground_truth.grid.center + random.sample_normal_vector(0.12);
    const double azimuth = center_azimuth + random.sample_uniform(-azimuth_half_range, azimuth_half_range);
    DepthFrame frame = render_depth_frame(
        ground_truth,
        {.world_from_camera = make_orbit_pose(look_at_point, azimuth, random.sample_uniform(5, 50) * kDegree, range_m),
         .image_size = {220, 220},
         .focal_px = 125 * range_m});
    if (random.sample_bernoulli(0.2)) add_occluder(frame, range_m, random);
    if (is_noisy && random.sample_bernoulli(0.45)) remove_unmeasurable_depth(frame, random);
    if (is_noisy) add_sensor_noise(frame, range_m, 1, random);
    if (is_blurred) blur_depth(frame, random);
    frame.world_from_camera.translation() += random.sample_normal_vector(drift_stddev_m);
    append_cloud(dense_cloud, unproject_depth_frame(object.frames.emplace_back(frame), 1));
  }
  const double min_height_m = random.sample_uniform(0.015, 0.05);
  const Eigen::Affine3d voxel_from_world = ground_truth.grid.voxel_from_world();
  std::vector<int> object_indices;
  for (int i = 0; i < std::ssize(dense_cloud.points); ++i) {
    const Eigen::Vector3f voxel_position = (voxel_from_world * dense_cloud.points[i]).cast<float>();
    if (dense_cloud.points[i].z() > min_height_m && get_grid_interior(10).contains(voxel_position))
      object_indices.push_back(i);
  }
  object.points = voxel_downsample(gather_by_index(dense_cloud, object_indices), random.sample_uniform(0.008, 0.022));
  if (random.sample_bernoulli(0.55)) {
    object.frames.clear();
    if (random.sample_bernoulli(0.8)) object.points = add_scan_defects(std::move(object.points), random);
    if (is_on_floor && random.sample_bernoulli(0.3)) object.points = remove_lower_points(object.points, random);
    if (random.sample_bernoulli(0.2)) object.points.normals.clear();
  }
  return observe_room_object(std::move(object));
}

Observation simulate_silhouette_capture(const GroundTruthScene& ground_truth, Random& random) {
  const double diagonal_m =
      compute_bounds(transform_mesh(ground_truth.mesh, Eigen::Affine3d(ground_truth.grid.axes.transpose())).vertices)
          .diagonal()
          .norm();
  const double range_m = diagonal_m * std::exp(random.sample_uniform(-0.1, 1.3));
  const bool is_cropped = random.sample_bernoulli(0.12);
  const Eigen::Vector3d look_at_point =
      ground_truth.grid.center + random.sample_normal_vector(is_cropped ? 0.15 : 0.02);
  DepthFrame frame = render_depth_frame(
      ground_truth, {.world_from_camera = make_orbit_pose(look_at_point, random.sample_uniform(0, 2 * kPi),
                                                          random.sample_uniform(0, 40) * kDegree, range_m),
                     .image_size = Eigen::Vector2i::Constant(is_cropped ? 190 : 280),
                     .focal_px = 220 * range_m / diagonal_m});
  std::ranges::fill(frame.depth_m.pixels, 0);
  Eigen::Isometry3d world_from_object = Eigen::Isometry3d::Identity();
  world_from_object.linear() =
      ground_truth.grid.axes * Eigen::AngleAxisd(random.sample_integer(0, 3) * kPi / 2, Eigen::Vector3d::UnitZ());
  world_from_object.translation() = ground_truth.grid.center;
  return observe_silhouette(std::move(frame), world_from_object, diagonal_m);
}

}  // namespace whittle
