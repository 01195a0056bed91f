#pragma once

// Registration of a shape to an object, with rotation only about the up axis.

#include "core/annotation/snapshot.h"

namespace whittle {

struct RegistrationResult {
  Eigen::Affine3d target_from_shape;  ///< Maps the shape onto the target object, in world coordinates.
  bool is_match = false;  ///< Whether the registered shape covers the observed surface and avoids observed free space.
};

/// Finds other instances of a finished object's shape in its room, by rigid registration.
class InstanceMatcher {
 public:
  /// The mesh of `source_snapshot` must not be empty.
  explicit InstanceMatcher(const Snapshot& source_snapshot);
  ~InstanceMatcher();

  /// Returns whether the bounding box of `points` could belong to an instance of the shape. A fast prefilter.
  [[nodiscard]] bool has_compatible_size(const Points& points) const;
  /// Registers the shape to `observation`, which must have surface points.
  [[nodiscard]] RegistrationResult register_shape(const Observation& observation) const;

 private:
  struct Model;
  std::unique_ptr<const Model> model_;
};

/// Returns the similarity transform that aligns `mesh`, whose up axis is one of `up_candidates`, with the shape of
/// `snapshot`, or centers it in the grid if that shape is empty. Throws `InputError` if `mesh` has zero area.
[[nodiscard]] Eigen::Affine3d fit_mesh_to_snapshot(const Mesh& mesh, const Points& up_candidates,
                                                   const Snapshot& snapshot);

}  // namespace whittle
