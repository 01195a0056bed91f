
#include <format>

#include "core/base/strings.h"
#include "core/formats/camera_files.h"
#include "core/formats/cloud_files.h"
#include "core/formats/image_files.h"
#include "core/formats/numpy_files.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

using NumericRows = std::vector<std::vector<double>>;

// Returns `rows` formatted with various separators, line endings, decimal marks and `header` styles.
std::vector<std::string> make_format_variants(const NumericRows& rows, const std::string& header) {
  const auto join_rows = [&](const char* separator, const char* row_suffix, const char* row_prefix = "") {
    std::string text;
    for (const std::vector<double>& row : rows)
      text += std::format("{}{}{}", row_prefix, join_values(row, separator), row_suffix);
    return text;
  };
  const auto use_decimal_commas = [](std::string text) {
    std::ranges::replace(text, '.', ',');
    return text;
  };
  return {join_rows(" ", "\n"),
          join_rows("\t", "\r\n"),
          join_rows(",", "\r"),
          join_rows(", ", "],\n", "["),
          join_rows("\",\"", "\"\n", "\""),
          "\xEF\xBB\xBF" + join_rows(";", ";\n\n \t\n"),
          header + "\r\n" + join_rows(",", "\r\n") + ",,\r\n",
          "2027 scan, take 2\n# " + header + "\n" + join_rows("   ", " # fine\n", "  "),
          use_decimal_commas(join_rows(";", "\n")),
          use_decimal_commas(join_rows("\t", "\n"))};
}

TEST(TextFiles, ParsesIntrinsicsInEveryFormatVariant) {
  const TestDirectory test_directory;
  const Intrinsics expected{.fx = 518.5, .fy = 519, .cx = 325.5, .cy = 253.25};
  std::vector<std::string> variants =
      make_format_variants({{518.5, 0, 325.5}, {0, 519, 253.25}, {0, 0, 1}}, "Camera matrix");
  variants.append_range(make_format_variants({{518.5, 519, 325.5, 253.25}}, "fx,fy,cx,cy"));
  variants.insert(variants.end(),
                  {"FX = 518.5\r\nfy: 519\r\n\r\ncx 325.5\r\ncy=253.25", "cx,cy,fx,fy\n325.5,253.25,518.5,519"});
  for (const std::string& text : variants)
    EXPECT_EQ(read_camera(test_directory.create_file("k.txt", text)).intrinsics, expected) << text;
  for (const std::string text : {"\xEF\xBB\xBF{\"intrinsic_matrix\": [518.5, 0, 0, 0, 519, 0, 325.5, 253.25, 1]}\r\n",
                                 "Our camera\r\n\r\n{\"fx\": 518.5, \"fy\": 519, \"ppx\": 325.5, \"ppy\": 253.25}",
                                 "[[518.5, 0, 325.5], [0, 519, 253.25], [0, 0, 1]]"}) {
    EXPECT_EQ(read_camera(test_directory.create_file("k.JSON", text)).intrinsics, expected) << text;
  }
}

TEST(TextFiles, ParsesPosesInEveryFormatVariant) {
  const TestDirectory test_directory;
  const Eigen::Matrix4d expected{{0.28, -0.96, 0, 1.5}, {0.96, 0.28, 0, -2}, {0, 0, 1, 3e-5}, {0, 0, 0, 1}};
  std::vector<std::string> variants =
      make_format_variants({{0.28, -0.96, 0, 1.5}, {0.96, 0.28, 0, -2}, {0, 0, 1, 3e-5}, {0, 0, 0, 1}}, "Pose");
  variants.append_range(make_format_variants({{1.5, -2, 3e-5, 0, 0, 0.6, 0.8}}, "tx,ty,tz,qx,qy,qz,qw"));
  variants.emplace_back("time,tx,ty,tz,qw,qx,qy,qz\n7.5,+1.5,-2,3E-5,0.8,0,0,0.6");
  for (const std::string& text : variants)
    EXPECT_TRUE(read_tracked_pose(test_directory.create_file("pose.txt", text)).matrix().isApprox(expected)) << text;
}

