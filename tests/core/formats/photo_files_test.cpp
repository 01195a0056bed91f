#include "core/formats/photo_files.h"

#include <opencv2/imgcodecs.hpp>
#include <regex>

#include "core/base/file_system.h"
#include "core/formats/image_files.h"
#include "core/input/model_store.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

namespace fs = std::filesystem;

// Returns an image of `dark_value` whose top-left quadrant is `light_value`.
cv::Mat make_quadrant_image(int type, double dark_value, double light_value) {
  cv::Mat image(64, 96, type, cv::Scalar::all(dark_value));
  image(cv::Rect(0, 0, 48, 32)) = cv::Scalar::all(light_value);
  return image;
}

std::string encode_test_image(const cv::Mat& image, const std::string& extension) {
  std::vector<std::uint8_t> bytes;
  cv::imencode(extension, image, bytes);
  return {bytes.begin(), bytes.end()};
}

// Returns an EXIF block with `orientation` and the 35 mm equivalent focal length `focal_mm`.
std::string make_exif_block(int orientation, int focal_mm) {
  std::string block("II*\0\x08\0\0\0", 8);
  const auto append_values = [&](std::initializer_list<int> values) {
    for (const int value : values) append_bytes(block, static_cast<std::uint16_t>(value));
  };
  append_values({2, 0x0112, 3, 1, 0, orientation, 0, 0x8769, 4, 1, 0, 38, 0, 0, 0});
  append_values({1, 0xA405, 3, 1, 0, focal_mm, 0, 0, 0});
  return block;
}

std::string insert_exif(std::string jpeg, const std::string& block) {
  const std::size_t size = block.size() + 8;
  return jpeg.insert(2, std::string("\xFF\xE1") + static_cast<char>(size / 256) + static_cast<char>(size % 256) +
                            std::string("Exif\0\0", 6) + block);
}

testing::AssertionResult matches_quadrant_image(const PhotoFile& photo) {
  if (photo.original_size != Eigen::Vector2i(96, 64))
    return testing::AssertionFailure() << "the size is " << photo.original_size.transpose();
  for (int quadrant_index = 0; quadrant_index < 4; ++quadrant_index) {
    const Eigen::Array3f actual =
        to_float_channels(photo.image(24 + (48 * (quadrant_index % 2)), 16 + (32 * (quadrant_index / 2))));
    if ((actual - (quadrant_index == 0 ? 200 : 50)).abs().maxCoeff() > 3)
      return testing::AssertionFailure() << "quadrant " << quadrant_index << " is " << actual[0];
  }
  return testing::AssertionSuccess();
}

TEST(PhotoFiles, DecodesIdenticallyInEveryBitDepthAndFormat) {
  const TestDirectory test_directory;
  for (const std::string extension : {".png", ".tif"}) {
    for (const int channel_count : {1, 3}) {
      for (const auto& [depth, value_scale] :
           {std::pair{CV_8U, 1.0}, std::pair{CV_16U, 257.0}, std::pair{CV_16U, 16.06}}) {
        const std::string bytes = encode_test_image(
            make_quadrant_image(CV_MAKETYPE(depth, channel_count), 50 * value_scale, 200 * value_scale), extension);
        EXPECT_TRUE(matches_quadrant_image(read_photo_file(test_directory.create_file("named wrongly.JPG", bytes))))
            << extension << channel_count << ' ' << value_scale;
      }
    }
  }
  EXPECT_TRUE(matches_quadrant_image(read_photo_file(
      test_directory.create_file("a.webp", encode_test_image(make_quadrant_image(CV_8UC3, 50, 200), ".webp")))));
  const cv::Mat linear_image = make_quadrant_image(CV_32FC1, std::pow(50 / 255.0, 2.2), std::pow(200 / 255.0, 2.2));
  EXPECT_TRUE(matches_quadrant_image(
      read_photo_file(test_directory.create_file("light.tif", encode_test_image(linear_image, ".tif")))));
}

