#include "core/geometry/triangle_soup_sdf.h"
#include "core/synthesis/primitives.h"
#include "core/synthesis/sample_scene.h"
#include "models/training/optimizer.h"
#include "models/training/surface_loss.h"
#include "models/training/surface_worker.h"
#include "models/training/validation.h"
#include "tests/models/bundled_weights.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

// A rounded box, and a shorter box with sharp edges as its ground truth. All lengths are in voxels.
struct RoundedBoxSample {
  ShapeState state = make_sphere_annotation().state();
  Mesh rounded_mesh;
  SurfaceSample ground_truth;

  explicit RoundedBoxSample(Random& random)
      : ground_truth(sample_surface(make_box_mesh({54, 54, 54}, {74, 74, 72.5}), 8000, random)) {
    state.grid = make_identity_grid();
    state.shape = std::make_shared<SdfVolume>(ConstantPredictor([](const Eigen::Vector3d& point) {
                                                return ((point.array() - 64).abs() - 7).max(0).matrix().norm() - 3;
                                              })
                                                  .predict_volume(state)
                                                  .sdf);
    rounded_mesh = extract_surface(*state.shape).mesh;
  }
};

// Trains a new network with `train_batch`, and returns the ratio of the final to the initial mean of `loss_name`.
double compute_loss_ratio(const std::string& loss_name,
                          const std::function<LossValues(const ShapeNetwork&)>& train_batch) {
  const ShapeNetwork network(make_tensor_options(DeviceChoice::kAuto));
  Optimizer optimizer(network.parameters());
  constexpr int kStepCount = 100;
  std::vector<double> losses;
  for (int step = 0; step < kStepCount; ++step) {
    losses.push_back(train_batch(network).at(loss_name));
    optimizer.step(0.015 * (kStepCount - step) / kStepCount);
  }
  return std::reduce(losses.end() - 5, losses.end()) / std::reduce(losses.begin(), losses.begin() + 5);
}

TEST(Training, Vox2MeshReducesNormalLossOnRoundedBox) {
  Random random(1);
  const RoundedBoxSample sample(random);
  const SurfaceMesh surface(sample.rounded_mesh);
  EXPECT_LT(compute_loss_ratio("mesh-normals",
                               [&](const ShapeNetwork& network) {
                                 return train_vox2mesh(network, sample.state, surface, sample.ground_truth, random);
                               }),
            0.6);
}

TEST(Training, PointModuleReducesDistanceLossOnOffsetFace) {
  Random random(2);
  const RoundedBoxSample sample(random);
  EXPECT_LT(compute_loss_ratio("drag-distance",
                               [&](const ShapeNetwork& network) {
                                 Snapshot snapshot = make_unedited_snapshot(sample.state, sample.rounded_mesh);
                                 Random fixed_random(3);
                                 return train_point_module(network, snapshot, sample.ground_truth, fixed_random);
                               }),
            0.93);
}

TEST(SurfaceLoss, GradientMatchesFiniteDifference) {
  Random random(4);
  const RoundedBoxSample sample(random);
  const auto evaluate_loss = [&](const Points& displacements) {
    Random fixed_random(5);
    return compute_surface_loss(sample.rounded_mesh, displacements, sample.ground_truth,
                                {.center = {64, 64, 64}, .radius = 30}, fixed_random);
  };
  const Eigen::Vector3d displacement(0, 0, -0.02);
  const std::size_t vertex_count = sample.rounded_mesh.vertices.size();
  const SurfaceLoss initial_loss = evaluate_loss(Points(vertex_count, Eigen::Vector3d::Zero()));
  double expected_change = 0;
  for (const Eigen::Vector3d& gradient : initial_loss.gradient) expected_change += gradient.dot(displacement);
  ASSERT_LT(expected_change, 0);
  EXPECT_NEAR(evaluate_loss(Points(vertex_count, displacement)).distance - initial_loss.distance, expected_change,
              -0.15 * expected_change);
}

TEST(BundledWeights, RefinementImprovesNormalsAndDragsReduceChamferDistance) {
  const ValidationMetrics metrics = validate_predictor(*load_bundled_predictor(), EpisodeSource({}, 1), 8);
  EXPECT_GT(metrics.refined.normal_consistency, metrics.unrefined.normal_consistency + 0.007);
  EXPECT_LT(1 - metrics.refined.normal_consistency, kAccuracyGate * 0.1106);
  EXPECT_LT(metrics.refined.chamfer_distance, kAccuracyGate * 0.02753);
  EXPECT_LT(metrics.dragged.chamfer_distance, kAccuracyGate * 0.02129);
  // Over all modalities, including silhouettes, refinement improves the normals at a cost of 2% in distance.
  EXPECT_LT(metrics.refined.chamfer_distance, 1.03 * metrics.unrefined.chamfer_distance);
  EXPECT_LT(metrics.dragged.chamfer_distance, 0.95 * metrics.refined.chamfer_distance);
}

TEST(BundledWeights, SingleDragTranslatesEntirePlanarFace) {
  ShapeState state = make_sphere_annotation().state();
  state.shape =
      std::make_shared<SdfVolume>(compute_soup_sdf(make_box_mesh({-0.2, -0.2, -0.3}, {0.2, 0.2, 0.3}), state.grid));
  const Mesh box_mesh = transform_mesh(extract_surface(*state.shape).mesh, state.grid.world_from_voxel());
  const Mesh dragged_mesh = *apply_drag(make_unedited_snapshot(state, box_mesh),
                                        {.from = {0.2, 0, 0}, .to = {0.15, 0, 0}}, *load_bundled_predictor())
                                 .mesh;
  const auto get_dragged_x = [&](const Eigen::Vector3d& position) {
    return dragged_mesh.vertices[find_nearest_point_index(box_mesh.vertices, position)].x();
  };
  for (const double y : {-0.12, 0.12}) {
    for (const double z : {-0.15, 0.15}) {
      EXPECT_LT(get_dragged_x({0.2, y, z}), 0.175);
      EXPECT_NEAR(get_dragged_x({-0.2, y, z}), -0.2, 0.005);
    }
  }
}

TEST(BundledWeights, LongDragsReachTargetWithoutFaceFlipsAndPersistAfterScribble) {
  Random random(6);
  Annotation annotation(observe_sample_scene(), load_bundled_predictor());
  for (int i = 0; i < 6; ++i) {
    const Mesh original_mesh = annotation.mesh();
    const Eigen::Vector3d start_position = original_mesh.vertices[find_nearest_point_index(
        original_mesh.vertices, Eigen::Vector3d(0, 0.2, 0.8) + random.sample_normal_vector(0.15))];
    const Drag drag{.from = start_position, .to = start_position + 0.2 * random.sample_normal_vector().normalized()};
    annotation.apply(drag);
    EXPECT_TRUE(has_no_flipped_face(original_mesh, annotation.mesh())) << "drag " << i;
    annotation.apply(make_scribble(make_orbit_view(0), StrokeMode::kErase, 0.04, {{-0.4, 0.02}, {0.4, 0.02}}));
    EXPECT_EQ(std::ranges::count(annotation.mesh().vertices, drag.to), 1) << "drag " << i;
    EXPECT_TRUE(is_closed_and_outward_facing(annotation.mesh()));
    annotation.apply(Undo{});
    annotation.apply(Undo{});
  }
}

}  // namespace
}  // namespace whittle::test
