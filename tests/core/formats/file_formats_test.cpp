#include <opencv2/imgcodecs.hpp>

#include "core/base/file_system.h"
#include "core/datasets/mesh_dataset.h"
#include "core/formats/cloud_files.h"
#include "core/formats/image_files.h"
#include "core/formats/mesh_writers.h"
#include "core/synthesis/primitives.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

TEST(MeshFiles, TriangulatesPolygonsAndRejectsFilesWithoutFaces) {
  const TestDirectory test_directory;
  const std::string vertex_lines = "v 0 0 0\r\nv 2 0 0\r\nv 2 2 0\r\nv 1 1 0\r\nv 0 2 0\r\n";
  EXPECT_EQ(read_mesh(test_directory.create_file("notch.OBJ", vertex_lines + "f 1 2 3 4 5")).faces.size(), 3);
  EXPECT_TRUE(
      throws_input_error([&] { (void)read_mesh(test_directory.create_file("dots.obj", vertex_lines)); }, "no faces"));
}

TEST(MeshFiles, PreservesGeoreferencedCoordinates) {
  const TestDirectory test_directory;
  const Mesh mesh = translate_mesh(make_box_mesh({0, 0, 0}, {1, 1, 1}), {512345.6789, 5412345.6789, 300});
  write_mesh(mesh, test_directory / "far.ply");
  write_mesh(mesh, test_directory / "far.obj");
  EXPECT_EQ(read_point_cloud(test_directory / "far.ply").points, mesh.vertices);
  EXPECT_TRUE(read_file(test_directory / "far.obj", 9999).contains("v 512345.6789 5412345.6789 300\n"));
}

TEST(MeshFiles, FailedExportPreservesExistingFile) {
  const TestDirectory test_directory;
  const auto path = test_directory.create_file("old.obj", "old");
  EXPECT_TRUE(throws_input_error([&] { write_mesh({}, path); }, "empty"));
  EXPECT_TRUE(throws_input_error(
      [&] { write_file(path, [](std::ostream& stream) { stream.setstate(std::ios::badbit); }); }, "cannot write"));
  EXPECT_EQ(read_file(path, 99), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(path.parent_path()), {}), 1);
}

TEST(MeshDirectory, RotatesMeshesToZUpAndSkipsInvalidFiles) {
  const TestDirectory test_directory;
  std::filesystem::create_directories(test_directory / "poles/one");
  write_mesh(make_box_mesh({0, 0, 0}, {1, 5, 1}), test_directory / "poles/one/model.obj");
  (void)test_directory.create_file("broken.ply", "ply\n");
  const ShapePack pack = pack_mesh_directory(test_directory / "", UpAxis::kY);
  ASSERT_EQ(pack.size(), 1);
  EXPECT_TRUE(compute_bounds(pack[0].decode_mesh().vertices).sizes().isApprox(Eigen::Vector3d(0.2, 0.2, 1), 1e-3));
}

TEST(MaskFiles, DecodesIdenticallyInEveryEncoding) {
  const TestDirectory test_directory;
  const auto round_trip_mask = [&](const std::string& name, int type, const cv::Scalar& background,
                                   const cv::Scalar& foreground) {
    cv::Mat image(16, 16, type, background);
    image(cv::Rect(0, 8, 8, 8)) = foreground;
    cv::imwrite((test_directory / name).string(), image);
    return read_mask(test_directory / name).pixels;
  };
  const std::vector<std::uint8_t> expected = round_trip_mask("clean.png", CV_8U, 0, 255);
  EXPECT_EQ(std::ranges::count(expected, 1), 64);
  EXPECT_EQ(round_trip_mask("ones.png", CV_8U, 0, 1), expected);
  EXPECT_EQ(round_trip_mask("deep.png", CV_16U, 0, 1), expected);
  EXPECT_EQ(round_trip_mask("lossy.jpg", CV_8U, 0, 255), expected);
  EXPECT_EQ(round_trip_mask("red.png", CV_8UC3, 0, {0, 0, 200}), expected);
  EXPECT_EQ(round_trip_mask("opaque.png", CV_8UC4, {0, 0, 0, 255}, {255, 255, 255, 255}), expected);
  EXPECT_EQ(round_trip_mask("cut out.png", CV_8UC4, {255, 255, 255, 0}, {0, 0, 0, 255}), expected);
}