TEST(PhotoFiles, TransparentBackgroundYieldsAlphaMask) {
  const TestDirectory test_directory;
  cv::Mat image(64, 96, CV_8UC4, cv::Scalar(9, 9, 9, 0));
  image(cv::Rect(0, 0, 48, 32)) = cv::Scalar(10, 20, 200, 255);
  const PhotoFile photo = read_photo_file(test_directory.create_file("cut-out.png", encode_test_image(image, ".png")));
  EXPECT_EQ(photo.image(5, 5), (Rgb{200, 20, 10}));
  EXPECT_EQ(photo.image(90, 60), (Rgb{255, 255, 255}));
  EXPECT_EQ(std::ranges::count(photo.alpha_mask.pixels, 1), 48 * 32);
  image = cv::Scalar(10, 20, 200, 255);
  EXPECT_TRUE(
      read_photo_file(test_directory.create_file("opaque.png", encode_test_image(image, ".png"))).alpha_mask.empty());
}

TEST(PhotoFiles, AppliesExifOrientationLikeOpenCvAndReadsFocalLength) {
  const TestDirectory test_directory;
  for (int orientation = 1; orientation <= 8; ++orientation) {
    const fs::path path = test_directory.create_file(
        "turned.jpg", insert_exif(encode_test_image(make_quadrant_image(CV_8UC3, 50, 200), ".jpg"),
                                  make_exif_block(orientation, 52)));
    const PhotoFile photo = read_photo_file(path);
    const cv::Mat expected = cv::imread(path.string(), cv::IMREAD_COLOR_RGB);
    ASSERT_EQ(photo.original_size, Eigen::Vector2i(expected.cols, expected.rows));
    EXPECT_TRUE(std::equal(expected.datastart, expected.dataend, photo.image.pixels.front().data())) << orientation;
    EXPECT_NEAR(photo.intrinsics.value().fx, 52 / 36.0 * 96, 0.1);
  }
}

TEST(PhotoFiles, AcceptsJpegExifMarkerInWebp) {
  const TestDirectory test_directory;
  std::string block = std::string("Exif\0\0", 6) + make_exif_block(6, 52);
  const std::vector metadata_blocks{cv::Mat(1, static_cast<int>(block.size()), CV_8U, block.data())};
  std::vector<std::uint8_t> bytes;
  ASSERT_TRUE(cv::imencodeWithMetadata(".webp", make_quadrant_image(CV_8UC3, 50, 200), {cv::IMAGE_METADATA_EXIF},
                                       metadata_blocks, bytes));
  const PhotoFile photo =
      read_photo_file(test_directory.create_file("a.webp", std::string(bytes.begin(), bytes.end())));
  EXPECT_EQ(photo.original_size, Eigen::Vector2i(64, 96));
  EXPECT_TRUE(photo.intrinsics);
}

