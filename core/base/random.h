#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <numbers>
#include <random>

namespace whittle {

inline constexpr double kPi = std::numbers::pi;
inline constexpr double kDegree = kPi / 180;

/// A seeded random number generator with the distributions that Whittle samples.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  double sample_uniform(double low = 0, double high = 1) { return low + (high - low) * uniform_distribution_(engine_); }
  double sample_normal(double standard_deviation = 1) { return standard_deviation * normal_distribution_(engine_); }
  bool sample_bernoulli(double probability) { return sample_uniform() < probability; }
  /// Returns a uniformly distributed integer in [`low`, `high`], inclusive.
  int sample_integer(int low, int high) { return std::uniform_int_distribution(low, high)(engine_); }
  Eigen::Vector3d sample_normal_vector(double standard_deviation = 1) {
    return {sample_normal(standard_deviation), sample_normal(standard_deviation), sample_normal(standard_deviation)};
  }
  std::mt19937_64& engine() { return engine_; }

 private:
  std::mt19937_64 engine_;
  std::uniform_real_distribution<double> uniform_distribution_;
  std::normal_distribution<double> normal_distribution_;
};

}  // namespace whittle
