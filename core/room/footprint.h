#pragma once

// Plan-view geometry. All points are in the room's frame, with z up.

#include "core/room/surface_graph.h"

namespace whittle {

/// Touching surfaces with a smaller footprint are presumed to be one object.
inline constexpr double kMaxChairDiameterM = 1;

/// The convex hull of a point set in plan view.
class Footprint {
 public:
  /// `points` must not be empty.
  explicit Footprint(const Points& points);

  [[nodiscard]] Footprint compute_union(const Footprint& other) const;
  /// Returns the plan-view distance to `point`, or zero if it is inside.
  [[nodiscard]] double compute_distance_m(const Eigen::Vector3d& point) const;
  /// Returns the minimum distance from a corner of either footprint to the other footprint.
  [[nodiscard]] double compute_gap_m(const Footprint& other) const;
  [[nodiscard]] bool contains(const Eigen::Vector3d& point, double margin_m) const;
  [[nodiscard]] double compute_diameter_m() const;
  /// Returns the minimum distance between two parallel lines that enclose the footprint.
  [[nodiscard]] double compute_width_m() const;
  [[nodiscard]] const Eigen::AlignedBox2d& get_bounds() const { return bounds_; }

 private:
  Points corners_;  // Counterclockwise, at z = 0.
  Eigen::AlignedBox2d bounds_;
};

/// Returns the `nodes` that remain after a morphological opening of their plan view with a disk of `radius_m`.
[[nodiscard]] std::vector<int> remove_narrow_extensions(const SurfaceGraph& graph, const std::vector<int>& nodes,
                                                        double radius_m);

/// Divides connected `nodes` where their plan view narrows and their surfaces touch along only a short boundary: a
/// watershed on the distance transform of the plan view, followed by merging.
[[nodiscard]] std::vector<std::vector<int>> split_at_constrictions(const SurfaceGraph& graph,
                                                                   const std::vector<int>& nodes);

}  // namespace whittle
