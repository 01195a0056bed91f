#include <set>

#include "core/base/file_system.h"
#include "core/geometry/kd_tree.h"
#include "core/geometry/surface_sampling.h"
#include "core/simulation/scribble_simulator.h"
#include "core/synthesis/depth_defects.h"
#include "core/synthesis/sample_scene.h"
#include "core/synthesis/scan_defects.h"
#include "core/synthesis/shape_generator.h"
#include "core/synthesis/shape_pack.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

TEST(ShapeGenerator, GeneratesDistinctFiniteMeshesWithinSizeLimits) {
  Random random(6);
  std::set<double> heights;
  for (int i = 0; i < 500; ++i) {
    const Mesh mesh = make_random_object(random);
    ASSERT_TRUE(std::ranges::all_of(mesh.vertices, [](const Eigen::Vector3d& vertex) { return vertex.allFinite(); }));
    const Eigen::Vector3d size = compute_bounds(mesh.vertices).sizes();
    EXPECT_GT(size.minCoeff(), 0.01);
    EXPECT_LT(size.maxCoeff(), 10);
    heights.insert(size.z());
  }
  EXPECT_GT(heights.size(), 490);
}

TEST(VirtualSensor, NoisyPointsLieWithinObjectBounds) {
  Random random(7);
  const GroundTruthScene ground_truth = make_sample_scene();
  const Eigen::AlignedBox3d box = compute_bounds(ground_truth.mesh.vertices);
  for (int i = 0; i < 20; ++i) {
    const Points points =
        (i % 2 == 0 ? simulate_depth_capture : simulate_scan_capture)(ground_truth, random).surface.points;
    const auto inlier_count =
        std::ranges::count_if(points, [&](const Eigen::Vector3d& point) { return box.exteriorDistance(point) < 0.04; });
    EXPECT_GT(static_cast<double>(inlier_count), 0.9 * static_cast<double>(points.size()));
  }
}

TEST(VirtualSensor, ScanDefectsRemoveRegionsAndKeepTheRestNearTheSurface) {
  Random random(3);
  const PointCloud source_cloud = sample_surface(make_sample_scene().mesh, 4000, random);
  const KdTree tree(source_cloud.points);
  std::size_t min_point_count = source_cloud.points.size();
  for (int i = 0; i < 12; ++i) {
    const PointCloud scan = add_scan_defects(source_cloud, random);
    ASSERT_EQ(scan.normals.size(), scan.points.size());
    min_point_count = std::min(min_point_count, scan.points.size());
    const auto is_near = [&](const Eigen::Vector3d& point) {
      return (source_cloud.points[tree.find_nearest_index(point)] - point).norm() < 0.03;
    };
    EXPECT_GT(compute_fraction_if(scan.points, is_near), 0.9);
  }
  EXPECT_GE(min_point_count, source_cloud.points.size() / 4);
  EXPECT_LT(min_point_count, 2 * source_cloud.points.size() / 3);
}

TEST(VirtualSensor, UnmeasurableDepthIsRemovedOnlyFromTheObject) {
  Random random(4);
  const GroundTruthScene ground_truth = make_sample_scene();
  const DepthFrame source_frame =
      render_depth_frame(ground_truth, {.world_from_camera = make_orbit_pose(ground_truth.grid.center, 1, 0.4, 2.5),
                                        .image_size = {160, 160},
                                        .focal_px = 300});
  DepthFrame frame = source_frame;
  remove_unmeasurable_depth(frame, random);
  EXPECT_NE(frame.depth_m.pixels, source_frame.depth_m.pixels);
  for (std::size_t i = 0; i < frame.depth_m.pixels.size(); ++i) {
    if (frame.depth_m.pixels[i] == source_frame.depth_m.pixels[i]) continue;
    ASSERT_EQ(frame.depth_m.pixels[i], 0);
    ASSERT_EQ(frame.labels.pixels[i], PixelLabel::kObject);
  }
}

TEST(ScribbleSimulator, AddsInsideAndErasesOutsideGroundTruthSilhouette) {
  const GroundTruthScene ground_truth = make_sample_scene();
  const auto sphere_predictor = std::make_shared<ConstantPredictor>(
      [&](const Eigen::Vector3d& point) { return (point - ground_truth.grid.center).norm() - 0.3; });
  const Annotation annotation(observe_sample_scene(), sphere_predictor);
  Random random(8);
  std::set<StrokeMode> modes;
  double correct_count = 0;
  double total_count = 0;
  for (int i = 0; i < 15; ++i) {
    const Scribble scribble = simulate_scribble(ground_truth, annotation.state(), random, {.mistake_probability = 0});
    for (const Stroke& simulated_stroke : scribble.strokes) {
      modes.insert(simulated_stroke.mode);
      correct_count += static_cast<double>(
          std::ranges::count(compute_point_coverage(ground_truth.mesh, scribble.view, simulated_stroke.points),
                             simulated_stroke.mode == StrokeMode::kAdd));
      total_count += static_cast<double>(simulated_stroke.points.size());
    }
  }
  EXPECT_EQ(modes.size(), 2);
  EXPECT_GT(correct_count / total_count, 0.9);
}

TEST(ShapePack, RoundTripsShapesAndRejectsTruncatedFile) {
  const TestDirectory test_directory;
  const Mesh mesh = make_sphere_annotation().mesh();
  write_shape_pack({PackedShape(mesh, 7)}, test_directory / "shapes.pack");
  const ShapePack pack = read_shape_pack(test_directory / "shapes.pack");
  ASSERT_EQ(pack.size(), 1);
  EXPECT_EQ(pack[0].group(), 7);
  const Mesh decoded_mesh = pack[0].decode_mesh();
  EXPECT_TRUE(decoded_mesh.faces == mesh.faces);
  EXPECT_LT((decoded_mesh.vertices[99] * 0.6 - Eigen::Vector3d::Constant(0.3) - mesh.vertices[99]).norm(), 1e-3);
  const auto truncated_path =
      test_directory.create_file("cut.pack", read_file(test_directory / "shapes.pack", 1 << 24).substr(0, 5000));
  EXPECT_TRUE(throws_input_error([&] { (void)read_shape_pack(truncated_path); }, "cut.pack is not a shape pack"));
}

}  // namespace
}  // namespace whittle::test
