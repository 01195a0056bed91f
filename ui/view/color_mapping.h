#pragma once

#include "core/geometry/kd_tree.h"
#include "ui/render_scene.h"
#include "ui/view/display_options.h"

namespace whittle::ui {

/// Maps vertices to colors by their distance to one observation's points.
class VertexColorMapper {
 public:
  explicit VertexColorMapper(const RenderScene& scene);

  /// Returns the position in [0, 1] on the color ramp of `color_mode` for each vertex of `vertex_data`.
  [[nodiscard]] std::vector<float> compute_ramp_values(const VertexData& vertex_data, ColorMode color_mode) const;

 private:
  Points points_;  // In the display frame, as is `camera_position_`.
  KdTree kd_tree_;
  std::optional<Eigen::Vector3d> camera_position_;
};

}  // namespace whittle::ui
