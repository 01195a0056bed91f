#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace whittle {

/// A row-major image with its origin at the top left. Pixel centers are at integer coordinates.
template <typename Pixel>
struct Image {
  int width = 0;
  int height = 0;
  std::vector<Pixel> pixels;

  Image() = default;
  Image(int column_count, int row_count, Pixel fill_value = {})
      : width(column_count),
        height(row_count),
        pixels(static_cast<std::size_t>(column_count) * row_count, fill_value) {}

  [[nodiscard]] bool empty() const { return pixels.empty(); }
  [[nodiscard]] bool contains(int x, int y) const { return x >= 0 && y >= 0 && x < width && y < height; }
  Pixel& operator()(int x, int y) { return pixels[(static_cast<std::size_t>(y) * width) + x]; }
  const Pixel& operator()(int x, int y) const { return pixels[(static_cast<std::size_t>(y) * width) + x]; }
  [[nodiscard]] Pixel get_pixel_or(int x, int y, Pixel border_value) const {
    return contains(x, y) ? (*this)(x, y) : border_value;
  }
};

/// A binary image, with values zero and one.
using Mask = Image<std::uint8_t>;
using Rgb = std::array<std::uint8_t, 3>;

[[nodiscard]] inline Eigen::Array3f to_float_channels(const Rgb& color) {
  return Eigen::Array3<std::uint8_t>(color.data()).cast<float>();
}
/// Rounds `channels` and clamps them to [0, 255].
[[nodiscard]] inline Rgb to_rgb(const Eigen::Array3f& channels) {
  const Eigen::Array3<std::uint8_t> bytes = channels.round().max(0.0F).min(255.0F).cast<std::uint8_t>();
  return {bytes[0], bytes[1], bytes[2]};
}

/// Returns the bilinear interpolation of `image` at (`x`, `y`), or `border_value` outside the image.
[[nodiscard]] inline float sample_bilinear(const Image<float>& image, float x, float y, float border_value) {
  if (!(x >= 0 && y >= 0 && x < static_cast<float>(image.width - 1) && y < static_cast<float>(image.height - 1))) {
    return border_value;
  }
  const int column = static_cast<int>(x);
  const int row = static_cast<int>(y);
  const float s = x - static_cast<float>(column);
  const float t = y - static_cast<float>(row);
  const float top = image(column, row) + (s * (image(column + 1, row) - image(column, row)));
  const float bottom = image(column, row + 1) + (s * (image(column + 1, row + 1) - image(column, row + 1)));
  return top + (t * (bottom - top));
}

}  // namespace whittle
