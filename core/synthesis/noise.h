#pragma once

#include <Eigen/Core>
#include <cstdint>

#include "core/base/random.h"

namespace whittle {

/// Returns deterministic value noise in [0, 1] at `position`, on a lattice with unit spacing.
[[nodiscard]] inline float evaluate_value_noise(const Eigen::Vector3f& position) {
  const Eigen::Array3f cell_origin = position.array().floor();
  const Eigen::Array3f fraction = position.array() - cell_origin;
  const Eigen::Array3f t = fraction.square() * (3 - 2 * fraction);
  const Eigen::Array3<std::uint32_t> cell = cell_origin.cast<int>().cast<std::uint32_t>();
  const auto hash_corner = [&](std::uint32_t x, std::uint32_t y, std::uint32_t z) {
    std::uint32_t hash =
        ((cell.x() + x) * 0x8DA6B343U) ^ ((cell.y() + y) * 0xD8163841U) ^ ((cell.z() + z) * 0xCB1AB31FU);
    hash = (hash ^ (hash >> 15U)) * 0x2C1B3C6DU;
    return static_cast<float>(hash >> 8U) / (1U << 24U);
  };
  const auto interpolate = [](float a, float b, float weight) { return a + (weight * (b - a)); };
  const auto interpolate_x = [&](std::uint32_t y, std::uint32_t z) {
    return interpolate(hash_corner(0, y, z), hash_corner(1, y, z), t.x());
  };
  return interpolate(interpolate(interpolate_x(0, 0), interpolate_x(1, 0), t.y()),
                     interpolate(interpolate_x(0, 1), interpolate_x(1, 1), t.y()), t.z());
}

/// `evaluate_value_noise` over world space, with a period of `period_m` and a random phase.
class SpatialNoise {
 public:
  SpatialNoise(double period_m, Random& random) : frequency_(1 / period_m), offset_(random.sample_normal_vector(100)) {}
  double operator()(const Eigen::Vector3d& point) const {
    return evaluate_value_noise(((frequency_ * point) + offset_).cast<float>());
  }

 private:
  double frequency_;
  Eigen::Vector3d offset_;
};

}  // namespace whittle
