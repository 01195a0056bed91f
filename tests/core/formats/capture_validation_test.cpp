#include <format>
#include <nlohmann/json.hpp>
#include <numbers>
#include <opencv2/imgcodecs.hpp>
#include "core/datasets/dataset.h"
#include "core/datasets/frame_agreement.h"
#include "core/datasets/scan_file.h"
#include "core/formats/camera_files.h"
#include "core/formats/detail/json_field.h"
#include "core/formats/image_files.h"
#include "tests/core/formats/input_validation_fixture.h"
#include "tests/fixtures/dataset_files.h"

namespace whittle::test {
namespace {

namespace fs = std::filesystem;

TEST_F(InputValidation, FrameNumbersAreNotMatchedWithTimestamps) {
  for (int index = 0; index < 5; ++index)
    (void)write_matrix(std::format("depth/{}.png", index), cv::Mat(48, 64, CV_16U, cv::Scalar(2000)));
  const std::string poses = "0 0 0 0 0 0 0 1\n0.5 1 0 0 0 0 0 1\n1.0 2 0 0 0 0 0 1\n1.5 3 0 0 0 0 0 1\n";
  (void)test_directory_.create_file("groundtruth.txt", poses);
  EXPECT_TRUE(throws_input_error([&] { (void)list_frames(test_directory_ / ""); }, "4 poses for 5 depth images"));
  (void)test_directory_.create_file("groundtruth.txt", poses + "2.0 4 0 0 0 0 0 1\n");
  EXPECT_EQ(list_frames(test_directory_ / "").frames.at(1).world_from_camera.value().translation().x(), 1);
}

TEST_F(InputValidation, ReprojectsUnregisteredPhoto) {
  (void)write_matrix("frame-000000.depth.png", cv::Mat(480, 640, CV_16U, cv::Scalar(2000)));
  cv::Mat photo(480, 640, CV_8UC3, cv::Scalar::all(0));
  photo.colRange(580, 590) = cv::Scalar::all(255);
  (void)write_matrix("frame-000000.color.png", photo);
  (void)test_directory_.create_file("camera-intrinsics.txt", "585 585 320 240");
  // The ray of depth column 320 + 295 projects to color column 320 + 295 * 525 / 585.
  EXPECT_EQ(open_frame_sequence({.path = test_directory_ / ""})->load_rgbd_frame(0).photo(615, 100)[0], 255);
  fs::remove(test_directory_ / "camera-intrinsics.txt");
  (void)test_directory_.create_file("_info.txt",
                                    "m_calibrationDepthIntrinsic = 500 0 320 0 500 240 0 0 1\n"
                                    "m_calibrationColorIntrinsic = 1000 0 320 0 1000 240 0 0 1\n");
  EXPECT_EQ(open_frame_sequence({.path = test_directory_ / ""})->load_rgbd_frame(0).photo(452, 100)[0], 255);
}

class CaptureValidation : public InputValidation {
 protected:
  // Writes each depth image in millimeters, and returns one JSON line per pose, transformed by `convert_pose`.
  [[nodiscard]] std::vector<std::string> write_depth_images(const std::string& name_format,
                                                            const auto& convert_pose) const {
    std::vector<std::string> poses;
    for (int index = 0; index < kFrameCount; ++index) {
      DepthFrame frame = room_.render_frame(index);
      cv::Mat depth;
      cv::Mat(frame.depth_m.height, frame.depth_m.width, CV_32F, frame.depth_m.pixels.data())
          .convertTo(depth, CV_16U, 1000);
      (void)write_matrix(std::vformat(name_format, std::make_format_args(index)), depth);
      const Eigen::Matrix4d row_major = Eigen::Isometry3d(convert_pose(room_.poses[index])).matrix().transpose();
      poses.push_back(Json(std::vector(row_major.data(), row_major.data() + 16)).dump() + '\n');
    }
    return poses;
  }

  [[nodiscard]] DatasetSource write_capture(const auto& convert_pose) const {
    std::string text;
    for (const std::string& pose : write_depth_images("depth/{}.png", convert_pose)) text += pose;
    (void)test_directory_.create_file("poses.txt", text);
    return {.path = test_directory_ / "", .intrinsics = room_.intrinsics, .depth_scale = 1000};
  }

