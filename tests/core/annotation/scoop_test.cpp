#include "core/base/random.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

// A cube of side 0.4 m, and a plate 4 cm thick behind it in the front view.
Annotation make_cube_and_plate_annotation() {
  return make_sdf_annotation([](const Eigen::Vector3d& point) {
    return std::min(compute_box_sdf(point, {0, 0, 0}, {0.2, 0.2, 0.2}),
                    compute_box_sdf(point, {-0.3, 0, 0}, {0.02, 0.2, 0.2}));
  });
}

Scribble make_scoop(double azimuth, std::optional<double> depth_m) {
  Scribble scribble = make_scribble(make_orbit_view(azimuth), StrokeMode::kEraseFront, 0.1, {{0, -0.05}, {0, 0.05}});
  scribble.strokes.front().scoop_depth_m = depth_m;
  return scribble;
}

// Returns the x coordinates of the surface along the x axis, in increasing order.
std::vector<double> find_surface_crossings(const Annotation& annotation) {
  const Eigen::Affine3d voxel_from_world = annotation.state().grid.voxel_from_world();
  const auto is_inside = [&](int x_mm) {
    return sample_sdf(*annotation.state().shape, (voxel_from_world * Eigen::Vector3d(x_mm / 1e3, 0, 0)).cast<float>()) <
           0;
  };
  std::vector<double> crossings;
  for (int x_mm = -500; x_mm < 500; ++x_mm) {
    if (is_inside(x_mm) != is_inside(x_mm + 1)) crossings.push_back(x_mm / 1e3);
  }
  return crossings;
}

TEST(Scoop, RemovesItsDepthFromAThickPartAndChangesNothingElse) {
  for (const std::optional<double> depth_m : {std::optional<double>(), std::optional(0.03), std::optional(0.25)}) {
    Annotation annotation = make_cube_and_plate_annotation();
    const Snapshot before = annotation.current();
    annotation.apply(make_scoop(0, depth_m));
    const std::vector<double> crossings = find_surface_crossings(annotation);
    ASSERT_EQ(crossings.size(), 4);
    EXPECT_NEAR(crossings.back(), 0.2 - depth_m.value_or(0.06), 0.003);
    EXPECT_TRUE(is_closed_and_outward_facing(annotation.mesh()));
    int unexpected_change_count = 0;
    for_each_voxel(make_index_box(kGridSize), [&](const Eigen::Vector3i& voxel) {
      const std::int8_t old_code = (*before.state.shape)(voxel);
      const std::int8_t new_code = (*annotation.state().shape)(voxel);
      const bool is_far = std::abs(static_cast<float>(voxel.y()) - kGridCenter) > 11;
      if ((old_code >= 0 && new_code < 0) || (is_far && old_code != new_code)) ++unexpected_change_count;
    });
    EXPECT_EQ(unexpected_change_count, 0);
  }
}

TEST(Scoop, CutsThroughOnlyTheNearestThinPartUnlessItHasADepth) {
  Annotation annotation = make_cube_and_plate_annotation();
  for (const std::optional<double> depth_m : {std::optional<double>(), std::optional(1.0)}) {
    annotation.apply(make_scoop(kPi, depth_m));
    const std::vector<double> crossings = find_surface_crossings(annotation);
    ASSERT_EQ(crossings.size(), 2);
    EXPECT_NEAR(crossings.front(), -0.2, 0.003);
    annotation.apply(Undo{});
  }
  annotation.apply(make_scoop(kPi, 0.02));
  EXPECT_NEAR(find_surface_crossings(annotation).front(), -0.3, 0.003);
}

TEST(Scoop, RejectsAnInvalidDepth) {
  Annotation annotation = make_sphere_annotation();
  EXPECT_TRUE(throws_input_error([&] { annotation.apply(make_scoop(0, 0)); }, "depth must be positive"));
  Scribble erase = make_scoop(0, 0.1);
  erase.strokes.front().mode = StrokeMode::kErase;
  EXPECT_TRUE(throws_input_error([&] { annotation.apply(erase); }, "only an erase-front stroke"));
}

}  // namespace
}  // namespace whittle::test
