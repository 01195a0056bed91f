#pragma once

// Procedural paint, wood and fabric materials. They are solid textures, so a mesh needs no texture coordinates.

#include "core/base/random.h"

namespace whittle {

struct Material {
  enum class Pattern : std::uint8_t { kSolid, kGrain, kWeave, kMottle, kStripes, kChecks, kPrint };

  Pattern pattern = Pattern::kSolid;
  Eigen::Array3f base_color;  ///< Linear RGB.
  Eigen::Array3f pattern_color;
  Eigen::Matrix3f pattern_from_object = Eigen::Matrix3f::Identity();
  Eigen::Vector3f phase = Eigen::Vector3f::Zero();
  float specular_strength = 0;
  float shininess = 1;
  float bump_strength = 0;  ///< Amplitude of the normal perturbation that simulates folds and dents.
  float bump_frequency_per_m = 1;

  /// Returns the albedo at `point`, in the frame of an object about 1 m long.
  [[nodiscard]] Eigen::Array3f compute_albedo(const Eigen::Vector3f& point) const;
  [[nodiscard]] Eigen::Vector3f perturb_normal(const Eigen::Vector3f& normal, const Eigen::Vector3f& point) const;
};

/// Returns a matte material of one random color.
[[nodiscard]] Material make_solid_material(Random& random);
[[nodiscard]] Material make_random_material(Random& random);

}  // namespace whittle
