#include "core/datasets/dataset.h"

#include "core/base/file_system.h"
#include "core/datasets/frame_directory.h"
#include "core/datasets/pix3d.h"
#include "core/datasets/sens.h"
#include "core/formats/image_files.h"
#include "core/geometry/rasterizer.h"
#include "tests/fixtures/dataset_files.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

namespace fs = std::filesystem;

// Uses Pix3D entry bed/0001 and the first vertex of its model.
TEST(Pix3dDataset, CameraProjectsToPublishedPixel) {
  const Eigen::Matrix3d rotation{{0.7813941591465821, 0.00095539348511137, -0.6240370624208909},
                                 {0.17456672296585038, 0.9597407704535225, 0.2200547949085482},
                                 {0.5991240499968018, -0.2808856364297893, 0.749769052417384}};
  const Pix3dCamera camera =
      make_pix3d_camera(rotation, {-0.00024347016915, 0.090682973134, 1.15264868244}, 35.27039762259147, {395, 244});
  EXPECT_NEAR(camera.intrinsics.fx, 435.36897, 1e-5);
  const Eigen::Vector3d point = camera.camera_from_model * Eigen::Vector3d(-0.252481, -0.064744, -0.355725);
  EXPECT_LT((point - Eigen::Vector3d(-0.024393, 0.093808, 0.752855)).norm(), 2e-6);
  // Pix3D pixel centers are at half-integer coordinates, and Whittle's are at integers.
  EXPECT_LT((camera.intrinsics.project(point) - Eigen::Vector2d(183.3937 - 0.5, 176.2483 - 0.5)).norm(), 2e-4);
}

TEST(Pix3dDataset, ModelsMatchTheirMasksAndAreZUpInGrid) {
  const TestDirectory test_directory;
  write_pix3d(test_directory / "set", 3, 3);
  const auto dataset = open_dataset({.path = test_directory / "set/pix3d.json"});
  for (const DatasetItem& item : dataset->items()) {
    const Observation observation = dataset->observe_item(item.key);
    const DepthFrame& frame = observation.frame.value();
    const Mesh model = dataset->load_ground_truth(item.key, observation);
    const Image<int> face_indices =
        rasterize_mesh(model, frame.world_from_camera, frame.intrinsics, frame.size()).face_index;
    int mismatch_count = 0;
    for (std::size_t i = 0; i < face_indices.pixels.size(); ++i)
      mismatch_count += (face_indices.pixels[i] >= 0) != (frame.labels.pixels[i] == PixelLabel::kObject) ? 1 : 0;
    EXPECT_LT(mismatch_count, 10);
    const Eigen::AlignedBox3d box = compute_bounds(transform_mesh(model, observation.grid.voxel_from_world()).vertices);
    EXPECT_NEAR((box.center().array() - kGridCenter).abs().maxCoeff(), 0, 0.01);
    EXPECT_EQ(box.sizes().z(), box.sizes().maxCoeff());
    EXPECT_LT(observation.grid.axes(1, 2), -0.9);
  }
}

TEST(Pix3dDataset, FiltersEntriesAndReportsInvalidEntries) {
  const TestDirectory test_directory;
  write_pix3d(test_directory / "set", 12, 2);
  const auto dataset = open_dataset({.path = test_directory / "set"});
  const auto count_accepted_items = [&](const ItemFilter& filter) {
    return std::ranges::count_if(dataset->items(), [&](const DatasetItem& item) { return filter.accepts_item(item); });
  };
  EXPECT_EQ(count_accepted_items({}), 12);
  EXPECT_EQ(count_accepted_items({.labels = {"Chair"}, .includes_occluded = false}), 4);
  EXPECT_EQ(count_accepted_items({.includes_occluded = false, .includes_truncated = false}), 6);

  const fs::path mask = test_directory / "set/mask/chair/0.png";
  write_image(resize_image(read_mask(mask), {150, 200}), mask);
  EXPECT_EQ(dataset->observe_item("./img/chair/0.png").frame.value().labels.width, 300);
  write_image(resize_image(read_mask(mask), {400, 300}), mask);
  EXPECT_TRUE(throws_input_error([&] { (void)dataset->observe_item("img/chair/0.png"); }, "is 400x300"));
  EXPECT_TRUE(throws_input_error([&] { (void)dataset->observe_item("img/chair/2.png"); }, "2.png does not exist"));
  EXPECT_TRUE(throws_input_error([&] { (void)dataset->observe_item("chair"); }, "has no entry"));

  const auto relative_path_dataset =
      open_dataset({.path = test_directory.create_file("pix3d.json", R"([{"img": "./a.png", "category": "bed"}])")});
  EXPECT_EQ(relative_path_dataset->get_item(relative_path_dataset->items().at(0).key).label, "bed");
}

