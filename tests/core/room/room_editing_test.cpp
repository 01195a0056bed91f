// Tests of splitting, merging and trimming a room's objects, and of room identity.

#include <SQLiteCpp/Database.h>

#include "core/export/floor_contact.h"
#include "core/geometry/kd_tree.h"
#include "core/geometry/surface_sampling.h"
#include "core/io/session.h"
#include "core/project/merge.h"
#include "core/room/densification.h"
#include "core/room/registration.h"
#include "core/synthesis/primitives.h"
#include "core/synthesis/scan_defects.h"
#include "core/synthesis/shape_generator.h"
#include "tests/fixtures/dataset_files.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

// Predicts the bounding box of the measured points.
class PointBoundsPredictor final : public ConstantPredictor {
 public:
  PointBoundsPredictor() : ConstantPredictor(nullptr) {}
  /// Makes the prediction after the next `prediction_count` throw `CanceledError`. A negative count disables that.
  void cancel_after(int prediction_count) { remaining_prediction_count_ = prediction_count; }
  [[nodiscard]] ShapePrediction predict_volume(const ShapeState& state) const override {
    if (remaining_prediction_count_-- == 0) throw CanceledError();
    Eigen::AlignedBox3i box;
    for (const Eigen::Vector3f& point : state.evidence->points) box.extend(point.cast<int>());
    SdfVolume volume(kFarOutside);
    for_each_voxel(box, [&](const Eigen::Vector3i& voxel) { volume(voxel) = encode_distance(-kTruncation); });
    return {.sdf = std::move(volume)};
  }

 private:
  mutable int remaining_prediction_count_ = -1;
};

// Writes a floor with a large crate at x = -0.6 and a small one at x = 0.6, as 9,000 points for any `seed`.
void write_two_crates(const std::filesystem::path& path, std::uint64_t seed = 0) {
  Random random(seed);
  PointCloud cloud = sample_surface(make_box_mesh({-0.9, -0.3, 0}, {-0.3, 0.3, 0.6}), 4000, random);
  append_cloud(cloud, sample_surface(make_box_mesh({0.4, -0.2, 0}, {0.8, 0.2, 0.5}), 2000, random));
  for (int i = 0; i < 3000; ++i) {
    cloud.points.emplace_back(random.sample_uniform(-1.5, 1.5), random.sample_uniform(-1, 1), 0);
    cloud.normals.emplace_back(Eigen::Vector3d::UnitZ());
  }
  std::filesystem::create_directories(path.parent_path());
  write_binary_ply(cloud, path);
}

class RoomEditingTest : public testing::Test {
 protected:
  void SetUp() override {
    write_two_crates(test_directory_ / "scan.ply");
    open_room(test_directory_ / "scan.ply");
    ASSERT_EQ(session_.dataset()->items().size(), 2);
  }

  void open_room(const std::filesystem::path& path) {
    session_.perform(DatasetSource{.path = path, .up = Eigen::Vector3d::UnitZ()});
  }
  // Erases a horizontal hole along y, at `x` and z = 0.3.
  void erase_through_hole(double x) {
    session_.perform(Action(make_scribble(side_view_, StrokeMode::kErase, 0.1, {{x, 0.3}})));
  }
  [[nodiscard]] bool is_point_covered(int object_id, double x, double z = 0.3) const {
    return covers_point(*session_.project()->load_mesh(object_id), side_view_, {x, z});
  }

  // Aborts `request` at each of its predictions in turn, and expects no change until an attempt completes.
  void expect_atomic_request(const Request& request) {
    const std::filesystem::path path = test_directory_ / "atomic.whittle";
    session_.perform(Save{path});
    const auto load_timelines = [](const Project& project) {
      std::vector<Timeline> timelines;
      for (const ObjectInfo& object : project.objects()) timelines.push_back(project.load_timeline(object.id));
      return timelines;
    };
    const std::vector<Timeline> expected_timelines = load_timelines(*session_.project());
    const int expected_object_id = session_.project()->current_object()->id;
    const Mesh expected_mesh = session_.annotation()->mesh();
    for (int prediction_count = 0;; ++prediction_count) {
      predictor_->cancel_after(prediction_count);
      try {
        session_.perform(request);
        EXPECT_GT(prediction_count, 1);
        break;
      } catch (const CanceledError&) {
        ASSERT_EQ(load_timelines(*session_.project()), expected_timelines);
        ASSERT_EQ(load_timelines(*Project::open_read_only(path)), expected_timelines);
        ASSERT_EQ(session_.project()->current_object()->id, expected_object_id);
        ASSERT_TRUE(session_.annotation()->mesh() == expected_mesh);
      }
    }
    predictor_->cancel_after(-1);
    EXPECT_TRUE(*Project::open_read_only(path)->load_mesh(1) == session_.annotation()->mesh());
  }

  const View side_view_ = make_orbit_view(-kPi / 2);  // The view's right axis is +x.
  TestDirectory test_directory_;
  std::shared_ptr<PointBoundsPredictor> predictor_ = std::make_shared<PointBoundsPredictor>();
  Session session_{predictor_};
};