  static constexpr int kFrameCount = 6;
  const SyntheticRoom room_{2};
};

TEST_F(CaptureValidation, ResolvesPoseConventionByFrameConsistency) {
  for (int convention = 0; convention < 4; ++convention) {
    const DatasetSource source = write_capture([&](const Eigen::Isometry3d& pose) {
      const Eigen::Isometry3d stored_pose = convention % 2 == 1 ? flip_camera_axes(pose) : pose;
      return convention >= 2 ? stored_pose.inverse() : stored_pose;
    });
    EXPECT_TRUE(open_frame_sequence(source)->get_pose(3).value().isApprox(room_.poses[3], 1e-6)) << convention;
    EXPECT_EQ(collector_.notices().size(), convention);
  }
  DatasetSource source = write_capture(std::identity());
  source.depth_scale = 2000;
  EXPECT_TRUE(throws_input_error([&] { (void)open_frame_sequence(source); }, "do not agree"));
}

TEST_F(CaptureValidation, DetectsMillimeterDepthInTumLayout) {
  DatasetSource source = write_capture(std::identity());
  source.depth_scale.reset();
  for (const char* name : {"depth.txt", "rgb.txt"}) (void)test_directory_.create_file(name, "# timestamp filename\n");
  EXPECT_NEAR(open_frame_sequence(source)->load_depth_frame(0).depth_m(80, 100), room_.render_frame(0).depth_m(80, 100),
              1e-3);
  EXPECT_TRUE(has_notice("millimeters"));
  fs::remove(test_directory_ / "poses.txt");
  source.frame = 0;
  EXPECT_TRUE(throws_input_error([&] { (void)open_frame_sequence(source); }, "give the depth scale"));
}

TEST_F(CaptureValidation, OpensScannerAppExportWithoutParameters) {
  const Intrinsics color = scale_intrinsics(room_.intrinsics, {12, 12});
  cv::Mat confidence(room_.image_size.y(), room_.image_size.x(), CV_8U, cv::Scalar(2));
  confidence.col(80) = 0;
  for (int index = 0; const std::string& pose : write_depth_images("depth_{:05}.png", flip_camera_axes)) {
    const Json json{{"cameraPoseARFrame", Json::parse(pose)},
                    {"intrinsics", {color.fx, 0, color.cx, 0, color.fy, color.cy, 0, 0, 1}}};
    (void)test_directory_.create_file(std::format("frame_{:05}.json", index), json.dump());
    (void)write_matrix(std::format("conf_{:05}.png", index++), confidence);
  }
  write_image(room_.render_frame(3).photo, test_directory_ / "frame_00003.jpg");
  const auto frame_sequence = open_frame_sequence({.path = test_directory_ / ""});
  const DepthFrame frame = frame_sequence->load_rgbd_frame(3);
  EXPECT_LT((frame.unproject_pixel(81, 100) - room_.render_frame(3).unproject_pixel(81, 100)).norm(), 2e-3);
  EXPECT_EQ(frame.depth_m(80, 100), 0);
  EXPECT_FALSE(frame.photo.empty());
  EXPECT_TRUE(frame_sequence->load_rgbd_frame(2).photo.empty());

  FrameDirectory frames = list_frames(test_directory_ / "");
  EXPECT_EQ(frames.up, Eigen::Vector3d::UnitY());
  validate_camera(frames);
  PointCloud cloud{.points = {frame.unproject_pixel(81, 100)}};
  colorize_from_photos(frames, cloud);
  EXPECT_EQ(cloud.colors, std::vector{frame.photo(81, 100)});
}

TEST_F(InputValidation, OrganizedPcdOpensAsAnUprightRoom) {
  // The camera is 0.5 m above a floor, 2 m from a wall, and pitched down by 35 degrees.
  const double pitch = 35 * std::numbers::pi / 180;
  const Eigen::Vector3d expected_up(0, -std::cos(pitch), -std::sin(pitch));
  const Eigen::Vector3d forward(0, -std::sin(pitch), std::cos(pitch));
  std::string text =
      "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 80\nHEIGHT 60\nPOINTS 4800\nDATA ascii\n";
  for (int row = -30; row < 30; ++row) {
    for (int column = -40; column < 40; ++column) {
      const Eigen::Vector3d ray(column / 80.0, row / 80.0, 1);
      const Eigen::Vector3d point = ray * std::min(2 / ray.dot(forward), -0.5 / ray.dot(expected_up));
      text += std::format("{} {} {}\n", point.x(), point.y(), point.z());
    }
  }
  const auto dataset = open_dataset({.path = test_directory_.create_file("organized.pcd", text)});
  EXPECT_GT(dataset->room()->layout.world_from_room.linear().col(2).dot(expected_up), 0.99);
}

}  // namespace
}  // namespace whittle::test