TEST(FrameDirectory, SortsTimestampNamesNumerically) {
  const TestDirectory test_directory;
  const std::vector<fs::path> depth_paths{
      test_directory.create_file("9.75_depth.png", "-"), test_directory.create_file("10.05_depth.png", "-"),
      test_directory.create_file("10.125_depth.png", "-"), test_directory.create_file("10.5_depth.png", "-")};
  const fs::path photo = test_directory.create_file("10.5.jpg", "-");
  const FrameDirectory directory = list_frames(test_directory / "");
  ASSERT_TRUE(std::ranges::equal(directory.frames, depth_paths, {}, &FrameDirectory::Frame::depth_path));
  EXPECT_EQ(directory.frames.back().photo_path, photo);
}

class RoomDatasetTest : public testing::Test {
 protected:
  void expect_frames(const FrameSequence& frame_sequence) const {
    ASSERT_EQ(frame_sequence.size(), std::ssize(room_.poses));
    for (const int index : {11, 2, kUntrackedFrameIndex + 1}) {
      const DepthFrame actual = frame_sequence.load_rgbd_frame(index);
      const DepthFrame expected = room_.render_frame(index);
      EXPECT_TRUE(actual.world_from_camera.isApprox(expected.world_from_camera, 1e-6));
      EXPECT_LT((actual.unproject_pixel(150, 100) - expected.unproject_pixel(150, 100)).norm(), 1e-4);
      EXPECT_TRUE(std::ranges::equal(actual.depth_m.pixels, expected.depth_m.pixels,
                                     [](float a, float b) { return std::abs(a - b) < 1e-4F; }));
      float difference = 0;
      for (std::size_t i = 0; i < expected.photo.pixels.size(); ++i) {
        difference +=
            (to_float_channels(actual.photo.pixels.at(i)) - to_float_channels(expected.photo.pixels[i])).abs().mean();
      }
      EXPECT_LT(difference / static_cast<float>(expected.photo.pixels.size()), 3);
    }
    EXPECT_FALSE(frame_sequence.get_pose(kUntrackedFrameIndex));
  }

  const SyntheticRoom room_{2};
  TestDirectory test_directory_;
  fs::path scene_directory_ = test_directory_ / "scene0000_00";
};

TEST_F(RoomDatasetTest, EveryLayoutYieldsIdenticalFrames) {
  for (int layout = 0; layout <= static_cast<int>(FrameFileLayout::kOpen3d); ++layout) {
    SCOPED_TRACE(layout);
    DatasetSource source{.path = test_directory_ / std::to_string(layout)};
    write_frame_directory(room_, static_cast<FrameFileLayout>(layout), source.path);
    if (layout == static_cast<int>(FrameFileLayout::kTum) ||
        layout == static_cast<int>(FrameFileLayout::kSevenScenes)) {
      EXPECT_TRUE(throws_input_error([&] { (void)open_dataset(source); }, "intrinsics (fx, fy, cx, cy); give that"));
      source.intrinsics = room_.intrinsics;
    }
    expect_frames(*open_frame_sequence(source));
  }
  write_sens(room_, test_directory_ / "stream.sens");
  expect_frames(*open_frame_sequence({.path = test_directory_ / "stream.sens"}));
}

TEST_F(RoomDatasetTest, MissingCameraParametersAreRejected) {
  const fs::path directory = test_directory_ / "frames";
  write_frame_directory(room_, FrameFileLayout::kOpen3d, directory);
  fs::remove(directory / "camera_intrinsic.json");
  EXPECT_TRUE(throws_input_error([&] { (void)open_dataset({.path = directory, .intrinsics = room_.intrinsics}); },
                                 "depth scale"));
  DatasetSource source{.path = directory, .intrinsics = room_.intrinsics, .depth_scale = 1000};
  (void)test_directory_.create_file("frames/cameras.json", R"([{"id": 0}])");
  EXPECT_TRUE(throws_input_error([&] { (void)open_frame_sequence({.path = directory}); }, "contains no intrinsics"));
  EXPECT_EQ(open_frame_sequence(source)->size(), 14);
  fs::remove(directory / "depth/00003.png");
  EXPECT_TRUE(throws_input_error([&] { (void)open_dataset(source); }, "14 poses for 13 depth images"));
  fs::remove(directory / "trajectory.log");
  EXPECT_TRUE(throws_input_error([&] { (void)open_dataset(source); }, "no poses"));
  source.frame = 1;
  EXPECT_EQ(open_dataset(source)->room()->frame_sequence->size(), 1);
}

TEST_F(RoomDatasetTest, SensStreamIsReadLazilyAndValidated) {
  write_sens(room_, test_directory_ / "whole.sens");
  const std::string bytes = read_file(test_directory_ / "whole.sens", 1 << 26);
  const auto frame_sequence = open_sens(test_directory_.create_file("cut.sens", bytes.substr(0, bytes.size() / 2)));
  EXPECT_EQ(frame_sequence->load_rgbd_frame(0).size(), room_.image_size);
  EXPECT_TRUE(throws_input_error([&] { (void)frame_sequence->get_pose(13); }, "truncated"));
  const auto write_patched_stream = [&](std::size_t offset, const std::string& patch) {
    return test_directory_.create_file("bad.sens", std::string(bytes).replace(offset, patch.size(), patch));
  };
  EXPECT_TRUE(throws_input_error([&] { (void)open_sens(write_patched_stream(0, "\3")); }, "version 4"));
  EXPECT_TRUE(
      throws_input_error([&] { (void)open_sens(write_patched_stream(4, std::string(8, '\xFF'))); }, "truncated"));
  EXPECT_TRUE(throws_input_error([&] { (void)open_sens(write_patched_stream(9 + 272, "\2")); }, "Occipital"));
  EXPECT_TRUE(
      throws_input_error([&] { (void)open_sens(write_patched_stream(9 + 296, "\xFF\xFF\xFF\xFF")); }, "frames"));
  EXPECT_TRUE(throws_input_error(
      [&] { (void)open_sens(write_patched_stream(9 + 304 + 80, std::string(8, '\xFF')))->load_rgbd_frame(0); },
      "corrupt"));
}

