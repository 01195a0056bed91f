#pragma once

#include "models/u_res_net.h"

namespace whittle {

/// GenRe's spherical stage (Zhang et al. 2018): inpaints the spherical map of the observed surface and back-projects
/// it.
class SphericalNetwork {
 public:
  static constexpr int kOutputChannelCount = 2;

  explicit SphericalNetwork(ParameterStore& parameters);

  /// Returns the radius and the surface logit per direction. `partial_map` is a batch of `make_sphere_input` results.
  [[nodiscard]] Tensor inpaint_map(const Tensor& partial_map) const;
  /// Returns, per lattice cell, its signed depth inside `completed_map` and the surface probability of its direction.
  [[nodiscard]] Tensor back_project_map(const Tensor& completed_map) const;

 private:
  Linear stem_;
  UResNet body_;
  Linear head_;
  Tensor cell_pixel_indices_;
  Tensor cell_radii_;
};

}  // namespace whittle