TEST(PhotoFiles, RejectsImageTooNarrowAfterDownscaling) {
  const TestDirectory test_directory;
  const fs::path path =
      test_directory.create_file("strip.png", encode_test_image(cv::Mat(20, 40'000, CV_8U, cv::Scalar(9)), ".png"));
  EXPECT_TRUE(throws_input_error([&] { (void)read_photo_file(path); }, "too narrow"));
}

TEST(PhotoFiles, IgnoresInvalidExif) {
  const TestDirectory test_directory;
  const std::string jpeg = encode_test_image(make_quadrant_image(CV_8UC3, 50, 200), ".jpg");
  for (const std::string& block :
       {make_exif_block(77, 0), make_exif_block(0, 60'000), make_exif_block(1, 50).substr(0, 30),
        std::string("II*\0\xFF\xFF\xFF\x7F", 8), std::string(200, '\xFF'), std::string()}) {
    const PhotoFile photo = read_photo_file(test_directory.create_file("broken.jpg", insert_exif(jpeg, block)));
    EXPECT_TRUE(matches_quadrant_image(photo));
    EXPECT_FALSE(photo.intrinsics);
  }
  EXPECT_TRUE(throws_input_error(
      [&] { (void)read_photo_file(test_directory.create_file("cut.jpg", jpeg.substr(0, 90))); }, "truncated"));
}

TEST(ImageFiles, RejectsExcessivePixelCountBeforeDecoding) {
  const TestDirectory test_directory;
  EXPECT_TRUE(throws_input_error(
      [&] { (void)read_photo(test_directory.create_file("vast.pgm", "P5 30000 20000 255 abc")); }, "30000x20000"));
  EXPECT_TRUE(throws_input_error(
      [&] { (void)read_photo(test_directory.create_file("phone.pgm", "P5 9248 6936 255 abc")); }, "truncated"));
  EXPECT_NO_THROW(cv::Mat(9000, 9000, CV_8U).release());
}

TEST(ImageFiles, WriteRejectsNonImageExtension) {
  const TestDirectory test_directory;
  EXPECT_TRUE(throws_input_error([&] { write_image(Mask(4, 4), test_directory / "mask.txt"); }, "end in .png"));
  EXPECT_TRUE(throws_input_error([&] { write_image(Mask(4, 4), test_directory / "mask"); }, "end in .png"));
}

TEST(PhotoFiles, FitsMaskAtAnyScaleOrInStoredOrientation) {
  Mask landscape_mask(90, 60);
  landscape_mask(0, 0) = landscape_mask(1, 0) = landscape_mask(0, 1) = landscape_mask(1, 1) = 1;
  EXPECT_EQ(fit_mask_to_size(landscape_mask, {180, 120}, "it")(1, 1), 1);
  EXPECT_EQ(fit_mask_to_size(landscape_mask, {60, 90}, "it", 6)(59, 0), 1);
  EXPECT_TRUE(throws_input_error([&] { (void)fit_mask_to_size(landscape_mask, {60, 90}, "it"); }, "aspect ratio"));
}

// Uses a local directory as the hub.
class ModelStoreTest : public testing::Test {
 protected:
  static constexpr HubModel kModel{.owner = "owner",
                                   .name = "model",
                                   .purpose = "testing",
                                   .byte_count = 3,
                                   .sha256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"};

  void publish_model(const std::string& bytes) const {
    fs::create_directories(test_directory_ / "owner/model/resolve/main");
    (void)test_directory_.create_file("owner/model/resolve/main/model.safetensors", bytes);
  }
  [[nodiscard]] ModelStore make_store(DownloadPolicy download_policy) const {
    return {test_directory_ / "cache", download_policy,
            "file://" + std::regex_replace((test_directory_ / "").string(), std::regex(" "), "%20")};
  }

  TestDirectory test_directory_;
};

TEST_F(ModelStoreTest, DiscardsTruncatedCorruptOversizedOrCanceledDownload) {
  const ModelStore downloading_store = make_store(DownloadPolicy::kOnFirstUse);
  EXPECT_TRUE(throws_input_error([&] { (void)downloading_store.resolve_model_path(kModel); }, "whittle fetch"));
  for (const auto& [bytes, expected_message] :
       {std::pair{"ab", "truncated"}, std::pair{"abd", "checksum"}, std::pair{"abcd", "larger"}}) {
    publish_model(bytes);
    EXPECT_TRUE(throws_input_error([&] { (void)downloading_store.resolve_model_path(kModel); }, expected_message));
  }
  publish_model("abc");
  EXPECT_THROW(downloading_store.fetch_model(kModel, [](double) { throw CanceledError(); }), CanceledError);
  EXPECT_FALSE(fs::exists(test_directory_ / "cache"));
}

TEST_F(ModelStoreTest, DownloadsOnceAndOnlyIfPolicyAllows) {
  publish_model("abc");
  EXPECT_TRUE(throws_input_error([&] { (void)make_store(DownloadPolicy::kOnRequest).resolve_model_path(kModel); },
                                 "has not been downloaded"));
  const fs::path file = make_store(DownloadPolicy::kOnFirstUse).resolve_model_path(kModel);
  publish_model("xyz");
  EXPECT_EQ(read_file(make_store(DownloadPolicy::kOnFirstUse).resolve_model_path(kModel), 9), "abc");
  fs::resize_file(file, 2);
  EXPECT_TRUE(throws_input_error([&] { (void)make_store(DownloadPolicy::kNever).resolve_model_path(kModel); },
                                 "file is truncated"));
}

}  // namespace
}  // namespace whittle::test
