#include "core/geometry/surface_sampling.h"
#include "core/observation/depth_frame.h"
#include "core/observation/depth_segmentation.h"
#include "core/observation/grid_fitting.h"
#include "core/observation/room_observation.h"
#include "core/synthesis/primitives.h"
#include "core/synthesis/sample_scene.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

Eigen::AlignedBox2i compute_object_pixel_bounds(const DepthFrame& frame) {
  Eigen::AlignedBox2i box;
  for (int y = 0; y < frame.labels.height; ++y) {
    for (int x = 0; x < frame.labels.width; ++x) {
      if (frame.labels(x, y) == PixelLabel::kObject) box.extend(Eigen::Vector2i(x, y));
    }
  }
  return box;
}

void label_box_pixels(DepthFrame& frame, const Eigen::AlignedBox2i& box, int margin_px) {
  for (int y = 0; y < frame.labels.height; ++y) {
    for (int x = 0; x < frame.labels.width; ++x) {
      frame.labels(x, y) =
          box.exteriorDistance(Eigen::Vector2i(x, y)) <= margin_px ? PixelLabel::kObject : PixelLabel::kBackground;
    }
  }
}

double sample_free_space_evidence(const Observation& observation, const Eigen::Vector3d& point) {
  const Eigen::Vector3f voxel = (observation.grid.voxel_from_world() * point).cast<float>();
  return static_cast<float>(
             compute_evidence_volumes(observation, observation.grid).free_space(round_to_voxel(voxel) / 2)) /
         kFullScale;
}

TEST(Observation, BoxSelectionSegmentsObjectFromFloorWallAndNeighbors) {
  GroundTruthScene scene = make_sample_scene();
  const VirtualCamera camera{.world_from_camera = make_orbit_pose(scene.grid.center, -1.1, 0.35, 2.6)};
  const DepthFrame object_only_frame = render_depth_frame(scene, camera);
  append_mesh(scene.mesh, make_box_mesh({-3, 0.42, 0}, {3, 0.5, 2}));
  append_mesh(scene.mesh, make_box_mesh({0.5, -0.1, 0}, {1.2, 0.3, 0.5}));
  DepthFrame frame = render_depth_frame(scene, camera);
  label_box_pixels(frame, compute_object_pixel_bounds(object_only_frame), 14);

  const Observation observation = observe_frame(frame, SelectionKind::kBox, std::nullopt);
  const std::vector<PixelLabel>& actual_labels = observation.frame.value().labels.pixels;
  double intersection_count = 0;
  double union_count = 0;
  for (std::size_t i = 0; i < actual_labels.size(); ++i) {
    intersection_count +=
        actual_labels[i] == PixelLabel::kObject && object_only_frame.labels.pixels[i] == PixelLabel::kObject ? 1 : 0;
    union_count +=
        actual_labels[i] == PixelLabel::kObject || object_only_frame.labels.pixels[i] == PixelLabel::kObject ? 1 : 0;
  }
  EXPECT_GT(intersection_count / union_count, 0.95);
}

TEST(Observation, EstimatesUpAndDominantAxesWithOrWithoutFloor) {
  const GroundTruthScene scene = make_ground_truth_scene(make_sample_scene().mesh, 0.5);
  for (const bool has_floor : {true, false}) {
    VirtualCamera camera{.world_from_camera = make_orbit_pose(scene.grid.center, 2, 0.45, 2.5), .has_floor = has_floor};
    camera.world_from_camera.rotate(Eigen::AngleAxisd(0.15, Eigen::Vector3d::UnitZ()));
    DepthFrame frame = render_depth_frame(scene, camera);
    frame.world_from_camera.setIdentity();
    const GridTransform grid = observe_frame(frame, SelectionKind::kMask, std::nullopt).grid;
    const Eigen::Matrix3d relative_rotation =
        scene.grid.axes.transpose() * camera.world_from_camera.linear() * grid.axes;
    EXPECT_GT(relative_rotation(2, 2), std::cos((has_floor ? 1 : 10) * kDegree));
    EXPECT_GT(relative_rotation.col(0).cwiseAbs().maxCoeff(), std::cos((has_floor ? 2 : 10) * kDegree));
  }
}

