#include <ranges>

#include "core/annotation/constraints/hysteresis.h"
#include "core/base/random.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

using enum StrokeMode;

TEST(Strokes, FullWidthIsEnforcedFromAnyView) {
  Random random(3);
  for (const double width : {0.002, 0.03, 0.08, 0.25}) {
    for (const StrokeMode mode : {kAdd, kErase}) {
      Annotation annotation = make_sphere_annotation();
      const View view = make_orbit_view(random.sample_uniform(0, 2 * kPi), random.sample_uniform(-1.5, 1.5));
      const Scribble scribble = make_scribble(view, mode, width, {{0.05, 0.02}, {0.42, 0.11}});
      ASSERT_LT(compute_stroke_compliance(annotation.mesh(), scribble), 0.8);
      annotation.apply(scribble);
      EXPECT_EQ(compute_stroke_compliance(annotation.mesh(), scribble), 1)
          << "width " << width << (mode == kAdd ? " add" : " erase");
      EXPECT_TRUE(is_closed_and_outward_facing(annotation.mesh()));
    }
  }
}

TEST(Strokes, DoNotAffectPixelsBeyondTheirWidth) {
  Annotation annotation = make_sphere_annotation();
  annotation.apply(make_scribble(make_orbit_view(0.3), kErase, 0.1, {{0, 0}}));
  annotation.apply(make_scribble(make_orbit_view(0.3), kAdd, 0.1, {{0.3, 0}, {0.5, 0}}));
  EXPECT_TRUE(covers_point(annotation.mesh(), make_orbit_view(0.3), {0, 0.05 + kVoxelSizeM}));
  EXPECT_FALSE(covers_point(annotation.mesh(), make_orbit_view(0.3), {0.45, 0.05 + kVoxelSizeM}));
}

TEST(Strokes, UsePerspectiveProjectionInPhotoViews) {
  const View photo_view{.world_from_camera = make_orbit_pose({0.1, 0, 0}, 0.8, 0.4, 1.3),
                        .intrinsics = Intrinsics{.fx = 400, .fy = 400, .cx = 320, .cy = 240}};
  const Scribble erase_scribble = make_scribble(photo_view, kErase, 24, {{290, 190}, {390, 200}});
  const Scribble add_scribble = make_scribble(photo_view, kAdd, 24, {{320, 280}, {200, 350}});
  Annotation annotation = make_sphere_annotation();
  for (const Scribble& scribble : {erase_scribble, add_scribble}) {
    ASSERT_LT(compute_stroke_compliance(annotation.mesh(), scribble, 3), 0.8);
    annotation.apply(scribble);
  }
  EXPECT_EQ(compute_stroke_compliance(annotation.mesh(), erase_scribble, 3), 1);
  EXPECT_EQ(compute_stroke_compliance(annotation.mesh(), add_scribble, 3), 1);
}

TEST(Strokes, AddedMaterialIsConnectedToTheObject) {
  Annotation annotation = make_sphere_annotation();
  annotation.apply(make_scribble(make_orbit_view(1, 0.5), kAdd, 0.03, {{0, -0.33}, {0, -0.55}}));
  EXPECT_EQ(compute_component_volumes(annotation.mesh()).size(), 1);
}

TEST(Strokes, AddedMaterialUsesTheDepthOfMinimumPredictedDistance) {
  // A leg at x = 0.15 whose predicted distance is small but positive.
  const auto predictor = std::make_shared<ConstantPredictor>([](const Eigen::Vector3d& point) {
    return std::min(point.norm() - 0.3, (point.head<2>() - Eigen::Vector2d(0.15, 0)).norm() + 0.01);
  });
  Annotation annotation(*make_sphere_annotation().state().observation, predictor);
  annotation.apply(make_scribble(make_orbit_view(0), kAdd, 0.02, {{0, -0.3}, {0, -0.55}}));
  EXPECT_TRUE(covers_point(annotation.mesh(), make_orbit_view(-kPi / 2), {0.15, -0.5}));
  EXPECT_FALSE(covers_point(annotation.mesh(), make_orbit_view(-kPi / 2), {0, -0.5}));
}