TEST_F(RoomDatasetTest, ReadsScanNetInstancesInBothVersions) {
  for (const int version : {1, 2}) {
    write_scannet(room_, scene_directory_, version);
    const auto dataset =
        open_dataset({.path = version == 1 ? scene_directory_ : scene_directory_ / "scene0000_00_vh_clean_2.ply"});
    ASSERT_EQ(dataset->items().size(), 2);
    EXPECT_EQ(dataset->items()[1].key, "6");
    EXPECT_EQ(dataset->items()[1].label, "coffee table");
    const Observation observation = dataset->observe_item("5");
    EXPECT_LT(
        (compute_bounds(observation.surface.points).center() - compute_bounds(room_.objects[5].mesh.vertices).center())
            .norm(),
        0.04);
    EXPECT_NEAR(observation.floor.value().signedDistance({0, 0, 0.1}), 0, 0.003);
    EXPECT_EQ(dataset->room()->layout.world_from_room.isApprox(room_.world_from_aligned, 1e-6), version == 2);
    EXPECT_TRUE(throws_input_error([&] { (void)dataset->observe_item("99"); }, "no object 99"));
  }
  (void)test_directory_.create_file("scene0000_00/scene0000_00_vh_clean_2.0.010000.segs.json",
                                    R"({"segIndices": [1, 2]})");
  EXPECT_TRUE(throws_input_error([&] { (void)open_dataset({.path = scene_directory_}); }, "there are 2 vertices"));
}

TEST_F(RoomDatasetTest, ObservationIncludesFramesInWhichObjectIsVisible) {
  write_scannet(room_, scene_directory_);
  write_sens(room_, scene_directory_ / "scene0000_00.sens");
  const Observation observation = open_dataset({.path = scene_directory_})->observe_item("5");
  const DepthFrame& frame = observation.frame.value();
  int red_pixel_count = 0;
  int object_pixel_count = 0;
  for (std::size_t i = 0; i < frame.photo.pixels.size(); ++i) {
    object_pixel_count += frame.labels.pixels[i] == PixelLabel::kObject ? 1 : 0;
    red_pixel_count += frame.labels.pixels[i] == PixelLabel::kObject && frame.photo.pixels[i][1] < 90 ? 1 : 0;
  }
  EXPECT_GT(object_pixel_count, 1000);
  EXPECT_GT(red_pixel_count, 0.9 * object_pixel_count);
  EXPECT_GE(observation.auxiliary_frames.size(), 2);

  const auto count_free_voxels = [](const Observation& target) {
    return std::ranges::count(compute_evidence_volumes(target, target.grid).free_space.cells,
                              static_cast<int>(kFullScale));
  };
  Observation single_frame_observation = observation;
  single_frame_observation.auxiliary_frames.clear();
  EXPECT_GT(count_free_voxels(observation), 1.05 * static_cast<double>(count_free_voxels(single_frame_observation)));
}

TEST_F(RoomDatasetTest, Scan2CadModelIsAlignedToItsObject) {
  write_scannet(room_, scene_directory_);
  write_scan2cad(room_, "scene0000_00", test_directory_ / "cad");
  const auto dataset = open_dataset({.path = scene_directory_,
                                     .scan2cad = test_directory_ / "cad/annotations.json",
                                     .shapenet = test_directory_ / "cad/shapenet"});
  EXPECT_TRUE(compute_bounds(dataset->load_ground_truth("5", dataset->observe_item("5")).vertices)
                  .isApprox(compute_bounds(room_.objects[5].mesh.vertices), 1e-5));
  EXPECT_TRUE(dataset->load_ground_truth("6", dataset->observe_item("6")).empty());
}

TEST_F(RoomDatasetTest, NonMeterScanRequiresExplicitUnits) {
  PointCloud cloud = room_.scan_room(0.03);
  for (Eigen::Vector3d& point : cloud.points) point *= 1000;
  write_binary_ply(cloud, test_directory_ / "room.ply");
  EXPECT_TRUE(
      throws_input_error([&] { (void)open_dataset({.path = test_directory_ / "room.ply"}); }, "give its units"));
  EXPECT_EQ(open_dataset({.path = test_directory_ / "room.ply", .unit_m = 0.001})->items().size(), 2);
}

}  // namespace
}  // namespace whittle::test