TEST(Observation, EstimatesUpAxisOfPointCloud) {
  const Eigen::Affine3d y_up_from_z_up(Eigen::AngleAxisd(-kPi / 2, Eigen::Vector3d::UnitX()) *
                                       Eigen::AngleAxisd(0.4, Eigen::Vector3d::UnitZ()));
  const Points points =
      transform_mesh({.vertices = observe_sample_scene().surface.points, .faces = {}}, y_up_from_z_up).vertices;
  EXPECT_GT(observe_cloud({.points = points, .normals = {}}, std::nullopt).grid.axes(1, 2), 0.99);
}

TEST(Observation, OutliersDoNotEnlargeGrid) {
  PointCloud cloud = observe_sample_scene().surface;
  const double side_m = observe_cloud(cloud, Eigen::Vector3d::UnitZ()).grid.side_m();
  Random random(5);
  for (int i = 0; i < 100; ++i) cloud.points.push_back(random.sample_normal_vector(5));
  EXPECT_NEAR(observe_cloud(cloud, Eigen::Vector3d::UnitZ()).grid.side_m(), side_m, 0.05);
}

TEST(Observation, DetachedPartsOfACloudAreRetained) {
  Random random(1);
  PointCloud cloud = sample_surface(make_box_mesh({0, 0, 0}, {0.04, 0.2, 0.5}), 220, random);
  append_cloud(cloud, sample_surface(make_box_mesh({1, 0, 0}, {1.04, 0.2, 0.5}), 180, random));
  EXPECT_GT(compute_bounds(observe_cloud(cloud, Eigen::Vector3d::UnitZ()).surface.points).sizes().x(), 1);

  PointCloud stool = sample_surface(make_box_mesh({0, 0, 0.9}, {0.4, 0.4, 1}), 3000, random);
  append_cloud(stool, sample_surface(make_box_mesh({0, 0, 0}, {0.03, 0.03, 0.2}), 200, random));
  EXPECT_LT(compute_bounds(observe_cloud(stool, Eigen::Vector3d::UnitZ()).surface.points).min().z(), 0.02);
}

TEST(Observation, RoomObjectGridExtendsToFloorUnlessGapIsTooLarge) {
  const auto compute_grid_bottom = [](double half_size_m) {
    Random random(1);
    const Mesh tabletop = make_box_mesh({-half_size_m, -half_size_m, 0.7}, {half_size_m, half_size_m, 0.74});
    const GridTransform grid = observe_room_object({.points = sample_surface(tabletop, 2000, random),
                                                    .floor = Plane(Eigen::Vector3d::UnitZ(), 0),
                                                    .walls = {},
                                                    .frames = {}})
                                   .grid;
    return grid.center.z() - (grid.side_m() / 2);
  };
  EXPECT_LT(compute_grid_bottom(0.3), -0.05);
  EXPECT_GT(compute_grid_bottom(0.05), 0.6);
}

