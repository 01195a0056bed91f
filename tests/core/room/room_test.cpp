#include "core/room/room.h"

#include "core/geometry/kd_tree.h"
#include "core/geometry/surface_sampling.h"
#include "core/room/point_selection.h"
#include "core/synthesis/primitives.h"
#include "tests/fixtures/synthetic_room.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

// An unlabeled y-up scan, far from the origin.
class UnlabeledRoomTest : public testing::Test {
 protected:
  UnlabeledRoomTest() {
    PointCloud cloud = synthetic_room_.scan_room(0.02);
    for (Eigen::Vector3d& point : cloud.points) point = world_from_synthetic_ * point;
    cloud.normals.clear();
    room_ = build_room({.cloud = std::move(cloud)});
    top_view_.world_from_camera =
        world_from_synthetic_ * synthetic_room_.world_from_aligned * make_orbit_pose({0, 0, 0}, -kPi / 2, kPi / 2);
  }

  [[nodiscard]] Eigen::Vector2d project_object_center(int object_index) const {
    return top_view_
        .project({world_from_synthetic_ * compute_bounds(synthetic_room_.objects[object_index].mesh.vertices).center()})
        .front()
        .head<2>();
  }

  // Returns the fraction of `point_indices` that lie on the surface of object `object_index`.
  [[nodiscard]] double compute_fraction_on_object(int object_index, const std::vector<int>& point_indices) const {
    Random random(0);
    const Points surface =
        sample_surface(transform_mesh(synthetic_room_.objects[object_index].mesh, world_from_synthetic_), 20'000,
                       random)
            .points;
    const KdTree tree(surface);
    return compute_fraction_if(gather_by_index(room_.cloud.points, point_indices), [&](const auto& point) {
      return (surface[tree.find_nearest_index(point)] - point).norm() < 0.025;
    });
  }

  const SyntheticRoom synthetic_room_{4, 240};
  const Eigen::Isometry3d world_from_synthetic_ =
      Eigen::Translation3d(500'000, 40, 5'000'000) * Eigen::AngleAxisd(-kPi / 2, Eigen::Vector3d::UnitX());
  Room room_;
  View top_view_;
};

TEST_F(UnlabeledRoomTest, DetectsFloorWallsAndObjects) {
  EXPECT_GT(room_.layout.floor.value().normal().y(), 0.9999);
  EXPECT_EQ(room_.layout.walls.size(), 4);
  const Eigen::Vector3d room_center = room_.layout.world_from_room.translation();
  for (const Wall& wall : room_.layout.walls) EXPECT_GT(wall.plane.signedDistance(room_center), 1);
  EXPECT_EQ(room_.instances.size(), 4);
}

TEST_F(UnlabeledRoomTest, ClickBoxAndLassoSelectOneObjectWithoutFloor) {
  const Eigen::Vector2d object_center = project_object_center(5);
  const std::vector<int> clicked_indices = select_room_points(room_, {{.view = top_view_, .points = {object_center}}});
  EXPECT_NE(find_instance_by_points(room_, clicked_indices), nullptr);
  const Eigen::Vector2d half_size(0.8, 0.8);
  for (const std::vector<Eigen::Vector2d>& gesture_points :
       {std::vector<Eigen::Vector2d>{object_center},
        {object_center - half_size, object_center + half_size},
        {object_center + Eigen::Vector2d(-1, -0.6), object_center + Eigen::Vector2d(1, -0.6),
         object_center + Eigen::Vector2d(0, 1.2)}}) {
    const std::vector<int> selected_indices =
        select_room_points(room_, {{.view = top_view_, .points = gesture_points}});
    EXPECT_GT(compute_fraction_on_object(5, selected_indices), 0.99);
    EXPECT_NEAR(selected_indices.size(), clicked_indices.size(), 0.05 * static_cast<double>(clicked_indices.size()));
  }
  EXPECT_TRUE(
      select_room_points(room_, {{.view = top_view_, .points = {(object_center + project_object_center(8)) / 2}}})
          .empty());
}

TEST_F(UnlabeledRoomTest, GesturesAddToAndSubtractFromSelection) {
  const Eigen::Vector2d half_size(0.8, 0.8);
  std::vector<Gesture> gestures{{.view = top_view_, .points = {project_object_center(5)}},
                                {.view = top_view_, .points = {project_object_center(7)}}};
  EXPECT_NEAR(compute_fraction_on_object(7, select_room_points(room_, gestures)), 0.5, 0.2);
  gestures.push_back({.view = top_view_,
                      .points = {project_object_center(5) - half_size, project_object_center(5) + half_size},
                      .adds = false});
  EXPECT_GT(compute_fraction_on_object(7, select_room_points(room_, gestures)), 0.99);
}

TEST(ObstacleConstraint, ShapeRestsOnFloorAndDoesNotIntersectWallsOrNeighbors) {
  Observation observation = make_blank_observation({0, 0, 0}, 1.28);
  observation.surface.points = {{0, 0, 0.25}};
  observation.floor = Plane(Eigen::Vector3d::UnitZ(), 0.3);
  observation.walls = {Plane(Eigen::Vector3d::UnitX(), 0.15)};
  const auto cube_predictor = std::make_shared<ConstantPredictor>(
      [](const Eigen::Vector3d& point) { return compute_box_sdf(point, {0, 0, 0}, {0.25, 0.25, 0.25}); });
  Annotation annotation(observation,
                        {cube_predictor, Obstacles({std::make_shared<Mesh>(make_box_mesh({-2, 0.1, -2}, {2, 3, 2}))})});
  const Eigen::AlignedBox3d mesh_bounds = compute_bounds(annotation.mesh().vertices);
  EXPECT_LT((mesh_bounds.min() - Eigen::Vector3d(-0.15, -0.25, -0.3)).norm(), 0.005);
  EXPECT_LT((mesh_bounds.max() - Eigen::Vector3d(0.25, 0.1, 0.25)).norm(), 0.005);
  EXPECT_TRUE(is_closed_and_outward_facing(annotation.mesh()));

  annotation.apply(make_scribble(make_orbit_view(0), StrokeMode::kAdd, 0.05, {{0, 0}, {0.2, 0}}));
  EXPECT_TRUE(covers_point(annotation.mesh(), make_orbit_view(0), {0.2, 0}));
  EXPECT_FALSE(covers_point(annotation.mesh(), make_orbit_view(0), {0.2, 0.15}));
}

}  // namespace
}  // namespace whittle::test
