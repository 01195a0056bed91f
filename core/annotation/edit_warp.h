#pragma once

// Correcting a photo's camera moves and deforms its object. The edits must follow the surface on which they were made.

#include "core/annotation/edit.h"
#include "core/observation/observation.h"

namespace whittle {

/// Maps edits from the world of one observation of a masked photo to that of another. Positions follow the affine fit
/// between the two observed surfaces, the directions of the exact tools follow the grid axes, and strokes on the photo
/// keep their pixels.
class EditWarp {
 public:
  /// `source` and `target` must be observations of the same photo and mask.
  EditWarp(const Observation& source, const Observation& target);

  [[nodiscard]] Edits warp_edits(Edits edits) const;
  [[nodiscard]] Eigen::Vector3d rotate_direction(const Eigen::Vector3d& direction) const {
    return rotation_ * direction;
  }

 private:
  void warp_strokes(const View& source_view, const View& target_view, std::vector<Stroke>& strokes) const;
  void warp(Scribble& scribble) const;
  void warp(Drag& drag) const;
  void warp(DropPiece& removal) const { removal.at = affine_ * removal.at; }
  static void warp(Predict /*unused*/) {}
  void warp(Adopt& adopt) const;
  void warp(Move& move) const { move.shift = scale_ * rotate_direction(move.shift); }
  void warp(ToolEdit& tool) const;
  void warp(Symmetrize& symmetrize) const;
  void warp(Section& section) const;
  void warp(Primitive& primitive) const;
  void warp(PlaneCut& cut) const;
  void warp(PushPull& push_pull) const;
  void warp(SurfaceBrush& brush) const;
  void warp(Plane& plane) const;

  Eigen::Isometry3d world_from_camera_;
  double focal_ratio_;
  Eigen::Vector3d source_center_;
  Eigen::Matrix3d rotation_;  // From the source grid's axes to the nearest axes of the target grid.
  double scale_ = 1;
  Eigen::Affine3d affine_;
  Eigen::Affine3d similarity_;  // Has `rotation_` and `scale_`, and agrees with `affine_` at `source_center_`.
};

}  // namespace whittle
