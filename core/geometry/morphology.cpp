#include "core/geometry/morphology.h"

#include <numbers>

namespace whittle {
namespace {

PixelComponent extract_pixel_component(Mask& mask, const Eigen::Vector2i& seed) {
  static const std::array<Eigen::Vector2i, 8> kNeighborOffsets{
      {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}}};
  PixelComponent component{.pixels = {seed}, .parent_indices = {-1}};
  mask(seed.x(), seed.y()) = 0;
  for (int i = 0; i < std::ssize(component.pixels); ++i) {
    for (const Eigen::Vector2i& offset : kNeighborOffsets) {
      const Eigen::Vector2i neighbor = component.pixels[i] + offset;
      if (mask.get_pixel_or(neighbor.x(), neighbor.y(), 0) == 0) continue;
      mask(neighbor.x(), neighbor.y()) = 0;
      component.pixels.push_back(neighbor);
      component.parent_indices.push_back(i);
    }
  }
  return component;
}

}  // namespace

Eigen::AlignedBox2i compute_bounds(const Mask& mask) {
  Eigen::AlignedBox2i box;
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) {
      if (mask(x, y) != 0) box.extend(Eigen::Vector2i(x, y));
    }
  }
  return box;
}

Mask dilate_mask(const Mask& mask) {
  Mask row_dilated = mask;
  for (int y = 0; y < mask.height; ++y) {
    const std::uint8_t* source = &mask(0, y);
    std::uint8_t* target = &row_dilated(0, y);
    const int width = mask.width;
    for (int x = 1; x < width; ++x) target[x] |= source[x - 1];
    for (int x = 1; x < width; ++x) target[x - 1] |= source[x];
  }
  Mask result = row_dilated;
  const std::ptrdiff_t row_stride = mask.width;
  const std::ptrdiff_t pixel_count = std::ssize(mask.pixels);
  const std::uint8_t* source = row_dilated.pixels.data();
  std::uint8_t* target = result.pixels.data();
  for (std::ptrdiff_t i = row_stride; i < pixel_count; ++i) target[i] |= source[i - row_stride];
  for (std::ptrdiff_t i = row_stride; i < pixel_count; ++i) target[i - row_stride] |= source[i];
  return result;
}

Image<float> compute_distance_transform(const Mask& mask) {
  Image<float> distance(mask.width, mask.height);
  const auto propagate_distance = [&](int x, int y, int visited_offset) {
    const float axial_distance =
        std::min(distance.get_pixel_or(x + visited_offset, y, 0), distance.get_pixel_or(x, y + visited_offset, 0));
    const float diagonal_distance = std::min(distance.get_pixel_or(x - 1, y + visited_offset, 0),
                                             distance.get_pixel_or(x + 1, y + visited_offset, 0));
    return std::min(axial_distance + 1, diagonal_distance + std::numbers::sqrt2_v<float>);
  };
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) {
      if (mask(x, y) != 0) distance(x, y) = propagate_distance(x, y, -1);
    }
  }
  for (int y = mask.height - 1; y >= 0; --y) {
    for (int x = mask.width - 1; x >= 0; --x) {
      if (mask(x, y) != 0) distance(x, y) = std::min(distance(x, y), propagate_distance(x, y, 1));
    }
  }
  return distance;
}

std::vector<PixelComponent> find_pixel_components(Mask mask) {
  std::vector<PixelComponent> components;
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) {
      if (mask(x, y) != 0) components.push_back(extract_pixel_component(mask, {x, y}));
    }
  }
  return components;
}

}  // namespace whittle
