#include "core/synthesis/materials.h"

#include <Eigen/Geometry>

#include "core/synthesis/noise.h"

namespace whittle {
namespace {

using Pattern = Material::Pattern;

float sample_log_uniform(Random& random, double min_value, double max_value) {
  return static_cast<float>(std::exp(random.sample_uniform(std::log(min_value), std::log(max_value))));
}

// Furniture is mostly white, black, gray or brown.
Eigen::Array3f sample_furniture_color(Random& random) {
  const auto lightness = static_cast<float>(std::pow(random.sample_uniform(0.13, 0.97), 2.2));
  const double variant_sample = random.sample_uniform();
  const Eigen::Array3d tint = random.sample_normal_vector(variant_sample < 0.35 ? 0.07 : 0.25).array().exp();
  if (variant_sample < 0.35) return (lightness * tint.cast<float>()).min(0.95F);
  if (variant_sample < 0.6)
    return lightness * Eigen::Array3d(1, 0.55, 0.25).pow(random.sample_uniform(0.3, 1.5)).cast<float>();
  const Eigen::Array3d hue = random.sample_normal_vector(random.sample_uniform(0.3, 1.4)).array().exp();
  return lightness * (hue / hue.maxCoeff()).cast<float>();
}

Eigen::Vector3f sample_pattern_frequencies(Pattern pattern, Random& random) {
  if (pattern == Pattern::kGrain)
    return sample_log_uniform(random, 25, 120) * Eigen::Vector3f(1, 1, sample_log_uniform(random, 0.02, 0.2));
  return Eigen::Vector3f::Constant(pattern == Pattern::kWeave ? sample_log_uniform(random, 70, 260)
                                                              : sample_log_uniform(random, 4, 40));
}

float evaluate_square_wave(float coordinate) { return coordinate - std::floor(coordinate) < 0.45F ? 1.0F : 0.0F; }

float compute_pattern_weight(Pattern pattern, const Eigen::Vector3f& pattern_point) {
  switch (pattern) {
    case Pattern::kSolid:
      return 0;
    case Pattern::kWeave:
      return evaluate_value_noise(pattern_point);
    case Pattern::kGrain:
    case Pattern::kMottle:
      return (0.6F * evaluate_value_noise(pattern_point)) + (0.4F * evaluate_value_noise(3.1F * pattern_point));
    case Pattern::kStripes:
      return evaluate_square_wave(pattern_point.x());
    case Pattern::kChecks:
      return (evaluate_square_wave(pattern_point.x()) + evaluate_square_wave(pattern_point.y()) +
              evaluate_square_wave(pattern_point.z())) /
             3;
    case Pattern::kPrint:
      return std::clamp(
          (9 * evaluate_value_noise(pattern_point)) + (4 * evaluate_value_noise(2.7F * pattern_point)) - 6.6F, 0.0F,
          1.0F);
  }
  return 0;
}

}  // namespace

Eigen::Array3f Material::compute_albedo(const Eigen::Vector3f& point) const {
  return base_color +
         (compute_pattern_weight(pattern, pattern_from_object * point + phase) * (pattern_color - base_color));
}

Eigen::Vector3f Material::perturb_normal(const Eigen::Vector3f& normal, const Eigen::Vector3f& point) const {
  if (bump_strength == 0) return normal;
  const Eigen::Vector3f pattern_point = bump_frequency_per_m * point + phase;
  const Eigen::Vector3f perturbation(evaluate_value_noise(pattern_point),
                                     evaluate_value_noise(pattern_point.array() + 17.3F),
                                     evaluate_value_noise(pattern_point.array() - 41.7F));
  return (normal + bump_strength * (perturbation.array() - 0.5F).matrix()).normalized();
}

Material make_solid_material(Random& random) {
  const Eigen::Array3f color = sample_furniture_color(random);
  return {.base_color = color, .pattern_color = color};
}

Material make_random_material(Random& random) {
  Material material = make_solid_material(random);
  material.pattern = static_cast<Pattern>(std::discrete_distribution<int>({24, 24, 14, 14, 7, 6, 11})(random.engine()));
  const bool has_two_colors = material.pattern >= Pattern::kStripes && random.sample_bernoulli(0.75);
  material.pattern_color =
      has_two_colors ? sample_furniture_color(random) : material.base_color * sample_log_uniform(random, 0.25, 0.9);
  const Eigen::Vector3d rotation_axis =
      random.sample_bernoulli(0.75) ? Eigen::Vector3d::Ones() : random.sample_normal_vector();
  const Eigen::AngleAxisd rotation(random.sample_integer(0, 2) * 2 * kPi / 3, rotation_axis.normalized());
  material.pattern_from_object =
      sample_pattern_frequencies(material.pattern, random).asDiagonal() * rotation.matrix().cast<float>();
  material.phase = random.sample_normal_vector(30).cast<float>();
  material.specular_strength = random.sample_bernoulli(0.5) ? sample_log_uniform(random, 0.03, 0.6) : 0;
  material.shininess = sample_log_uniform(random, 4, 120);
  material.bump_strength = random.sample_bernoulli(0.45) ? sample_log_uniform(random, 0.15, 1.1) : 0;
  material.bump_frequency_per_m = sample_log_uniform(random, 4, 35);
  return material;
}

}  // namespace whittle
