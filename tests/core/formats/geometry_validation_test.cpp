#include <format>
#include "core/base/file_system.h"
#include "core/base/parallel.h"
#include "core/datasets/scan_file.h"
#include "core/datasets/scannet.h"
#include "core/formats/cloud_files.h"
#include "core/formats/mesh_files.h"
#include "core/formats/mesh_writers.h"
#include "core/geometry/connected_components.h"
#include "core/geometry/triangle_soup_sdf.h"
#include "core/synthesis/primitives.h"
#include "tests/core/formats/input_validation_fixture.h"

namespace whittle::test {
namespace {

TEST_F(InputValidation, CsvColumnsAreFoundByNameOrByValue) {
  const auto read_rows = [&](const std::string& name, std::string text, const std::string& row_format) {
    for (int index = 0; index < 10; ++index) text += std::vformat(row_format, std::make_format_args(index));
    return read_cloud_file(test_directory_.create_file(name, text));
  };
  const Eigen::Vector3d expected(1200.5, 2.25, 3.5);
  for (const auto& [header, row] : {std::pair{",x,y,z\n", "{},1200.5,2.25,3.5\n"},
                                    {"", "{} 1200.5 2.25 3.5\n"},
                                    {"Point ID,X (m),Y (m),Z (m)\n", "{},1200.5,2.25,3.5\n"},
                                    {"id,z,y,x,part\n", "{},3.5,2.25,1200.5,leg\n"},
                                    {"x,y,z\n", "\"1,200.5\",2.25,3.5\n"},
                                    {"x;y;z\n", "1.200,5;2,25;3,5\n"}}) {
    EXPECT_EQ(read_rows("points.csv", header, row).cloud.points, Points(10, expected)) << row;
  }
  EXPECT_EQ(read_rows("points.csv", "X [mm],Y [mm],Z [mm]\n", "1,2,3\n").unit_m, 0.001);
  EXPECT_TRUE(throws_input_error([&] { read_rows("points.csv", "x,y,z\n", "1,200.5,2.25,3.5\n"); }, "names 3 columns"));
  EXPECT_TRUE(throws_input_error([&] { read_rows("points.csv", "id,x,y\n", "{},2.25,3.5\n"); }, "name x, y, z"));
  const PointCloud colmap = read_rows("points3D.txt", "", "{} 1200.5 2.25 3.5 200 60 40 0.5 1 0 2 0\n").cloud;
  EXPECT_EQ(colmap.points.back(), expected);
  EXPECT_EQ(colmap.colors.back(), (Rgb{200, 60, 40}));
  EXPECT_EQ(read_point_cloud(test_directory_.create_file("scans.pts", "1\n1 2 3\n2\n4 5 6\n7 8 9\n")).points.size(), 3);
}

TEST_F(InputValidation, PlyColorsAreReadInAnyEncoding) {
  const auto read_vertices = [&](const std::string& type, std::initializer_list<const char*> names, const char* rows) {
    std::string text =
        "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float z\n";
    for (const char* name : names) text += std::format("property {} {}\n", type, name);
    return read_point_cloud(test_directory_.create_file("colors.ply", text + "end_header\n" + rows));
  };
  const Rgb expected{200, 60, 40};
  EXPECT_EQ(read_vertices("ushort", {"red", "green", "blue"}, "0 0 0 51400 15420 10280\n1 1 1 0 0 0").colors.at(0),
            expected);
  EXPECT_EQ(read_vertices("uchar", {"diffuse_red", "diffuse_green", "diffuse_blue"}, "0 0 0 200 60 40\n1 1 1 0 0 0")
                .colors.at(0),
            expected);
  EXPECT_EQ(
      read_vertices("float", {"f_dc_0", "f_dc_1", "f_dc_2", "opacity"}, "0 0 0 1.008 -0.938 -1.216 3\n1 1 1 0 0 0 -5")
          .colors,
      std::vector{expected});
}

TEST_F(InputValidation, ReadsPcdWithPaddingAndWideFields) {
  std::string bytes =
      "VERSION 0.7\nFIELDS x y z _ intensity _ timestamp ring _\nSIZE 4 4 4 1 4 1 8 2 1\nTYPE F F F U F U F U U\n"
      "COUNT 1 1 1 4 1 4 1 1 6\nWIDTH 2\nHEIGHT 1\nPOINTS 2\nDATA binary\n";
  for (const float x : {1.0F, 4.0F}) append_bytes(bytes, std::array<float, 10>{x, 2, 3});
  // Repeated, since a reader that forks after using OpenMP deadlocks on its second file.
  for (const char* name : {"first.pcd", "second.pcd"})
    EXPECT_EQ(read_point_cloud(test_directory_.create_file(name, bytes)).points, (Points{{1, 2, 3}, {4, 2, 3}}));
}

TEST_F(InputValidation, ReadsCompressedPcdInFieldMajorOrder) {
  std::string bytes = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nWIDTH 2\nHEIGHT 1\nDATA binary_compressed\n";
  append_bytes(bytes, std::array{12, 24});
  append_bytes(bytes += '\7', std::array{1.0F, 2.0F});
  bytes += "\340\7\7";  // Copies 16 bytes from 8 bytes back.
  EXPECT_EQ(read_point_cloud(test_directory_.create_file("packed.pcd", bytes)).points, (Points{{1, 1, 1}, {2, 2, 2}}));
  bytes.resize(bytes.size() - 3);
  EXPECT_TRUE(throws_input_error([&] { (void)read_point_cloud(test_directory_.create_file("packed.pcd", bytes)); },
                                 "truncated"));
}

TEST_F(InputValidation, EstimatesCameraUpFromOrganizedPcd) {
  for (const double sign : {1.0, -1.0}) {
    std::string text = "FIELDS x y z\nWIDTH 20\nHEIGHT 15\nDATA ascii\n";
    for (int row = -7; row <= 7; ++row) {
      for (int column = -10; column < 10; ++column)
        text += std::format("{} {} {}\n", 0.04 * column, sign * 0.04 * row, sign);
    }
    const RoomInput scan = read_scan_file({.path = test_directory_.create_file("organized.pcd", text)});
    EXPECT_GT(scan.camera_up.value().dot(sign * get_default_up_in_camera().normalized()), 0.99);
  }
}

TEST_F(InputValidation, OffFilesMayHaveCommentsAndJoinedCounts) {
  for (const char* text :
       {"OFF\n3 1 0\n0 0 0\n0 1 0 # note\n1 0 0\n3 0 1 2\n", "OFF3 1 0\n0 0 0\n0 1 0\n1 0 0\n3 0 1 2"}) {
    EXPECT_EQ(compute_bounds(read_mesh(test_directory_.create_file("a.off", text)).vertices).max(),
              Eigen::Vector3d(1, 1, 0))
        << text;
  }
}

TEST(TriangleSoupSdf, AddsNoComponentsAlongConvexEdges) {
  const GridTransform grid = make_blank_observation({0, 0, 0}, 1).grid;
  const Eigen::Affine3d world_from_voxel(grid.world_from_voxel());
  for (const double inset : {0.03, 0.08, 0.13}) {
    const Mesh cuboid = make_box_mesh(Eigen::Vector3d::Constant(50 + inset), Eigen::Vector3d::Constant(70 - inset));
    EXPECT_EQ(ConnectedComponents(compute_soup_sdf(transform_mesh(cuboid, world_from_voxel), grid), VoxelClass::kInside)
                  .count(),
              1)
        << inset;
  }
}

TEST_F(InputValidation, ScanPreservesFacesAndLabels) {
  const auto write_labeled_mesh = [&](const std::string& name, const std::string& property) {
    return test_directory_.create_file(
        name,
        "ply\nformat ascii 1.0\nelement vertex 5\nproperty float x\nproperty float y\nproperty float z\n"
        "property ushort " +
            property +
            "\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
            "0 0 1 5\n0 0 0 2\n3 0 0 2\n3 3 0 2\n0 3 0 0\n4 1 2 3 4\n");
  };
  const RoomInput class_scan =
      read_scannet_scene(find_scene_files(write_labeled_mesh("scene0000_00_vh_clean_2.labels.ply", "label")));
  EXPECT_TRUE(class_scan.has_class_labels);
  EXPECT_EQ(class_scan.faces, (Faces{{1, 2, 3}, {1, 3, 4}}));
  ASSERT_EQ(class_scan.instances.size(), 2);
  EXPECT_EQ(class_scan.instances[0].label, "floor");
  EXPECT_FALSE(class_scan.instances[0].is_object);
  EXPECT_EQ(class_scan.instances[1].label, "chair");
  EXPECT_EQ(class_scan.instances[1].point_indices, std::vector{0});

  const RoomInput instance_scan = read_scan_file({.path = write_labeled_mesh("room.ply", "instance_id")});
  EXPECT_FALSE(instance_scan.has_class_labels);
  EXPECT_EQ(instance_scan.instances.at(1).point_indices, (std::vector{1, 2, 3}));
  write_mesh(make_box_mesh({0, 0, 0}, {3, 3, 3}), test_directory_ / "room.obj");
  EXPECT_EQ(read_scan_file({.path = test_directory_ / "room.obj"}).faces.size(), 12);
}

// With GNU's OpenMP runtime, a forked reader that uses OpenMP deadlocks if the parent process has a thread pool.
TEST_F(InputValidation, ReadsPcdWithEightByteFieldAfterAnOpenMpRegion) {
  std::string bytes =
      "VERSION 0.7\nFIELDS x y z timestamp\nSIZE 4 4 4 8\nTYPE F F F F\nCOUNT 1 1 1 1\nWIDTH 2\nHEIGHT 1\nPOINTS 2\n"
      "DATA binary\n";
  for (const float x : {1.0F, 4.0F}) append_bytes(bytes, std::array<float, 5>{x, 2, 3});
  parallel_for(2, 1, [](std::size_t /*begin*/, std::size_t /*end*/) {});
  EXPECT_EQ(read_point_cloud(test_directory_.create_file("wide.pcd", bytes)).points, (Points{{1, 2, 3}, {4, 2, 3}}));
}

// Without normalization, Assimp hangs on a comment before the vertices and drops a face for a comment line after them.
TEST_F(InputValidation, OffFilesMayHaveCommentsAnywhere) {
  for (const char* text : {"OFF\n4 2 0\n0 0 0\n0 1 0\n1 0 0\n1 1 0\n# faces\n3 0 1 2\n3 1 3 2\n",
                           "OFF\n4 2 0\n0 0 0\n0 1 0\n# note\n1 0 0\n1 1 0\n3 0 1 2\n3 1 3 2\n",
                           "OFF\n# note\n4 2 0\n0 0 0\n0 1 0\n1 0 0\n1 1 0\n3 0 1 2\n3 1 3 2\n"}) {
    ASSERT_EQ(read_mesh(test_directory_.create_file("a.off", text)).faces.size(), 2) << text;
  }
}

TEST_F(InputValidation, ReadsPcdWithRepeatedPaddingAndEightByteFields) {
  // A buffer overflow in the padding fields crashes only with many points.
  constexpr int kPointCount = 20'000;
  std::string bytes = std::format(
      "VERSION 0.7\nFIELDS x y z _ intensity _ timestamp ring _\nSIZE 4 4 4 1 4 1 8 2 1\nTYPE F F F U F U F U U\n"
      "COUNT 1 1 1 4 1 4 1 1 6\nWIDTH {0}\nHEIGHT 1\nPOINTS {0}\nDATA binary\n",
      kPointCount);
  Points expected;
  for (int index = 0; index < kPointCount; ++index) {
    append_bytes(bytes, std::array<float, 10>{static_cast<float>(index), 2, 3});
    expected.emplace_back(index, 2, 3);
  }
  EXPECT_TRUE(read_point_cloud(test_directory_.create_file("padded.pcd", bytes)).points == expected);
}

}  // namespace
}  // namespace whittle::test
