#include <nlohmann/json.hpp>

#include "core/base/random.h"
#include "core/formats/mesh_files.h"
#include "core/geometry/morphology.h"
#include "tests/fixtures/synthetic_photo.h"

namespace whittle::test {
namespace {

class OrientationTest : public testing::Test {
 protected:
  void perform_request(const nlohmann::json& request) { session_.perform(parse_request(request.dump())); }
  // Opens the photo with its focal length multiplied by `focal_factor`.
  void open_photo(double focal_factor = 1) {
    PhotoSource source = synthetic_photo_.write_images(test_directory_);
    source.intrinsics.value().fx *= focal_factor;
    source.intrinsics.value().fy *= focal_factor;
    session_.perform(Request(std::move(source)));
  }
  void save_and_reload() {
    session_.perform(Save{test_directory_ / "work.whittle"});
    session_.perform(NewProject{});
    session_.perform(Load{test_directory_ / "work.whittle"});
  }
  [[nodiscard]] Eigen::Vector3d export_object_size() {
    perform_request({{"op", "export"}, {"path", test_directory_ / "object.ply"}, {"frame", "object"}});
    return compute_bounds(read_mesh(test_directory_ / "object.ply").vertices).sizes();
  }
  [[nodiscard]] const Annotation& annotation() const { return *session_.annotation(); }
  [[nodiscard]] const Observation& observation() const { return *annotation().state().observation; }

  SyntheticPhoto synthetic_photo_;
  TestDirectory test_directory_;
  Session session_ = synthetic_photo_.make_session();
};

TEST_F(OrientationTest, FrontSetsTheExportYawAndSurvivesLaterSteps) {
  open_photo();
  const Mesh original_mesh = annotation().mesh();
  const Eigen::Vector3d original_size = export_object_size();
  const Eigen::Matrix3d object_axes = compute_world_from_object(original_mesh, observation()).linear();
  const Eigen::Vector3d direction = object_axes * Eigen::Vector3d(1, 0.5, 0.2);
  perform_request({{"op", "front"}, {"direction", {direction.x(), direction.y(), direction.z()}}, {"snap", true}});
  EXPECT_TRUE(annotation().mesh() == original_mesh);
  EXPECT_TRUE(export_object_size().isApprox(original_size.reverse(), 1e-6));
  perform_request({{"op", "undo"}});
  EXPECT_TRUE(export_object_size().isApprox(original_size, 1e-6));
  perform_request({{"op", "redo"}});

  session_.perform(Action(ToolEdit(PlaneCut{.point = observation().grid.center, .normal = object_axes.col(1)})));
  perform_request({{"op", "mask"}, {"path", test_directory_ / "mask.png"}});
  perform_request({{"op", "retract"}, {"step", 2}});
  perform_request({{"op", "measure"}, {"height", 2}});
  perform_request({{"op", "camera"}, {"focal", 310}});
  save_and_reload();
  EXPECT_GT(compute_world_from_object(annotation().mesh(), observation()).linear().col(2).dot(object_axes.col(0)),
            0.99);
}

TEST_F(OrientationTest, FrontIsExactUnlessSnappedToANearbyAxis) {
  Annotation sphere = make_sphere_annotation();
  for (const auto& [degrees, should_snap, expected_degrees] :
       {std::tuple(100, false, 100), std::tuple(100, true, 90), std::tuple(-40, true, -40)}) {
    sphere.apply(SetFront{.direction = {std::cos(degrees * kDegree), std::sin(degrees * kDegree), 1},
                          .should_snap = should_snap});
    EXPECT_NEAR(compute_front_azimuth(*sphere.state().observation), expected_degrees * kDegree, 1e-9);
  }
  for (const double z : {0, 1})
    EXPECT_TRUE(throws_input_error([&] { sphere.apply(SetFront{.direction = {0, 0, z}}); }, "degrees of horizontal"));
  EXPECT_TRUE(throws_input_error([&] { sphere.apply(CorrectCamera{.focal_px = 300}); }, "single photo"));
}

TEST_F(OrientationTest, CameraCorrectionIsOneStepAndKeepsTheMeasuredSize) {
  open_photo();
  perform_request({{"op", "measure"}, {"height", 0.8}});
  const Mesh original_mesh = annotation().mesh();
  perform_request({{"op", "camera"}, {"focal", 330}, {"pitch", 25}, {"roll", -3}});
  perform_request({{"op", "camera"}, {"roll", 2}});
  save_and_reload();
  const PhotoCamera camera = get_photo_camera(observation());
  EXPECT_NEAR(camera.focal_px, 330, 1e-6);
  EXPECT_NEAR(camera.pitch_degrees, 25, 1e-6);
  EXPECT_NEAR(camera.roll_degrees, 2, 1e-6);
  EXPECT_NEAR(compute_side_length(annotation().current(), Side::kHeight), 0.8, 1e-6);
  perform_request({{"op", "undo"}});
  perform_request({{"op", "undo"}});
  EXPECT_TRUE(annotation().mesh() == original_mesh);
  for (const auto& field : {std::pair("focal", 5), std::pair("pitch", 90), std::pair("roll", 200)}) {
    EXPECT_TRUE(
        throws_input_error([&] { perform_request({{"op", "camera"}, {field.first, field.second}}); }, "must be in"));
  }
  EXPECT_TRUE(throws_input_error([&] { perform_request({{"op", "camera"}}); }, "needs"));
}

TEST_F(OrientationTest, CameraCorrectionCarriesEditsToTheSamePartOfTheObject) {
  open_photo(2);
  const auto get_surface_center = [&] { return compute_bounds(observation().surface.points).center().eval(); };
  const auto make_side_view = [&] {
    return View{.world_from_camera = camera_pose(get_surface_center(), {0, 0, 1}, {0, -1, 0})};
  };
  const Eigen::Vector2d pixel = compute_bounds(synthetic_photo_.photo.mask).cast<double>().center();
  session_.perform(Action(make_scribble(observation().frame.value().view(), StrokeMode::kErase, 10, {pixel})));
  session_.perform(Action(make_scribble(make_side_view(), StrokeMode::kErase, 0.2, {{0, 0.1}})));
  perform_request({{"op", "camera"}, {"focal", 300}});
  EXPECT_EQ(annotation().current().edits.size(), 2);
  EXPECT_FALSE(covers_point(annotation().mesh(), observation().frame.value().view(), pixel));
  EXPECT_TRUE(covers_point(annotation().mesh(), observation().frame.value().view(), pixel + Eigen::Vector2d(0, 25)));
  EXPECT_FALSE(covers_point(annotation().mesh(), make_side_view(), {0, 0.1}));
  EXPECT_TRUE(covers_point(annotation().mesh(), make_side_view(), {0, -0.15}));
}

}  // namespace
}  // namespace whittle::test
