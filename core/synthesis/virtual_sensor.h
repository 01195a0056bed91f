#pragma once

// A virtual depth camera and scanner, with the noise and artifacts of real sensors.

#include "core/base/random.h"
#include "core/observation/observation.h"

namespace whittle {

/// A shape that rests on the floor z = 0 of a z-up world, and whose longest side is 1 m.
struct GroundTruthScene {
  Mesh mesh;
  GridTransform grid;  ///< Fitted to the complete shape, and aligned with its axes.
};

/// Normalizes the z-up `mesh` to a longest side of 1 m, and rotates it about z by `yaw` radians.
[[nodiscard]] GroundTruthScene make_ground_truth_scene(const Mesh& mesh, double yaw);

struct VirtualCamera {
  Eigen::Isometry3d world_from_camera;
  Eigen::Vector2i image_size = {640, 480};
  double focal_px = 570;
  bool has_floor = true;

  [[nodiscard]] Intrinsics intrinsics() const {
    return Intrinsics::make_centered(focal_px, image_size.x(), image_size.y());
  }
};

/// Returns a noise-free depth frame of `ground_truth`, with an exact mask and no color image.
[[nodiscard]] DepthFrame render_depth_frame(const GroundTruthScene& ground_truth, const VirtualCamera& camera);

/// Simulates a depth frame from a random pose, with a random mix of noise, holes, occlusion, cropping, mask errors and
/// up-direction errors.
[[nodiscard]] Observation simulate_depth_capture(const GroundTruthScene& ground_truth, Random& random);

/// Simulates a segment of a room scan: a sparse, noisy cloud from a few viewpoints, often with `add_scan_defects`.
[[nodiscard]] Observation simulate_scan_capture(const GroundTruthScene& ground_truth, Random& random);

/// Simulates an object selected from a room: a few depth frames with pose errors, or only their fused points.
[[nodiscard]] Observation simulate_room_capture(const GroundTruthScene& ground_truth, Random& random);

/// Simulates a silhouette with a known camera pose and no depth, as in Pix3D.
[[nodiscard]] Observation simulate_silhouette_capture(const GroundTruthScene& ground_truth, Random& random);

}  // namespace whittle