TEST(Strokes, AddedMaterialUsesTheNearestSurfaceDepthWhenThePredictionIsUninformative) {
  // A bed viewed from its foot end. The stroke is well above the headboard, which is the nearest surface.
  Annotation annotation = make_sdf_annotation([](const Eigen::Vector3d& point) {
    return std::min(compute_box_sdf(point, {0, 0, -0.3}, {0.4, 0.2, 0.03}),
                    compute_box_sdf(point, {0.1, 0, -0.1}, {0.03, 0.2, 0.2}));
  });
  annotation.apply(make_scribble(make_orbit_view(0), kAdd, 0.03, {{-0.1, 0.25}, {0.1, 0.25}}));
  Eigen::AlignedBox3d added_bounds;
  for (const Eigen::Vector3d& vertex : annotation.mesh().vertices) {
    if (vertex.z() > 0.2) added_bounds.extend(vertex);
  }
  EXPECT_NEAR(added_bounds.center().x(), 0.1, 0.05);
}

TEST(VolumeConstraints, HysteresisSuppressesOnlySmallRemovalsFarFromStrokes) {
  ShapeState state = make_sphere_annotation().state();
  state = append_scribble(state, make_scribble(make_orbit_view(0), kErase, 0.05, {{0, 0.3}}));
  const auto is_sign_preserved = [&](const Eigen::Vector3i& voxel, float previous_distance, float predicted_distance) {
    SdfVolume shape(kFarOutside);
    SdfVolume prediction(kFarOutside);
    shape(voxel) = encode_distance(previous_distance);
    prediction(voxel) = encode_distance(predicted_distance);
    state.shape = std::make_shared<SdfVolume>(shape);
    apply_hysteresis(state, {}, prediction);
    return (prediction(voxel) < 0) == (previous_distance < 0);
  };
  const Eigen::Vector3i distant_voxel(64, 64, 30);
  const Eigen::Vector3i stroke_voxel(64, 64, 94);
  EXPECT_TRUE(is_sign_preserved(distant_voxel, -0.5F, 0.5F));
  EXPECT_FALSE(is_sign_preserved(distant_voxel, -1, 3));
  EXPECT_FALSE(is_sign_preserved(distant_voxel, 1, -1));
  EXPECT_FALSE(is_sign_preserved(stroke_voxel, -0.5F, 0.5F));
}

TEST(Strokes, LaterStrokeOverridesAConflictingEarlierStroke) {
  for (const auto& [first_mode, second_mode] : {std::pair(kAdd, kErase), std::pair(kErase, kAdd)}) {
    for (const double azimuth_offset : {0.0, 0.02}) {
      Annotation annotation = make_sphere_annotation();
      annotation.apply(make_scribble(make_orbit_view(0.5), first_mode, 0.16, {{0.1, 0}, {0.5, 0}}));
      const Scribble later_scribble =
          make_scribble(make_orbit_view(0.5 + azimuth_offset), second_mode, 0.05, {{0.2, 0}, {0.45, 0}});
      annotation.apply(later_scribble);
      EXPECT_EQ(compute_stroke_compliance(annotation.mesh(), later_scribble), 1);
      EXPECT_EQ(covers_point(annotation.mesh(), make_orbit_view(0.5), {0.22, 0.06}), first_mode == kAdd);
      EXPECT_EQ(covers_point(annotation.mesh(), make_orbit_view(0.5), {0.4, 0.06}), first_mode == kAdd);
    }
  }
}

TEST(Strokes, LaterStrokeOverwritesEarlierStrokeInOneScribble) {
  Scribble scribble = make_scribble(make_orbit_view(0), kErase, 0.3, {{0, 0}});
  scribble.strokes.push_back({.mode = kAdd, .width = 0.06, .points = {{-0.2, 0}, {0.2, 0}}});
  Annotation annotation = make_sphere_annotation();
  annotation.apply(scribble);
  EXPECT_TRUE(covers_point(annotation.mesh(), scribble.view, {0, 0}));
  EXPECT_FALSE(covers_point(annotation.mesh(), scribble.view, {0, 0.08}));
}

TEST(Strokes, NewestStrokeAndEarlierEraseStrokesHoldAfterRandomStrokes) {
  Random random(4);
  Annotation annotation = make_sphere_annotation();
  std::vector<Scribble> scribbles;
  for (int round_index = 0; round_index < 10; ++round_index) {
    const auto sample_point = [&] {
      return Eigen::Vector2d(random.sample_uniform(-0.45, 0.45), random.sample_uniform(-0.45, 0.45));
    };
    const View view = make_orbit_view(random.sample_uniform(0, 2 * kPi), random.sample_uniform(-1.4, 1.4));
    scribbles.push_back(make_scribble(view, round_index % 2 == 0 ? kAdd : kErase, random.sample_uniform(0.02, 0.07),
                                      {sample_point(), sample_point()}));
    annotation.apply(scribbles.back());
    ASSERT_TRUE(is_closed_and_outward_facing(annotation.mesh()));
    EXPECT_GT(compute_stroke_compliance(annotation.mesh(), scribbles.back()), 0.97);
  }
  for (const Scribble& scribble : scribbles | std::views::drop(1) | std::views::stride(2))
    EXPECT_GT(compute_stroke_compliance(annotation.mesh(), scribble), 0.97);
}

