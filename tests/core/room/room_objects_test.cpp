#include <gtest/gtest.h>

#include "core/observation/depth_frame.h"
#include "core/room/fusion.h"
#include "core/room/splitting.h"
#include "core/synthesis/primitives.h"
#include "core/synthesis/shape_generator.h"
#include "tests/fixtures/scanned_office.h"

namespace whittle::test {
namespace {

Mesh make_quad(const Eigen::Vector3d& corner, const Eigen::Vector3d& u, const Eigen::Vector3d& v) {
  return {.vertices = {corner, corner + u, corner + u + v, corner + v}, .faces = {{0, 1, 2}, {0, 2, 3}}};
}

Mesh make_floor() { return make_quad({-2, -2, 0}, {4, 0, 0}, {0, 4, 0}); }

// Returns a wall at y = 2 that faces the origin.
Mesh make_wall(double height_m) { return make_quad({-2, 2, 0}, {4, 0, 0}, {0, 0, height_m}); }

Mesh make_four_legged_table() {
  Mesh table = make_box_mesh({-0.7, -0.4, 0.71}, {0.7, 0.4, 0.75});
  append_mesh(table, mirror_into_quadrants(make_box_mesh({0.62, 0.32, 0}, {0.67, 0.37, 0.71})));
  return table;
}

RoomInput make_mesh_input(const std::vector<Mesh>& meshes) {
  Mesh merged_mesh;
  for (const Mesh& mesh : meshes) append_mesh(merged_mesh, mesh);
  return {.cloud = {.points = merged_mesh.vertices}, .up = Eigen::Vector3d::UnitZ(), .faces = merged_mesh.faces};
}

Room build_room_from_meshes(const std::vector<Mesh>& meshes) { return build_room(make_mesh_input(meshes)); }

Eigen::AlignedBox3d compute_subset_bounds(const Room& room, const std::vector<int>& point_indices) {
  return compute_bounds(gather_by_index(room.cloud.points, point_indices));
}

TEST(RoomObjects, SegmentsPartialHeightScansOfClutteredOffices) {
  int object_count = 0;
  int matched_count = 0;
  for (int seed = 0; seed < 10; ++seed) {
    const ScannedOffice office = make_scanned_office(seed);
    const Room room = build_room({.cloud = {.points = office.mesh.vertices}, .faces = office.mesh.faces});
    const SegmentationScore score = score_segmentation(office, room);
    EXPECT_GE(room.layout.walls.size(), 4) << "seed " << seed;
    EXPECT_EQ(score.spurious_count, 0) << "seed " << seed;
    object_count += score.object_count;
    matched_count += score.matched_count;
  }
  EXPECT_GE(object_count, 70);
  EXPECT_GE(matched_count, 0.85 * object_count);
}

TEST(RoomObjects, SegmentsFreestandingFurnitureAsOneInstanceWithoutWalls) {
  Random random(1);
  int generator_index = 0;
  for (const auto generate_mesh :
       {make_chair, make_swivel_chair, make_sofa, make_bed, make_desk, make_filled_shelf, make_cabinet}) {
    SCOPED_TRACE(generator_index++);
    const Mesh furniture = generate_mesh(random);
    const Room room = build_room_from_meshes({make_floor(), furniture});
    EXPECT_TRUE(room.layout.walls.empty());
    ASSERT_EQ(room.instances.size(), 1);
    EXPECT_LT((compute_subset_bounds(room, room.instances[0].point_indices).sizes() -
               compute_bounds(furniture.vertices).sizes())
                  .norm(),
              0.08);
  }
}

TEST(RoomObjects, DetectsLowWallAndSegmentsAdjacentCabinetAsObject) {
  const Room room =
      build_room_from_meshes({make_floor(), make_wall(0.9), make_box_mesh({-0.8, 1.5, 0}, {0.8, 2, 1.3})});
  ASSERT_EQ(room.layout.walls.size(), 1);
  EXPECT_NEAR(room.layout.walls[0].plane.signedDistance({0, 1, 0}), 1, 0.01);
  ASSERT_EQ(room.instances.size(), 1);
  EXPECT_NEAR(compute_subset_bounds(room, room.instances[0].point_indices).sizes().x(), 1.6, 0.03);
}

TEST(RoomObjects, SplitsAClassIntoObjectsAndLabelsResampledPoints) {
  const Mesh left_box = make_box_mesh({-1, 0, 0}, {-0.5, 0.5, 0.5});
  RoomInput input = make_mesh_input({make_floor(), left_box, translate_mesh(left_box, {1.5, 0, 0})});
  input.has_class_labels = true;
  input.instances = {{.id = 1, .label = "floor", .point_indices = {0, 1, 2, 3}, .is_object = false},
                     {.id = 2, .label = "box", .point_indices = {}}};
  for (int point_index = 4; point_index < std::ssize(input.cloud.points); ++point_index)
    input.instances[1].point_indices.push_back(point_index);
  const Room room = build_room(std::move(input));
  ASSERT_EQ(room.instances.size(), 3);
  EXPECT_NE(room.instances[1].id, room.instances[2].id);
  for (const int index : {1, 2}) {
    EXPECT_EQ(room.instances[index].label, "box");
    EXPECT_GT(room.instances[index].point_indices.size(), 1000);
    EXPECT_NEAR(compute_subset_bounds(room, room.instances[index].point_indices).volume(), 0.125, 0.001);
  }
}

TEST(RoomObjects, ObservesEachObjectOnItsSupportingPlane) {
  const Mesh tabletop_without_legs = make_box_mesh({-1.8, -1.8, 0.7}, {-0.8, -1, 0.73});
  const Mesh mug = make_lathe_mesh({{0.045, 0.75}, {0.045, 0.87}});
  const Mesh wall_cabinet = make_box_mesh({-0.3, 1.7, 0.9}, {0.3, 2, 1.3});
  const Room room = build_room_from_meshes(
      {make_floor(), make_wall(1.6), make_four_legged_table(), tabletop_without_legs, mug, wall_cabinet});
  ASSERT_EQ(room.instances.size(), 4);
  const auto observe_supporting_plane = [&](const Mesh& mesh) {
    const Instance nearest_instance = std::ranges::min(room.instances, {}, [&](const Instance& instance) {
      return (compute_subset_bounds(room, instance.point_indices).center() - compute_bounds(mesh.vertices).center())
          .norm();
    });
    return observe_room_points(room, nearest_instance.point_indices).floor;
  };
  EXPECT_NEAR(observe_supporting_plane(mug).value().signedDistance({0, 0, 0.75}), 0, 0.01);
  EXPECT_NEAR(observe_supporting_plane(tabletop_without_legs).value().signedDistance({0, 0, 0}), 0, 0.01);
  EXPECT_FALSE(observe_supporting_plane(wall_cabinet).has_value());
}

// A camera that moves parallel to a plane 2 m away. Only frame 0 has a patch of depths of 1.5 m.
class FlyingPixelSequence : public FrameSequence {
 public:
  [[nodiscard]] int size() const override { return 16; }
  [[nodiscard]] std::optional<Eigen::Isometry3d> get_pose(int index) const override {
    return Eigen::Isometry3d(Eigen::Translation3d(0.01 * index, 0, 0));
  }
  [[nodiscard]] DepthFrame load_depth_frame(int index) const override {
    Image<float> depth_m(40, 40, 2);
    for (int i = 0; index == 0 && i < 100; ++i) depth_m(15 + (i % 10), 15 + (i / 10)) = 1.5;
    return make_unlabeled_frame(std::move(depth_m), Intrinsics::make_centered(80, 40, 40), get_pose(index));
  }
  [[nodiscard]] DepthFrame load_rgbd_frame(int index) const override { return load_depth_frame(index); }
};

TEST(Fusion, RemovesPointsThatOtherFramesObserveAsFreeSpace) {
  const PointCloud cloud = fuse_frames(FlyingPixelSequence(), ignore_progress);
  ASSERT_GT(cloud.points.size(), 1000);
  EXPECT_NEAR(compute_bounds(cloud.points).min().z(), 2, 0.05);
}

TEST(SplitPoints, SeparatesObjectsAndPreservesPointCount) {
  Random random(2);
  const Room room = build_room_from_meshes(
      {make_floor(), make_four_legged_table(), translate_mesh(make_swivel_chair(random), {0, 0.62, 0})});
  ASSERT_EQ(room.instances.size(), 2);
  std::vector<int> point_indices = room.instances[0].point_indices;
  point_indices.append_range(room.instances[1].point_indices);
  const std::vector<std::vector<int>> groups = split_points(room, point_indices);
  ASSERT_EQ(groups.size(), 2);
  EXPECT_EQ(groups[0].size() + groups[1].size(), point_indices.size());
  EXPECT_NEAR(static_cast<double>(groups[0].size()) / static_cast<double>(room.instances[0].point_indices.size()), 1,
              0.03);
}

TEST(SplitPoints, CutsOneObjectAtItsWeakestConnection) {
  const Room room = build_room_from_meshes({make_floor(), make_box_mesh({-0.8, 0, 0}, {-0.1, 0.5, 0.5}),
                                            make_box_mesh({-0.1, 0.05, 0}, {0, 0.45, 0.3}),
                                            make_box_mesh({0, 0, 0}, {0.4, 0.5, 0.5})});
  ASSERT_EQ(room.instances.size(), 1);
  const std::vector<int>& point_indices = room.instances[0].point_indices;
  const std::vector<std::vector<int>> groups = split_points(room, point_indices);
  ASSERT_EQ(groups.size(), 2);
  EXPECT_NEAR(compute_subset_bounds(room, groups[0]).max().x(), -0.05, 0.06);
  EXPECT_NEAR(compute_subset_bounds(room, groups[1]).min().x(), -0.05, 0.06);
  EXPECT_EQ(split_points(room, {point_indices[0], point_indices[1]}).size(), 2);
  EXPECT_EQ(split_points(room, {point_indices[0]}).size(), 1);
}

}  // namespace
}  // namespace whittle::test