TEST_F(RoomEditingTest, TrimmingAndAddingPointsPreserveEdits) {
  session_.perform(OpenItem{.source = std::nullopt, .item = "0"});
  erase_through_hole(-0.6);
  session_.perform(EditPoints{.gestures = {{.view = side_view_, .points = {{-1, 0.45}, {0, 1}}, .adds = false}}});
  EXPECT_NEAR(session_.project()->get_object(1).mesh_bounds.max().z(), 0.45, 0.03);
  EXPECT_FALSE(is_point_covered(1, -0.6));
  EXPECT_TRUE(is_point_covered(1, -0.8));

  session_.perform(EditPoints{.gestures = {{.view = {}, .points = {}, .instance = 1}}});
  EXPECT_NEAR(session_.project()->get_object(1).mesh_bounds.max().x(), 0.8, 0.04);
  EXPECT_FALSE(is_point_covered(1, -0.6));
  EXPECT_TRUE(session_.perform(GuessItems{}).objects.empty());

  session_.perform(Action(Undo{}));
  EXPECT_EQ(session_.perform(GuessItems{}).objects, std::vector{2});
}

TEST_F(RoomEditingTest, MergingPreservesEditsAndHistoriesOfBothObjects) {
  session_.perform(GuessItems{});
  erase_through_hole(-0.6);
  session_.perform(Select{2});
  erase_through_hole(0.6);
  const Mesh small_crate = session_.annotation()->mesh();
  EXPECT_EQ(session_.perform(MergeEntries{{.objects = {1, 2}}}).objects, std::vector{1});
  EXPECT_FALSE(is_point_covered(1, -0.6));
  EXPECT_FALSE(is_point_covered(1, 0.6));
  EXPECT_TRUE(is_point_covered(1, 0.75));
  EXPECT_TRUE(session_.project()->load_mesh(2)->empty());

  session_.perform(Save{test_directory_ / "room.whittle"});
  session_.perform(NewProject{});
  session_.perform(Load{test_directory_ / "room.whittle"});
  session_.perform(Select{2});
  session_.perform(Action(Undo{}));
  EXPECT_TRUE(session_.annotation()->mesh() == small_crate);
}

TEST_F(RoomEditingTest, SplittingAssignsAddStrokesToNearestObject) {
  session_.perform(MergeEntries{{.items = {"0", "1"}}});
  ASSERT_EQ(session_.project()->objects().size(), 1);
  session_.perform(Action(make_scribble(side_view_, StrokeMode::kAdd, 0.05, {{0.6, 0.45}, {0.6, 0.7}})));
  erase_through_hole(-0.6);
  EXPECT_EQ(session_.perform(SplitEntry{}).objects, std::vector({1, 2}));
  EXPECT_LT(session_.project()->get_object(1).mesh_bounds.max().x(), -0.25);
  EXPECT_GT(session_.project()->get_object(2).mesh_bounds.min().x(), 0.35);
  EXPECT_FALSE(is_point_covered(1, -0.6));
  EXPECT_TRUE(is_point_covered(2, 0.6, 0.65));
  EXPECT_TRUE(session_.perform(GuessItems{}).objects.empty());
}

TEST_F(RoomEditingTest, AbortedMergeLeavesProjectUnchanged) {
  session_.perform(GuessItems{});
  erase_through_hole(-0.6);
  session_.perform(Select{2});
  erase_through_hole(0.6);
  expect_atomic_request(MergeEntries{{.objects = {1, 2}}});
  EXPECT_TRUE(session_.project()->load_mesh(2)->empty());
}

TEST_F(RoomEditingTest, AbortedSplitLeavesProjectUnchanged) {
  session_.perform(MergeEntries{{.items = {"0", "1"}}});
  erase_through_hole(-0.6);
  expect_atomic_request(SplitEntry{});
  EXPECT_EQ(session_.project()->objects().size(), 2);
}

TEST_F(RoomEditingTest, InvalidRequestsLeaveProjectUnchanged) {
  session_.perform(GuessItems{});
  session_.perform(Describe{.object = 2, .status = Status::kDone});
  EXPECT_TRUE(throws_input_error([&] { session_.perform(MergeEntries{{.objects = {1, 2}}}); }, "locked"));
  EXPECT_TRUE(throws_input_error([&] { session_.perform(MergeEntries{{.objects = {1, 1}}}); }, "at least two"));
  const Gesture subtract_all_gesture{.view = side_view_, .points = {{-2, -1}, {2, 1}}, .adds = false};
  EXPECT_TRUE(throws_input_error([&] { session_.perform(EditPoints{.object = 1, .gestures = {subtract_all_gesture}}); },
                                 "nothing"));
  EXPECT_EQ(session_.project()->objects().size(), 2);
  EXPECT_EQ(session_.project()->load_timeline(1).steps.size(), 1);
}

TEST_F(RoomEditingTest, ShapeIsCopiedToSpecifiedItems) {
  session_.perform(OpenItem{.source = std::nullopt, .item = "0"});
  EXPECT_TRUE(session_.perform(CopyShape{}).objects.empty());
  EXPECT_EQ(session_.perform(CopyShape{.items = {"1"}}).objects, std::vector{2});
  EXPECT_EQ(session_.project()->load_mesh(2)->faces, session_.project()->load_mesh(1)->faces);
}

