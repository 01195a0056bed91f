#include "core/annotation/drag_solver.h"
#include "core/annotation/mirror.h"
#include "core/base/random.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

using enum StrokeMode;

bool has_vertex(const Mesh& mesh, const Eigen::Vector3d& position) {
  return std::ranges::count(mesh.vertices, position) == 1;
}

Points compute_vertex_displacements(const Mesh& original_mesh, const Mesh& after) {
  Points displacements(original_mesh.vertices.size());
  std::ranges::transform(after.vertices, original_mesh.vertices, displacements.begin(), std::minus());
  return displacements;
}

TEST(Drags, ReachTargetsExactlyAndStayPinnedDuringLaterDrags) {
  Random random(1);
  Annotation annotation = make_sphere_annotation();
  Points targets;
  for (int i = 0; i < 12; ++i) {
    const Eigen::Vector3d from =
        annotation.mesh().vertices[find_nearest_point_index(annotation.mesh().vertices, random.sample_normal_vector())];
    std::erase(targets, from);
    targets.emplace_back(from + random.sample_normal_vector(0.02));
    annotation.apply(Drag{.from = from, .to = targets.back()});
    for (const Eigen::Vector3d& target : targets) ASSERT_TRUE(has_vertex(annotation.mesh(), target)) << "drag " << i;
  }
  EXPECT_TRUE(is_closed_and_outward_facing(annotation.mesh()));
}

TEST(Drags, DoNotMoveVerticesBeyondTheInfluenceRadius) {
  for (const double influence_radius_m : {0.1, 0.3}) {
    Annotation annotation = make_sphere_annotation();
    const Mesh original_mesh = annotation.mesh();
    annotation.apply(Drag{.from = {0.3, 0, 0}, .to = {0.32, 0.01, 0}, .reach_m = influence_radius_m});
    const Points displacements = compute_vertex_displacements(original_mesh, annotation.mesh());
    double max_moved_distance = 0;
    for (std::size_t i = 0; i < displacements.size(); ++i) {
      if (!displacements[i].isZero(0)) {
        max_moved_distance =
            std::max(max_moved_distance, (original_mesh.vertices[i] - Eigen::Vector3d(0.3, 0, 0)).norm());
      }
    }
    EXPECT_LT(max_moved_distance, influence_radius_m + kVoxelSizeM);
    EXPECT_GT(max_moved_distance, influence_radius_m / 2);
  }
}

TEST(Drags, InfluenceRadiusUsesGeodesicDistance) {
  // A fork, whose tines are 6 cm apart and meet 60 cm from their tips.
  Annotation annotation = make_sdf_annotation([](const Eigen::Vector3d& point) {
    return std::max(compute_box_sdf(point, {0, 0, 0}, {0.09, 0.05, 0.4}),
                    -compute_box_sdf(point, {0, 0, 0.3}, {0.03, 1, 0.5}));
  });
  const Mesh original_mesh = annotation.mesh();
  annotation.apply(Drag{.from = {0.06, 0, 0.4}, .to = {0.06, 0, 0.44}, .reach_m = 0.3});
  for (std::size_t i = 0; i < original_mesh.vertices.size(); ++i) {
    if (original_mesh.vertices[i].x() > 0) continue;
    ASSERT_EQ(annotation.mesh().vertices[i], original_mesh.vertices[i]);
  }
}

TEST(Drags, DoNotInvertSmallComponents) {
  const Annotation annotation = make_sdf_annotation([](const Eigen::Vector3d& point) { return point.norm() - 0.03; });
  const Snapshot& original_mesh = annotation.current();
  // A point reflection through the center inverts the component without flipping any face.
  DragProblem problem = prepare_drag(original_mesh, {.from = {0.03, 0, 0}, .to = {-0.03, 0, 0}});
  const Eigen::Vector3d center = compute_bounds(problem.mesh.vertices).center();
  Points corner_displacements;
  for (const Cage::Corner& corner : problem.cage.corners)
    corner_displacements.emplace_back(2 * (center - corner.position));
  const Snapshot after = apply_drag(original_mesh, std::move(problem), std::move(corner_displacements));
  EXPECT_TRUE(has_vertex(*after.mesh, {-0.03, 0, 0}));
  EXPECT_GT(compute_component_volumes(*after.mesh).at(0), 0.05 * compute_component_volumes(*original_mesh.mesh).at(0));
}

