#include "core/annotation/view_suggestion.h"
#include "core/base/random.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

using enum StrokeMode;

// A slab on two posts. In the front view, the thinner post is in front of the other.
double compute_table_distance(const Eigen::Vector3d& point) {
  return std::min({compute_box_sdf(point, {0, 0, 0.3}, {0.35, 0.2, 0.03}),
                   compute_box_sdf(point, {0.25, 0, 0}, {0.03, 0.03, 0.3}),
                   compute_box_sdf(point, {-0.25, 0, 0}, {0.03, 0.06, 0.3})});
}

// Returns whether the mesh covers (`x`, `z`) in the side view, where right is +x.
bool has_post(const Annotation& annotation, double x, double z) {
  return covers_point(annotation.mesh(), make_orbit_view(-kPi / 2), {x, z});
}

TEST(Lasso, ClosesAnOpenPathAndIncludesItsInterior) {
  for (const StrokeMode mode : {kAdd, kErase}) {
    Annotation annotation = make_sphere_annotation();
    Scribble lasso =
        make_scribble(make_orbit_view(0.4), mode, 0.002, {{0.1, -0.15}, {0.5, -0.15}, {0.5, 0.15}, {0.1, 0.15}});
    lasso.strokes[0].is_lasso = true;
    annotation.apply(lasso);
    for (const double x : {0.12, 0.25, 0.48})
      EXPECT_EQ(covers_point(annotation.mesh(), lasso.view, {x, 0}), mode == kAdd);
    EXPECT_TRUE(covers_point(annotation.mesh(), lasso.view, {0.08, 0}));
    EXPECT_FALSE(covers_point(annotation.mesh(), lasso.view, {0.4, 0.17}));
  }
}

TEST(Pressure, ScalesTheStrokeWidth) {
  Annotation annotation = make_sphere_annotation();
  Scribble scribble = make_scribble(make_orbit_view(0), kErase, 0.16, {{-0.2, 0}, {-0.1, 0}, {0, 0}, {0.15, 0}});
  scribble.strokes[0].pressures = {0.25, 0.25, 0.5, 1};
  annotation.apply(scribble);
  EXPECT_FALSE(covers_point(annotation.mesh(), scribble.view, {-0.17, 0}));
  EXPECT_TRUE(covers_point(annotation.mesh(), scribble.view, {-0.17, 0.04}));
  EXPECT_FALSE(covers_point(annotation.mesh(), scribble.view, {0.15, 0.07}));
  scribble.strokes[0].pressures.pop_back();
  EXPECT_TRUE(throws_input_error([&] { annotation.apply(scribble); }, "one for each point"));
}

TEST(FrontErase, PreservesOccludedGeometryAndPersistsUntilOverridden) {
  Annotation annotation = make_sdf_annotation(compute_table_distance);
  // The stroke is wider than the front post, so it also overlaps the rear post.
  annotation.apply(make_scribble(make_orbit_view(0), kEraseFront, 0.14, {{0, -0.3}, {0, 0.05}}));
  for (int iteration = 0; iteration < 2; ++iteration) {
    EXPECT_FALSE(has_post(annotation, 0.25, -0.1));
    EXPECT_TRUE(has_post(annotation, 0.25, 0.2));
    EXPECT_TRUE(covers_point(annotation.mesh(), make_orbit_view(0), {0.05, -0.1}));
    EXPECT_TRUE(is_closed_and_outward_facing(annotation.mesh()));
    annotation.apply(make_scribble(make_orbit_view(0), kErase, 0.05, {{0.2, 0.3}}));
  }
  annotation.apply(make_scribble(make_orbit_view(-kPi / 2), kAdd, 0.05, {{0.25, 0.15}, {0.25, -0.2}}));
  EXPECT_TRUE(has_post(annotation, 0.25, -0.1));
}

TEST(ComponentRemoval, PermanentlyRemovesAComponentCreatedByAnAddStroke) {
  Annotation annotation = make_sphere_annotation();
  annotation.apply(make_scribble(make_orbit_view(0), kAdd, 0.06, {{0.48, 0.3}}));
  ASSERT_EQ(compute_component_volumes(annotation.mesh()).size(), 2);
  EXPECT_TRUE(throws_input_error([&] { annotation.apply(DropPiece{{0.3, 0, 0}}); }, "largest component"));
  EXPECT_TRUE(throws_input_error([&] { annotation.apply(DropPiece{{0, -0.5, 0}}); }, "no component"));
  const Points& vertices = annotation.mesh().vertices;
  annotation.apply(DropPiece{vertices[find_nearest_point_index(vertices, {0, 0.6, 0.4})]});
  EXPECT_EQ(compute_component_volumes(annotation.mesh()).size(), 1);
  annotation.apply(make_scribble(make_orbit_view(0), kErase, 0.05, {{0, 0}}));
  EXPECT_FALSE(covers_point(annotation.mesh(), make_orbit_view(0), {0.48, 0.3}));
}

