#include "ui/view/color_mapping.h"

namespace whittle::ui {

VertexColorMapper::VertexColorMapper(const RenderScene& scene)
    : points_(transform_mesh({.vertices = scene.observation().surface.points, .faces = {}},
                             scene.world_from_display.inverse())
                  .vertices),
      kd_tree_(points_) {
  if (const std::optional<DepthFrame>& frame = scene.observation().frame) {
    camera_position_ = scene.world_from_display.inverse() * frame->world_from_camera.translation();
  }
}

std::vector<float> VertexColorMapper::compute_ramp_values(const VertexData& vertex_data, ColorMode color_mode) const {
  std::vector<float> ramp_values(vertex_data.vertices.size(), 1);
  if (points_.empty()) return ramp_values;
  std::ranges::transform(vertex_data.vertices, ramp_values.begin(), [&](const VertexData::Vertex& vertex) {
    const Eigen::Vector3d position = vertex.position.cast<double>();
    // The back face of a thin part is also near the points, but was not observed.
    if (color_mode == ColorMode::kObserved && camera_position_ &&
        vertex.normal.cast<double>().dot(*camera_position_ - position) < 0)
      return 1.0F;
    const double distance_voxels = (points_[kd_tree_.find_nearest_index(position)] - position).norm() * kGridSize;
    return static_cast<float>(std::clamp(
        color_mode == ColorMode::kObserved ? distance_voxels - 1.5 : distance_voxels / kHeatMapRangeVoxels, 0.0, 1.0));
  });
  return ramp_values;
}

}  // namespace whittle::ui