TEST(Drags, LongDragsDoNotFlipFaces) {
  Random random(2);
  for (int i = 0; i < 8; ++i) {
    Annotation annotation = make_sphere_annotation();
    const Mesh original_mesh = annotation.mesh();
    const Eigen::Vector3d from = 0.3 * random.sample_normal_vector().normalized();
    const Eigen::Vector3d displacement =
        i == 0 ? Eigen::Vector3d(-1.5 * from) : 0.4 * random.sample_normal_vector().normalized();
    annotation.apply(Drag{.from = from, .to = from + displacement, .reach_m = random.sample_uniform(0.05, 0.6)});
    EXPECT_TRUE(has_vertex(annotation.mesh(), from + displacement));
    EXPECT_TRUE(has_no_flipped_face(original_mesh, annotation.mesh())) << "drag " << i;
    EXPECT_TRUE(is_closed_and_outward_facing(annotation.mesh()));
  }
}

TEST(Drags, PersistAfterNonOverlappingScribbles) {
  Annotation annotation = make_sphere_annotation();
  const Drag inward_drag{.from = {0.3, 0, 0}, .to = {0.2, 0, 0}, .reach_m = 0.3};
  const Drag outward_drag{.from = {0, 0, 0.3}, .to = {0, 0, 0.68}, .reach_m = 0.25};  // Ends outside the grid.
  annotation.apply(inward_drag);
  annotation.apply(outward_drag);
  const Mesh dragged_mesh = annotation.mesh();
  annotation.apply(make_scribble(make_orbit_view(0), kErase, 0.04, {{-0.2, -0.25}, {0.2, -0.25}}));
  annotation.apply(make_scribble(make_orbit_view(0), kAdd, 0.04, {{0.25, -0.1}, {0.45, -0.1}}));
  EXPECT_TRUE(has_vertex(annotation.mesh(), inward_drag.to));
  EXPECT_TRUE(has_vertex(annotation.mesh(), outward_drag.to));
  EXPECT_TRUE(is_closed_and_outward_facing(annotation.mesh()));
  const Points& current_vertices = annotation.mesh().vertices;
  for (const Eigen::Vector3d& vertex : subsample_points(dragged_mesh.vertices, 300)) {
    if (vertex.z() < 0) continue;
    EXPECT_LT((current_vertices[find_nearest_point_index(current_vertices, vertex)] - vertex).norm(),
              1.5 * kVoxelSizeM);
  }
}

TEST(Drags, AreOverriddenByALaterOverlappingStroke) {
  Annotation annotation = make_sphere_annotation();
  annotation.apply(Drag{.from = {0, 0, 0.3}, .to = {0, 0, 0.45}});
  ASSERT_TRUE(covers_point(annotation.mesh(), make_orbit_view(0), {0, 0.42}));
  annotation.apply(make_scribble(make_orbit_view(0), kErase, 0.12, {{-0.3, 0.44}, {0.3, 0.44}}));
  EXPECT_LT(compute_bounds(annotation.mesh().vertices).max().z(), 0.39);
  EXPECT_TRUE(covers_point(annotation.mesh(), make_orbit_view(0), {0, 0.36}));
}

TEST(Drags, PermanentlyOverrideConflictingEarlierStrokes) {
  Annotation annotation = make_sphere_annotation();
  annotation.apply(make_scribble(make_orbit_view(0), kErase, 0.1, {{-0.3, 0.3}, {0.3, 0.3}}));
  annotation.apply(make_scribble(make_orbit_view(0), kAdd, 0.08, {{0.25, 0}, {0.42, 0}}));
  annotation.apply(Drag{.from = {0, 0, 0.25}, .to = {0, 0, 0.33}, .reach_m = 0.25});
  annotation.apply(Drag{.from = {0, 0.5, 0}, .to = {0, 0.37, 0}, .reach_m = 0.3});
  for (int iteration = 0; iteration < 2; ++iteration) {
    EXPECT_TRUE(covers_point(annotation.mesh(), make_orbit_view(0), {0, 0.3}));
    EXPECT_FALSE(covers_point(annotation.mesh(), make_orbit_view(0), {0.42, 0}));
    annotation.apply(make_scribble(make_orbit_view(0), kErase, 0.04, {{-0.2, -0.2}}));
  }
}

TEST(Drags, PreserveNonConflictingStrokesInsideTheInfluenceRadius) {
  Annotation annotation = make_sphere_annotation();
  annotation.apply(make_scribble(make_orbit_view(0), kErase, 0.06, {{-0.12, 0.2}}));
  annotation.apply(make_scribble(make_orbit_view(0), kAdd, 0.03, {{0.15, 0.22}, {0.2, 0.36}}));
  annotation.apply(Drag{.from = {0, 0, 0.3}, .to = {0, -0.03, 0.24}});
  for (const double fraction : {0.0, 0.5, 1.0}) {
    EXPECT_TRUE(
        covers_point(annotation.mesh(), make_orbit_view(0), {0.15 + (0.05 * fraction), 0.22 + (0.14 * fraction)}));
    EXPECT_FALSE(covers_point(annotation.mesh(), make_orbit_view(0), {-0.12, 0.185 + (0.03 * fraction)}));
  }
}