TEST(TextFiles, ParsesPointsInEveryFormatVariant) {
  const TestDirectory test_directory;
  const Points expected{{512345.678, 5412345.678, -3}, {1, 2.5, 3}};
  std::vector<std::string> variants = make_format_variants(
      {{512345.678, 5412345.678, -3, 0.5, 255, 0, 10}, {NAN, NAN, NAN, 0, 0, 0, 0}, {1, 2.5, 3, 0.25, 1, 2, 3}},
      "X,Y,Z,I,R,G,B");
  variants.insert(variants.end(), {"id,r,g,b,x,y,z\n1,255,0,10,512345.678,5412345.678,-3\n2,1,2,3,1,2.5,3",
                                   "2\n512345.678 5412345.678 -3 255 0 10 leg\n1 2.5 3 1 2 3 seat\n"});
  for (const std::string& text : variants) {
    const PointCloud cloud = read_point_cloud(test_directory.create_file("cloud.XYZ", text));
    EXPECT_EQ(cloud.points, expected) << text;
    EXPECT_EQ(cloud.colors, (std::vector<Rgb>{{255, 0, 10}, {1, 2, 3}})) << text;
  }
  EXPECT_EQ(read_point_cloud(test_directory.create_file("n.xyz", "1 2 3 0 0 1\n4 5 6 0 1 0")).normals,
            (Points{{0, 0, 1}, {0, 1, 0}}));
}

TEST(TextFiles, ErrorIdentifiesAmbiguousOrMalformedInput) {
  const TestDirectory test_directory;
  EXPECT_TRUE(throws_input_error(
      [&] { (void)read_point_cloud(test_directory.create_file("a.xyz", "1 2 3\r\n\r\n4 five 6\r\n")); }, "line 3"));
  EXPECT_TRUE(throws_input_error(
      [&] { (void)read_point_cloud(test_directory.create_file("a.xyz", "1,5,2,3\n4,5,6\n")); }, "point 2"));
  EXPECT_TRUE(throws_input_error(
      [&] {
        (void)read_point_cloud(test_directory.create_file("a.xyz", std::string("\xFF\xFE"
                                                                               "1\0",
                                                                               4)));
      },
      "UTF-16"));
  EXPECT_TRUE(throws_input_error([&] { (void)read_camera(test_directory.create_file("k.txt", "525 525 320")); },
                                 "no intrinsics"));
  EXPECT_TRUE(
      throws_input_error([&] { (void)read_pose(test_directory.create_file("p.txt", "0 0 0 1 5 6 7")); }, "quaternion"));
  EXPECT_TRUE(throws_input_error(
      [&] {
        (void)read_tracked_pose(
            test_directory.create_file("p.txt", "-inf -inf -inf -inf\n-inf -inf -inf -inf\n-inf -inf -inf -inf\n"));
      },
      "lost"));
}

TEST(NpyFiles, ReadsDepthInAnyDtypeAndMemoryOrder) {
  const TestDirectory test_directory;
  const auto decode_depth = [&](const std::string& bytes) {
    return read_depth(test_directory.create_file("depth.npy", bytes), 2).pixels;
  };
  const std::vector<float> expected{0, 1, 128, 0, 2, 3};
  const std::string complete_npy =
      encode_npy("<u2", {2, 3}, std::as_bytes(std::span<const std::uint16_t>({{0, 2, 256, 65535, 4, 6}})));
  EXPECT_EQ(decode_depth(complete_npy), expected);
  EXPECT_EQ(decode_depth(encode_npy(">u2", {2, 3, 1},
                                    std::as_bytes(std::span<const std::uint16_t>({{0, 512, 1, 65535, 1024, 1536}})))),
            expected);
  std::string fortran_order_npy =
      encode_npy("<f8", {2, 3}, std::as_bytes(std::span<const double>({{NAN, -1, 2, 4, 256, 6}})));
  EXPECT_EQ(decode_depth(fortran_order_npy.replace(fortran_order_npy.find("False"), 5, "True ")), expected);
  EXPECT_TRUE(throws_input_error([&] { decode_depth(complete_npy.substr(0, complete_npy.size() - 1)); }, "truncated"));
  EXPECT_TRUE(throws_input_error([&] { decode_depth(encode_npy("<f4", {999999999, 999999999}, {})); }, "truncated"));
  EXPECT_TRUE(throws_input_error([&] { decode_depth(encode_npy("|O", {2, 3}, {})); }, "array of |O"));
}

}  // namespace
}  // namespace whittle::test
