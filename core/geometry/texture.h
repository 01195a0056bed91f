#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/geometry/image.h"

namespace whittle {

struct Texture {
  Image<Rgb> image;
  /// Three texture coordinates per face, in [0, 1], with the origin at the top left.
  std::vector<Eigen::Vector2f> corner_uvs;
};

}  // namespace whittle