TEST_F(RoomEditingTest, ScansWithEqualNamesAndPointCountsAreDistinct) {
  for (std::uint64_t seed = 1; const std::string room_name : {"kitchen", "office"}) {
    write_two_crates(test_directory_ / (room_name + "/scan.ply"), seed++);
    session_.perform(NewProject{});
    open_room(test_directory_ / (room_name + "/scan.ply"));
    session_.perform(GuessItems{});
    session_.perform(Save{test_directory_ / (room_name + ".whittle")});
  }
  EXPECT_EQ(merge_projects({test_directory_ / "kitchen.whittle", test_directory_ / "office.whittle"},
                           test_directory_ / "all.whittle")
                .object_count,
            4);
  open_room(test_directory_ / "kitchen/scan.ply");
  EXPECT_EQ(session_.perform(GuessItems{}).objects.size(), 2);
  std::filesystem::rename(test_directory_ / "kitchen", test_directory_ / "moved");
  open_room(test_directory_ / "moved/scan.ply");
  EXPECT_TRUE(session_.perform(GuessItems{}).objects.empty());
}

TEST_F(RoomEditingTest, LegacyCountBasedDatasetNameIsRecognized) {
  session_.perform(OpenItem{.source = std::nullopt, .item = "0"});
  session_.perform(Save{test_directory_ / "old.whittle"});
  session_.perform(NewProject{});
  SQLite::Database((test_directory_ / "old.whittle").string(), SQLite::OPEN_READWRITE)
      .exec("UPDATE places SET dataset = 'scan.ply (9000 points, 3 instances)', item = '1'");
  session_.perform(Load{test_directory_ / "old.whittle"});
  session_.perform(ShowRoom{});
  ASSERT_EQ(session_.perform(GuessItems{}).objects, std::vector{2});
  EXPECT_GT(session_.project()->get_object(2).mesh_bounds.min().x(), 0.35);
  EXPECT_EQ(session_.project()->get_object(2).dataset_location->dataset_name,
            session_.project()->get_object(1).dataset_location->dataset_name);
}

TEST(InstanceMatching, AcceptsSwivelChairWithRotatedBaseAndRejectsArmchair) {
  Random random(0);
  const Mesh chair = make_swivel_chair(random);
  const InstanceMatcher matcher(make_unedited_snapshot({}, chair));
  const auto matches_shape = [&](const Mesh& mesh) {
    const PointCloud scan =
        add_scan_defects(sample_surface(rotate_about_axis(mesh, {0, 0, 0}, 2, 1), 4000, random), random);
    return matcher.register_shape(observe_cloud(scan, Eigen::Vector3d::UnitZ())).is_match;
  };
  Mesh rotated_base_chair = chair;
  for (Eigen::Vector3d& vertex : rotated_base_chair.vertices) {
    if (vertex.z() < 0.25) vertex = Eigen::AngleAxisd(0.6, Eigen::Vector3d::UnitZ()) * vertex;
  }
  EXPECT_TRUE(matches_shape(rotated_base_chair));
  EXPECT_FALSE(matches_shape(make_armchair(random)));
}

TEST(Densification, DensifiesSparseCloudAndLeavesDenseCloudUnchanged) {
  Random random(0);
  const Mesh plate = make_box_mesh({0, 0, 0}, {1, 1, 0.001});
  const PointCloud dense_cloud = sample_surface(plate, 1900, random);
  EXPECT_EQ(densify_sparse_cloud(dense_cloud).points, dense_cloud.points);
  const auto compute_covered_fraction = [&](const Points& points) {
    const KdTree tree(points);
    return compute_fraction_if(dense_cloud.points, [&](const Eigen::Vector3d& point) {
      return (points[tree.find_nearest_index(point)] - point).norm() < 0.02;
    });
  };
  const PointCloud sparse_cloud = sample_surface(plate, 150, random);
  const PointCloud densified_cloud = densify_sparse_cloud(sparse_cloud);
  EXPECT_LT(compute_covered_fraction(sparse_cloud.points), 0.25);
  EXPECT_GT(compute_covered_fraction(densified_cloud.points), 0.75);
  EXPECT_EQ(densified_cloud.normals.size(), densified_cloud.points.size());
  EXPECT_LT(compute_bounds(densified_cloud.points).sizes().z(), 0.0011);
}

TEST(FloorContact, ExtendsDecimatedLegsToFloorAndPreservesRaisedComponents) {
  const auto make_components = [](double leg_bottom_z) {
    Mesh mesh = make_box_mesh({0, 0, leg_bottom_z}, {0.01, 0.01, 0.4});
    append_mesh(mesh, make_box_mesh({0.5, 0, 0.05}, {0.6, 0.1, 0.4}));
    return mesh;
  };
  const Mesh restored =
      restore_floor_contact(make_components(0.013), make_components(0.002), Plane(Eigen::Vector3d::UnitZ(), 0), 0.01);
  EXPECT_TRUE(restored == make_components(0));
}

}  // namespace
}  // namespace whittle::test