TEST(DepthFiles, TreatsZeroAndMaxValueAsInvalid) {
  const TestDirectory test_directory;
  for (const std::string name : {"depth.png", "depth.pgm"}) {
    cv::imwrite((test_directory / name).string(), cv::Mat_<std::uint16_t>({1, 3}, {0, 2048, 65535}));
    EXPECT_EQ(read_depth(test_directory / name, 1024).pixels, (std::vector<float>{0, 2, 0}));
  }
}

TEST(ImageFiles, RejectsTruncatedFilesInEveryFormat) {
  const TestDirectory test_directory;
  cv::Mat noise(64, 64, CV_8UC3);
  cv::randu(noise, 0, 255);
  for (const std::string name : {"a.png", "a.jpg", "a.ppm", "a.tiff"}) {
    cv::imwrite((test_directory / name).string(), noise);
    const std::string bytes = read_file(test_directory / name, 1 << 20);
    const auto truncated_path = test_directory.create_file(name, bytes.substr(0, bytes.size() * 2 / 3));
    EXPECT_TRUE(throws_input_error([&] { (void)read_photo(truncated_path); }, "truncated")) << name;
  }
}

TEST(PointCloudFiles, ReadsBinaryDoublesAndRejectsMixedLineEndings) {
  const TestDirectory test_directory;
  const Eigen::Vector3d point(512345.6789, 5412345.6789, 300);
  std::string bytes;
  append_bytes(bytes, point);
  const std::string pcd =
      "VERSION 0.7\nFIELDS x y z\nSIZE 8 8 8\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 1\nHEIGHT 1\nPOINTS 1\nDATA binary\n";
  EXPECT_EQ(read_point_cloud(test_directory.create_file("wide.pcd", pcd + bytes)).points, Points{point});
  const std::string ply =
      "ply\nformat binary_little_endian 1.0\nelement vertex 1\nproperty double x\nproperty double y\nproperty double "
      "z\nend_header\r\n";
  EXPECT_TRUE(throws_input_error([&] { (void)read_point_cloud(test_directory.create_file("mixed.ply", ply + bytes)); },
                                 "line endings"));
}

TEST(PointCloudFiles, DropsNonFinitePointsAndRejectsTruncatedFiles) {
  const TestDirectory test_directory;
  const std::string pcd =
      "VERSION 0.7\r\nFIELDS x y z\r\nSIZE 4 4 4\r\nTYPE F F F\r\nCOUNT 1 1 1\r\nWIDTH 3\r\nHEIGHT 1\r\nPOINTS 3\r\n"
      "DATA ascii\r\n1 2 3\r\nnan nan nan\r\n";
  EXPECT_EQ(read_point_cloud(test_directory.create_file("whole.PCD", pcd + "4 5 6\r\n")).points,
            (Points{{1, 2, 3}, {4, 5, 6}}));
  EXPECT_TRUE(throws_input_error([&] { (void)read_point_cloud(test_directory.create_file("cut.pcd", pcd)); },
                                 "2 of its 3 points"));
  const auto make_ply = [](const std::string& vertex_count) {
    return "ply\nformat ascii 1.0\nelement vertex " + vertex_count +
           "\nproperty float x\nproperty float y\nproperty float z\nend_header\n1 2 3\n";
  };
  EXPECT_TRUE(throws_input_error([&] { (void)read_point_cloud(test_directory.create_file("cut.ply", make_ply("2"))); },
                                 "truncated"));
  EXPECT_TRUE(throws_input_error(
      [&] { (void)read_point_cloud(test_directory.create_file("vast.ply", make_ply("2000000000"))); }, "the limit"));
}

}  // namespace
}  // namespace whittle::test
