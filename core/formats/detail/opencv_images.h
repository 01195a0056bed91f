#pragma once

#include <opencv2/core.hpp>

#include "core/geometry/image.h"

namespace whittle {

/// Returns a matrix of the OpenCV `type` that shares the pixels of `image`.
template <typename Pixel>
[[nodiscard]] cv::Mat make_mat_view(const Image<Pixel>& image, int type) {
  return {image.height, image.width, type, const_cast<Pixel*>(image.pixels.data())};
}

template <typename Pixel>
[[nodiscard]] Image<Pixel> copy_to_image(const cv::Mat& matrix) {
  Image<Pixel> image(matrix.cols, matrix.rows);
  matrix.copyTo(make_mat_view(image, matrix.type()));
  return image;
}

/// Decodes `bytes` with the `cv::imread` `flags`. If `exif` is not null, it receives the EXIF block, if there is one.
/// Throws `InputError` with `name` if `bytes` is not an image or has too many pixels.
[[nodiscard]] cv::Mat decode_image(std::string_view bytes, const std::string& name, int flags,
                                   std::string* exif = nullptr);

}  // namespace whittle