TEST(PendingStrokes, HaveNoEffectUntilPredictedAsABatch) {
  Annotation annotation = make_sphere_annotation();
  const Mesh mesh_before = annotation.mesh();
  std::array scribbles{make_scribble(make_orbit_view(0), kErase, 0.06, {{0.1, 0.1}}),
                       make_scribble(make_orbit_view(0), kErase, 0.06, {{-0.1, 0.1}}),
                       make_scribble(make_orbit_view(1), kErase, 0.06, {{0, -0.1}})};
  for (Scribble& scribble : scribbles) {
    scribble.waits = true;
    annotation.apply(scribble);
  }
  EXPECT_TRUE(annotation.mesh() == mesh_before);
  annotation.apply(Predict{});
  for (const Scribble& scribble : scribbles)
    EXPECT_FALSE(covers_point(annotation.mesh(), scribble.view, scribble.strokes[0].points[0]));
  EXPECT_EQ(annotation.state().scribbles.size(), 2);
  EXPECT_TRUE(throws_input_error([&] { annotation.apply(Predict{}); }, "no pending strokes"));
}

TEST(Retract, MatchesReplayWithoutTheEditAndIsUndoable) {
  const std::array<Action, 4> edits{make_scribble(make_orbit_view(0), kErase, 0.08, {{0.1, 0}}),
                                    make_scribble(make_orbit_view(1), kAdd, 0.05, {{0, 0.2}, {0, 0.45}}),
                                    Drag{.from = {0, 0, -0.3}, .to = {0, 0, -0.35}, .reach_m = 0.2},
                                    make_scribble(make_orbit_view(2), kErase, 0.08, {{-0.1, 0.1}})};
  const auto make_edited_annotation = [&](std::initializer_list<int> edit_indices) {
    Annotation annotation = make_sphere_annotation();
    for (const int edit_index : edit_indices) annotation.apply(edits[edit_index]);
    return annotation;
  };
  Annotation annotation = make_edited_annotation({0, 1, 2, 3});
  const Mesh fully_edited_mesh = annotation.mesh();
  annotation.apply(Retract{1});
  EXPECT_TRUE(annotation.mesh() == make_edited_annotation({1, 2, 3}).mesh());
  annotation.apply(Retract{3});
  EXPECT_TRUE(annotation.mesh() == make_edited_annotation({1, 3}).mesh());
  EXPECT_TRUE(throws_input_error([&] { annotation.apply(Retract{1}); }, "an active stroke or drag"));
  annotation.apply(GoTo{4});
  EXPECT_TRUE(annotation.mesh() == fully_edited_mesh);

  EXPECT_THROW(annotation.apply(Retract{1},
                                [](double fraction) {
                                  if (fraction > 0.5) throw CanceledError();
                                }),
               CanceledError);
  EXPECT_TRUE(annotation.mesh() == fully_edited_mesh);
  EXPECT_EQ(annotation.timeline().steps.size(), 7);
}

TEST(SuggestedViews, FaceUncertainEmptyRegions) {
  // A fin next to the sphere, with its largest projected area along y.
  const Annotation annotation = make_sdf_annotation([](const Eigen::Vector3d& point) {
    return std::min(point.norm() - 0.3, std::max(compute_box_sdf(point, {0.4, 0, 0}, {0.12, 0.01, 0.2}), 0.002));
  });
  const View view = suggest_view(annotation.state());
  EXPECT_GT(std::abs(view.world_from_camera.linear()(1, 2)), 0.99);
  EXPECT_FALSE(is_same_view(suggest_view(annotation.state(), view), view));
}

TEST(SuggestedViews, FaceUncertainOccupiedRegions) {
  // Two fins that differ only in confidence. Each has its largest projected area along the axis of the other.
  for (const int uncertain_index : {0, 1}) {
    const Annotation annotation = make_sdf_annotation([uncertain_index](const Eigen::Vector3d& point) {
      std::array fin_distances{compute_box_sdf(point, {0.4, 0, 0}, {0.14, 0.02, 0.2}),
                               compute_box_sdf(point, {0, 0.4, 0}, {0.02, 0.14, 0.2})};
      fin_distances[uncertain_index] = std::max(fin_distances[uncertain_index], -0.0005);
      return std::min({point.norm() - 0.3, fin_distances[0], fin_distances[1]});
    });
    const Eigen::Vector3d forward = suggest_view(annotation.state()).world_from_camera.linear().col(2);
    EXPECT_GT(std::abs(forward[1 - uncertain_index]), std::abs(forward[uncertain_index]) + 0.1)
        << "fin " << uncertain_index;
  }
}

}  // namespace
}  // namespace whittle::test
