#pragma once

#include "core/export/background.h"
#include "core/export/texturing.h"

namespace whittle {

/// The pose of an object on the floor of a `Background`.
struct FloorPose {
  Eigen::Vector3d position_m = Eigen::Vector3d::Zero();
  double yaw_degrees = 0;  ///< Counterclockwise from above. At zero, the front faces the camera.
};

/// Composites a textured object and its shadow into background images.
class ObjectCompositor {
 public:
  /// `mesh` must be non-empty, and in the world frame of `observation`.
  ObjectCompositor(const Mesh& mesh, const Observation& observation);

  /// Returns the image of `background` with the object and its shadow at `floor_pose`, occluded by the background's
  /// depth.
  [[nodiscard]] Image<Rgb> composite_object(const Background& background, const FloorPose& floor_pose) const;

 private:
  void draw_shadow(const Background& background, const Eigen::Isometry3d& world_from_local, Image<Rgb>& image) const;
  void draw_object(const Background& background, const Eigen::Isometry3d& world_from_local, Image<Rgb>& image) const;
  [[nodiscard]] Eigen::Array3f sample_color(int face_index, const Eigen::Vector3d& point) const;

  Mesh mesh_;  // In the local frame: z up, front toward +x, origin at the bottom center.
  Points normals_;
  Texture texture_;
  double shadow_extent_m_;
  Image<float> shadow_opacity_;  // The fraction of light blocked, over a square of the floor centered on the origin.
};

}  // namespace whittle
