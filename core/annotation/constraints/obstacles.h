#pragma once

#include "core/annotation/shape_state.h"

namespace whittle {

/// The space that a predicted shape in a room may not enter: the floor and walls of its observation, and finished
/// neighbors. It is not thread-safe, because it caches its volume.
class Obstacles {
 public:
  /// Constructs the obstacles of an object outside a room, which has none.
  Obstacles() = default;
  /// `neighbor_meshes` are closed, and in world meters.
  explicit Obstacles(std::vector<std::shared_ptr<const Mesh>> neighbor_meshes)
      : is_in_room_(true), neighbor_meshes_(std::move(neighbor_meshes)) {}

  [[nodiscard]] bool is_in_room() const { return is_in_room_; }
  /// Returns the signed distance to the obstacles in `state.grid`, negative inside them.
  [[nodiscard]] const SdfVolume& get_volume(const ShapeState& state) const;

 private:
  bool is_in_room_ = false;
  std::vector<std::shared_ptr<const Mesh>> neighbor_meshes_;
  mutable std::shared_ptr<const Observation> cached_observation_;
  mutable GridTransform cached_grid_;
  mutable std::shared_ptr<const SdfVolume> cached_volume_;
};

/// Extrudes the bottom of `shape` down to `floor`, if the gap is small enough to result from floor removal.
void extend_to_floor(const Plane& floor, const GridTransform& grid, SdfVolume& shape);

/// Shortens the `displacements` of `vertices`, both in voxels, so that none enters `obstacle_volume`.
void clamp_to_obstacles(const SdfVolume& obstacle_volume, const Points& vertices, Points& displacements);

}  // namespace whittle
