#include <zlib.h>
#include <bit>
#include <format>
#include <opencv2/imgcodecs.hpp>
#include "core/base/file_system.h"
#include "core/formats/camera_files.h"
#include "core/formats/image_files.h"
#include "core/formats/photo_files.h"
#include "tests/core/formats/input_validation_fixture.h"

namespace whittle::test {
namespace {

namespace fs = std::filesystem;

TEST_F(InputValidation, ReadsDepthFromRedChannelOrAllChannels) {
  for (const double blue_green_value : {0.0, 2000.0}) {
    const fs::path path =
        write_matrix("depth.png", cv::Mat(1, 1, CV_16UC3, cv::Scalar(blue_green_value, blue_green_value, 2000)));
    EXPECT_EQ(read_depth(path, 1000).pixels, std::vector{2.0F});
  }
}

TEST_F(InputValidation, LabelImageRequiresMaskId) {
  for (const auto& [type, other_id] : {std::pair{CV_8U, 2}, std::pair{CV_8U, 255}, std::pair{CV_16U, 5002}}) {
    cv::Mat labels(32, 32, type, cv::Scalar(0));
    labels(cv::Rect(3, 3, 12, 12)) = other_id;
    labels(cv::Rect(4, 4, 10, 10)) = 1;
    const fs::path path = write_matrix("labels.png", labels);
    EXPECT_TRUE(throws_input_error([&] { (void)read_mask(path); }, std::format("0, 1, {}; choose", other_id)));
    EXPECT_EQ(std::ranges::count(read_mask(path, 1).pixels, 1), 100);
    EXPECT_TRUE(throws_input_error([&] { (void)read_mask(path, 7); }, "no pixel of value 7"));
  }
}

TEST_F(InputValidation, MaskIdOfPalettePngIsPaletteIndex) {
  std::string png = encode_png(Image<Rgb>(1, 1)).substr(0, 8);
  const auto append_chunk = [&](const std::string& chunk) {
    append_bytes(png, std::byteswap(static_cast<std::uint32_t>(chunk.size() - 4)));
    png += chunk;
    const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size());
    append_bytes(png, std::byteswap(static_cast<std::uint32_t>(checksum)));
  };
  const std::array<Bytef, 5> row{0, 0, 1, 2, 2};  // The filter type, and four indices.
  std::string data(64, '\0');
  uLongf size = data.size();
  compress(reinterpret_cast<Bytef*>(data.data()), &size, row.data(), row.size());
  append_chunk(std::string("IHDR\0\0\0\4\0\0\0\1\10\3\0\0\0", 17));
  append_chunk(std::string("PLTE\0\0\0\200\0\0\0\200\0", 13));
  append_chunk("IDAT" + data.substr(0, size));
  append_chunk("IEND");
  EXPECT_EQ(read_mask(test_directory_.create_file("voc.png", png), 2).pixels, (std::vector<std::uint8_t>{0, 0, 1, 1}));
}

TEST_F(InputValidation, AntiAliasedAndJpegMasksAreNotLabelImages) {
  for (const double edge_width : {0.01, 1.0, 6.0}) {
    cv::Mat disk(96, 96, CV_8U);
    disk.forEach<std::uint8_t>([&](std::uint8_t& value, const int* pixel) {
      const double signed_distance = 30 - std::hypot(pixel[0] - 47.3, pixel[1] - 45.1);
      value = cv::saturate_cast<std::uint8_t>(255 * (0.5 + (signed_distance / edge_width)));
    });
    for (const char* name : {"disk.png", "disk.jpg"}) {
      const auto pixel_count = std::ranges::count(read_mask(write_matrix(name, disk)).pixels, 1);
      EXPECT_NEAR(static_cast<double>(pixel_count), 2827, 20) << name << edge_width;
    }
  }
}

// Returns an EXIF block with a 50 mm lens, 200 pixels per millimeter on the sensor, and `width` by `height` pixels.
std::string make_focal_plane_exif(int width, int height) {
  std::string exif_block("II*\0\x08\0\0\0", 8);
  for (const int value_16bit :
       {1, 0x8769, 4,     1, 0,      26, 0, 0, 0,      4, 0x920A, 3, 1, 0, 50,   0, 0xA002, 3,
        1, 0,      width, 0, 0xA003, 3,  1, 0, height, 0, 0xA20E, 3, 1, 0, 5080, 0, 0,      0}) {
    append_bytes(exif_block, static_cast<std::uint16_t>(value_16bit));
  }
  return exif_block;
}

TEST_F(InputValidation, IgnoresFocalPlaneResolutionOfResizedPhoto) {
  const auto read_intrinsics = [&](int width, int height) {
    std::string exif_block = make_focal_plane_exif(width, height);
    const std::vector metadata_blocks{cv::Mat(1, static_cast<int>(exif_block.size()), CV_8U, exif_block.data())};
    const fs::path path = test_directory_ / "photo.jpg";
    cv::imwriteWithMetadata(path.string(), cv::Mat(800, 1200, CV_8U, cv::Scalar(9)), {cv::IMAGE_METADATA_EXIF},
                            metadata_blocks);
    return read_photo_file(path).intrinsics;
  };
  EXPECT_NEAR(read_intrinsics(4800, 3200).value().fx, 2500, 1);
  EXPECT_FALSE(read_intrinsics(1200, 800));
}

TEST_F(InputValidation, DetectsMaskOrientationFromPhotoEdges) {
  PhotoFile photo;
  photo.image = Image<Rgb>(60, 40);
  photo.orientation = 3;
  Mask upright_mask(60, 40);
  for (int i = 0; i < 300; ++i) upright_mask(5 + (i % 20), 5 + (i / 20)) = 1;
  Mask rotated_mask = upright_mask;
  std::ranges::reverse(rotated_mask.pixels);
  EXPECT_TRUE(throws_input_error([&] { (void)fit_mask_to_photo(rotated_mask, photo, "mask"); }, "save both upright"));
  std::ranges::transform(upright_mask.pixels, photo.image.pixels.begin(),
                         [](int value) { return value > 0 ? Rgb{200, 0, 0} : Rgb{}; });
  EXPECT_EQ(fit_mask_to_photo(rotated_mask, photo, "mask").pixels, upright_mask.pixels);
  EXPECT_EQ(fit_mask_to_photo(upright_mask, photo, "mask").pixels, upright_mask.pixels);
}

}  // namespace
}  // namespace whittle::test
