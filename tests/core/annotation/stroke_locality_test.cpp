#include "core/base/random.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

using enum StrokeMode;

// Returns the bounding box of the vertices of `mesh` with z in (`min_z`, `max_z`) and |y| below `max_abs_y`.
Eigen::AlignedBox3d compute_slice_bounds(const Mesh& mesh, double min_z, double max_z, double max_abs_y = 1) {
  Eigen::AlignedBox3d bounds;
  for (const Eigen::Vector3d& vertex : mesh.vertices) {
    if (vertex.z() > min_z && vertex.z() < max_z && std::abs(vertex.y()) < max_abs_y) bounds.extend(vertex);
  }
  return bounds;
}

// Returns an annotation of a table top whose network, after any stroke, also predicts legs at y = -0.2 and y = 0.2, and
// drops the part of the top with y above 0.3.
Annotation make_unstable_table_annotation() {
  const auto is_edited = std::make_shared<bool>(false);
  Annotation annotation = make_sdf_annotation([is_edited](const Eigen::Vector3d& point) {
    const double top_distance = compute_box_sdf(point, {0, 0, 0.3}, {0.2, 0.4, 0.03});
    if (!*is_edited) return top_distance;
    return std::min({std::max(top_distance, point.y() - 0.3), compute_box_sdf(point, {0, -0.2, 0}, {0.03, 0.03, 0.3}),
                     compute_box_sdf(point, {0, 0.2, 0}, {0.03, 0.03, 0.3})});
  });
  *is_edited = true;
  return annotation;
}

TEST(StrokeLocality, AddStrokeAcceptsOnlyTheAddedPartThatItTouches) {
  Annotation annotation = make_unstable_table_annotation();
  const View view = make_orbit_view(0);
  annotation.apply(make_scribble(view, kAdd, 0.02, {{-0.2, 0.2}, {-0.2, 0.1}}));
  EXPECT_TRUE(covers_point(annotation.mesh(), view, {-0.2, -0.25}));
  EXPECT_FALSE(covers_point(annotation.mesh(), view, {0.2, 0}));
  EXPECT_TRUE(covers_point(annotation.mesh(), view, {0.38, 0.3}));
}

TEST(StrokeLocality, EraseStrokeAcceptsOnlyTheRemovedPartThatItTouches) {
  const View view = make_orbit_view(0);
  for (const double y : {-0.38, 0.38}) {
    Annotation annotation = make_unstable_table_annotation();
    annotation.apply(make_scribble(view, kErase, 0.02, {{y, 0.3}}));
    EXPECT_EQ(covers_point(annotation.mesh(), view, {0.33, 0.3}), y < 0);
    EXPECT_TRUE(compute_slice_bounds(annotation.mesh(), -1, 0.25).isEmpty());
  }
}

TEST(StrokeLocality, ErasedMaterialOfAnAddStrokeReturnsOnlyWhereANewAddStrokeCrossesIt) {
  Annotation annotation = make_sphere_annotation();
  const Scribble first_scribble = make_scribble(make_orbit_view(0), kAdd, 0.04, {{0.1, 0.3}, {0.1, 0.5}});
  const View side_view = make_orbit_view(-kPi / 2);
  annotation.apply(first_scribble);
  ASSERT_FALSE(compute_slice_bounds(annotation.mesh(), 0.35, 1).isEmpty());
  annotation.apply(make_scribble(side_view, kErase, 0.2, {{0, 0.4}, {0, 0.55}}));
  EXPECT_TRUE(compute_slice_bounds(annotation.mesh(), 0.35, 1).isEmpty());

  annotation.apply(make_scribble(side_view, kAdd, 0.04, {{0.2, 0.25}, {0.2, 0.5}}));
  const Eigen::AlignedBox3d bounds = compute_slice_bounds(annotation.mesh(), 0.4, 1);
  EXPECT_NEAR(bounds.center().x(), 0.2, 0.02);
  EXPECT_NEAR(bounds.center().y(), 0.1, 0.03);
}

TEST(AddStrokeDepth, StrokeBetweenTwoPartsIsARodFromOneToTheOther) {
  // Two posts at different depths, with a wall below the gap that is nearer to the stroke than either.
  Annotation annotation = make_sdf_annotation([](const Eigen::Vector3d& point) {
    return std::min({compute_box_sdf(point, {0.2, -0.3, 0}, {0.03, 0.03, 0.3}),
                     compute_box_sdf(point, {0.1, 0.3, 0}, {0.03, 0.03, 0.3}),
                     compute_box_sdf(point, {-0.3, 0, -0.1}, {0.03, 0.3, 0.2})});
  });
  annotation.apply(make_scribble(make_orbit_view(0), kAdd, 0.04, {{-0.3, 0.16}, {0.3, 0.16}}));
  const Eigen::AlignedBox3d bounds = compute_slice_bounds(annotation.mesh(), 0.12, 0.3, 0.02);
  EXPECT_NEAR(bounds.center().x(), 0.15, 0.015);
  EXPECT_NEAR(bounds.sizes().x(), 0.05, 0.015);
  EXPECT_NEAR(bounds.sizes().z(), 0.05, 0.015);
}

TEST(AddStrokeDepth, VerticalStrokeInAnElevatedViewIsAVerticalRod) {
  Annotation annotation = make_sdf_annotation(
      [](const Eigen::Vector3d& point) { return compute_box_sdf(point, {0, 0, -0.3}, {0.04, 0.3, 0.04}); });
  annotation.apply(make_scribble(make_orbit_view(0, 0.6), kAdd, 0.03, {{0, -0.2}, {0, 0.3}}));
  const Eigen::AlignedBox3d bounds = compute_slice_bounds(annotation.mesh(), -0.15, 1);
  EXPECT_GT(bounds.sizes().z(), 0.45);
  EXPECT_LT(bounds.sizes().x(), 0.09);
}

}  // namespace
}  // namespace whittle::test