TEST(Drags, RecordOneUndoStepAndPreviewRecordsNone) {
  Annotation annotation = make_sphere_annotation();
  const Mesh original_mesh = annotation.mesh();
  const Drag drag{.from = {0.3, 0, 0}, .to = {0.35, 0, 0}};
  const Snapshot preview_snapshot = annotation.preview_drag(drag);
  EXPECT_TRUE(annotation.mesh() == original_mesh);
  annotation.apply(drag);
  EXPECT_TRUE(annotation.mesh() == *preview_snapshot.mesh);
  annotation.apply(Undo{});
  EXPECT_TRUE(annotation.mesh() == original_mesh);
}

TEST(Drags, RejectCoordinatesInWrongUnits) {
  Annotation annotation = make_sphere_annotation();
  EXPECT_TRUE(throws_input_error([&] { annotation.apply(Drag{.from = {300, 0, 0}, .to = {310, 0, 0}}); }, "far from"));
  EXPECT_TRUE(
      throws_input_error([&] { annotation.apply(Drag{.from = {0.3, 0, 0}, .to = {310, 0, 0}}); }, "longer than"));
  EXPECT_EQ(annotation.timeline().position, 0);
}

TEST(Mirror, EstimatesATranslatedAndRotatedSymmetryPlane) {
  const Eigen::Isometry3d object_from_world(Eigen::Translation3d(0.06, 0, 0) *
                                            Eigen::AngleAxisd(0.5, Eigen::Vector3d::UnitZ()));
  const Annotation chair = make_sdf_annotation([&](const Eigen::Vector3d& point) {
    const Eigen::Vector3d local_point = object_from_world * point;
    return std::min(compute_box_sdf(local_point, {0, 0, 0}, {0.2, 0.25, 0.04}),
                    compute_box_sdf(local_point, {0, 0.2, 0.2}, {0.2, 0.05, 0.2}));
  });
  const Plane plane = estimate_symmetry_plane(chair.state());
  for (const Eigen::Vector3d& plane_point : {Eigen::Vector3d(0, 0.3, 0.3), Eigen::Vector3d(0, -0.3, 0)}) {
    EXPECT_LT(plane.absDistance(object_from_world.inverse() * plane_point), kVoxelSizeM / 2);
  }
}

TEST(Mirror, AppliesStrokesAndDragsToBothSidesInOneStep) {
  const View photo_view{.world_from_camera = make_orbit_pose({0, 0.15, 0.1}, 0, 0, 2),
                        .intrinsics = Intrinsics{.fx = 400, .fy = 400, .cx = 320, .cy = 240}};
  Annotation annotation = make_sphere_annotation();
  annotation.set_mirror(Plane(Eigen::Vector3d::UnitY(), 0));
  annotation.apply(make_scribble(make_orbit_view(0), kAdd, 0.05, {{0.1, -0.25}, {0.1, -0.45}}));
  annotation.apply(make_scribble(photo_view, kErase, 10, {{320, 240}}));
  annotation.apply(Drag{.from = {0, 0.21, 0.21}, .to = {0, 0.27, 0.27}, .reach_m = 0.2});
  EXPECT_EQ(annotation.timeline().position, 3);
  for (const double sign : {-1, 1}) {
    EXPECT_TRUE(covers_point(annotation.mesh(), make_orbit_view(0), {0.1 * sign, -0.44}));
    EXPECT_FALSE(covers_point(annotation.mesh(), make_orbit_view(0), {0.15 * sign, 0.1}));
    EXPECT_TRUE(has_vertex(annotation.mesh(), {0, 0.27 * sign, 0.27}));
  }
}

TEST(Drags, SucceedWhenASmallComponentIsAlreadyInverted) {
  Annotation annotation = make_sphere_annotation();
  Mesh mesh = annotation.mesh();
  const Mesh inverted_component{.vertices = {{0, 0.4, 0}, {0.01, 0.4, 0}, {0, 0.41, 0}, {0, 0.4, 0.01}},
                                .faces = {{0, 1, 2}, {0, 3, 1}, {0, 2, 3}, {1, 3, 2}}};
  ASSERT_LT(compute_component_volumes(inverted_component).front(), 0);
  append_mesh(mesh, inverted_component);
  annotation.apply(Adopt{.mesh = std::make_shared<Mesh>(mesh), .is_solid = true});
  annotation.apply(Drag{.from = {0, 0, 0.3}, .to = {0, 0, 0.35}});
  EXPECT_EQ(std::ranges::count(annotation.mesh().vertices, Eigen::Vector3d(0, 0, 0.35)), 1);
}

}  // namespace
}  // namespace whittle::test