TEST(GridTransform, GrowsToContainAnAddStrokeAndPreservesEarlierStrokes) {
  Annotation annotation = make_sphere_annotation();
  const Scribble erase_scribble = make_scribble(make_orbit_view(1), kErase, 0.1, {{-0.1, 0}, {0.1, 0}});
  const Scribble add_scribble = make_scribble(make_orbit_view(0), kAdd, 0.08, {{0, 0.2}, {0, 1.4}});
  annotation.apply(erase_scribble);
  annotation.apply(add_scribble);
  const double margin = annotation.state().grid.voxel_m;
  EXPECT_GT(margin, kVoxelSizeM);
  EXPECT_EQ(compute_stroke_compliance(annotation.mesh(), erase_scribble, margin), 1);
  EXPECT_EQ(compute_stroke_compliance(annotation.mesh(), add_scribble, margin), 1);
  EXPECT_TRUE(is_closed_and_outward_facing(annotation.mesh()));
}

TEST(VolumeConstraints, RemoveSmallComponentsAndCavities) {
  const auto predictor = std::make_shared<ConstantPredictor>([](const Eigen::Vector3d& point) {
    return std::min(std::abs(point.norm() - 0.25) - 0.05, (point - Eigen::Vector3d(0, 0, 0.5)).norm() - 0.025);
  });
  const Annotation annotation(*make_sphere_annotation().state().observation, predictor);
  EXPECT_EQ(compute_component_volumes(annotation.mesh()).size(), 1);
  EXPECT_LT(compute_bounds(annotation.mesh().vertices).max().z(), 0.31);
}

TEST(VolumeConstraints, CoverObservedPointsOnlyWherePredictedDistanceIsSmall) {
  Observation observation = *make_sphere_annotation().state().observation;
  for (int i = 0; i < 40; ++i) {
    for (const double sign : {-1, 1}) observation.surface.points.emplace_back(0, 0, sign * (0.3 + (0.005 * i)));
  }
  const auto predictor = std::make_shared<ConstantPredictor>([](const Eigen::Vector3d& point) {
    return std::min(point.norm() - 0.3, point.z() > 0 ? point.head<2>().norm() + 0.004 : 1);
  });
  const Annotation annotation(observation, predictor);
  EXPECT_GT(compute_bounds(annotation.mesh().vertices).max().z(), 0.48);
  EXPECT_GT(compute_bounds(annotation.mesh().vertices).min().z(), -0.31);
  EXPECT_EQ(compute_component_volumes(annotation.mesh()).size(), 1);
}

TEST(Annotation, UndoAndRedoRestoreTheMeshExactly) {
  Annotation annotation = make_sphere_annotation();
  const Mesh mesh_before = annotation.mesh();
  annotation.apply(make_scribble(make_orbit_view(0), kErase, 0.1, {{0, 0}}));
  const Mesh mesh_after = annotation.mesh();
  ASSERT_TRUE(mesh_after != mesh_before);
  annotation.apply(Undo{});
  EXPECT_TRUE(annotation.mesh() == mesh_before);
  annotation.apply(Redo{});
  EXPECT_TRUE(annotation.mesh() == mesh_after);
  annotation.apply(Undo{});
  annotation.apply(make_scribble(make_orbit_view(0), kErase, 0.1, {{0.2, 0}}));
  EXPECT_TRUE(covers_point(annotation.mesh(), make_orbit_view(0), {0, 0}));
  EXPECT_TRUE(throws_input_error([&] { annotation.apply(Redo{}); }, "nothing to redo"));
}

TEST(Annotation, BlankObservationYieldsAnEmptyInitialMesh) {
  Annotation annotation(make_blank_observation(Eigen::Vector3d::Zero(), 1.28), make_sphere_predictor());
  EXPECT_TRUE(annotation.mesh().empty());
  annotation.apply(make_scribble(make_orbit_view(0), kAdd, 0.1, {{0, 0}}));
  EXPECT_TRUE(is_closed_and_outward_facing(annotation.mesh()));
}

}  // namespace
}  // namespace whittle::test