TEST(Observation, GeoreferencedCloudToleratesFirstPointAtOrigin) {
  const Eigen::Affine3d georeferenced_from_local =
      Eigen::Translation3d(500'000, 5'000'000, 40) * Eigen::AngleAxisd(0.4, Eigen::Vector3d::UnitZ());
  Points points =
      transform_mesh({.vertices = observe_sample_scene().surface.points, .faces = {}}, georeferenced_from_local)
          .vertices;
  const GridTransform expected_grid = observe_cloud({.points = points}, Eigen::Vector3d::UnitZ()).grid;
  points.front().setZero();
  EXPECT_NEAR(observe_cloud({.points = points}, Eigen::Vector3d::UnitZ()).grid.side_m(), expected_grid.side_m(), 0.05);
  const Eigen::Matrix3d relative_rotation =
      expected_grid.axes.transpose() * fit_grid(points, Eigen::Vector3d::UnitZ()).axes;
  EXPECT_GT(relative_rotation.col(0).cwiseAbs().maxCoeff(), std::cos(2 * kDegree));
}

TEST(Observation, NormalsIgnoreMissingDepthAtShortFocalLength) {
  DepthFrame frame = make_unlabeled_frame({8, 8, 1}, Intrinsics::make_centered(3, 8, 8), std::nullopt);
  frame.depth_m(4, 4) = 0;
  const PointCloud cloud = unproject_depth_frame(frame, 1);
  EXPECT_EQ(cloud.points.size(), 63);
  for (const Eigen::Vector3d& normal : cloud.normals) EXPECT_NEAR(normal.z(), -1, 1e-9);
}

TEST(Observation, MaskRetainsDetachedPartAndRejectsAdjacentBackground) {
  Mesh posts = make_box_mesh({0, 0, 0}, {0.05, 0.05, 0.4});
  append_mesh(posts, make_box_mesh({0, 0.95, 0}, {0.05, 1, 0.4}));
  const GroundTruthScene scene = make_ground_truth_scene(posts, 0);
  const DepthFrame exact_mask_frame =
      render_depth_frame(scene, {.world_from_camera = make_orbit_pose(scene.grid.center, 0, 0, 3)});
  const auto compute_observed_extents = [](const DepthFrame& frame) {
    return compute_bounds(observe_frame(frame, SelectionKind::kMask, Eigen::Vector3d::UnitZ()).surface.points)
        .sizes()
        .eval();
  };
  EXPECT_GT(compute_observed_extents(exact_mask_frame).y(), 0.95);

  DepthFrame oversized_mask_frame = exact_mask_frame;
  for (int y = 0; y < exact_mask_frame.labels.height; ++y) {
    for (int x = 0; x < exact_mask_frame.labels.width; ++x) {
      if (exact_mask_frame.labels(x, y) == PixelLabel::kObject ||
          exact_mask_frame.labels.get_pixel_or(x + 4, y, PixelLabel::kBackground) != PixelLabel::kObject)
        continue;
      oversized_mask_frame.labels(x, y) = PixelLabel::kObject;
      oversized_mask_frame.depth_m(x, y) = 5;
    }
  }
  EXPECT_LT(compute_observed_extents(oversized_mask_frame).x(), 0.1);
}

TEST(Observation, RetainsSparseCloudAndRejectsDegenerateCloud) {
  const Points sparse_points = subsample_points(observe_sample_scene().surface.points, 40);
  EXPECT_GE(observe_cloud({.points = sparse_points, .normals = {}}, std::nullopt).surface.points.size(),
            sparse_points.size() - 2);
  EXPECT_TRUE(throws_input_error(
      [] { (void)observe_cloud({.points = Points(50, {1, 2, 3}), .normals = {}}, std::nullopt); }, "coincident"));
}

TEST(EvidenceVolumes, OccludedSpaceIsUnobservedNotFree) {
  const GroundTruthScene scene = make_ground_truth_scene(make_box_mesh({0, 0, 0}, {0.2, 0.5, 1}), 0);
  DepthFrame frame = render_depth_frame(scene, {.world_from_camera = make_orbit_pose(scene.grid.center, 0, 0, 3)});
  for (int y = 0; y < frame.depth_m.height; ++y) {
    for (int x = 340; x < frame.depth_m.width; ++x) {
      frame.depth_m(x, y) = 1;
      frame.labels(x, y) = PixelLabel::kBackground;
    }
  }
  const Observation observation = observe_frame(frame, SelectionKind::kMask, Eigen::Vector3d::UnitZ());
  EXPECT_EQ(sample_free_space_evidence(observation, {0.4, -0.1, 0.5}), 1);
  EXPECT_EQ(sample_free_space_evidence(observation, {-0.2, -0.1, 0.5}), -1);
  EXPECT_EQ(sample_free_space_evidence(observation, {0, 0.3, 0.5}), 0);
}

}  // namespace
}  // namespace whittle::test
