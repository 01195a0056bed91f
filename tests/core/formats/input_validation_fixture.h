#pragma once

#include <opencv2/imgcodecs.hpp>

#include "core/formats/notices.h"
#include "core/input/source.h"
#include "tests/support.h"

namespace whittle::test {

/// Writes input files to a temporary directory, and collects the notices of their readers.
class InputValidation : public testing::Test {
 protected:
  [[nodiscard]] std::filesystem::path write_matrix(const std::string& name, const cv::Mat& image) const {
    std::filesystem::create_directories((test_directory_ / name).parent_path());
    cv::imwrite((test_directory_ / name).string(), image);
    return test_directory_ / name;
  }

  // A 64x48 depth image of a wall 2 m away, in millimeters.
  [[nodiscard]] FrameSource make_frame_source() const {
    FrameSource source;
    source.depth = write_matrix("depth.png", cv::Mat(48, 64, CV_16U, cv::Scalar(2000)));
    source.depth_scale = 1000;
    source.intrinsics = Intrinsics::make_centered(50, 64, 48);
    return source;
  }

  [[nodiscard]] bool has_notice(std::string_view substring) const {
    return std::ranges::any_of(collector_.notices(), [&](const std::string& text) { return text.contains(substring); });
  }

  TestDirectory test_directory_;
  NoticeCollector collector_;
};

}  // namespace whittle::test
