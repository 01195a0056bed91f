#pragma once

// The edits that change the shape volume without inference, as plain data in world meters.

#include <optional>
#include <variant>

#include "core/annotation/scribble.h"

namespace whittle {

enum class SymmetryKind : std::uint8_t {
  kMirror,
  kRotation,    ///< N-fold about a vertical axis.
  kRevolution,  ///< About a vertical axis. Narrow protrusions, such as a handle, are preserved.
};

/// Makes the shape symmetric. Unset fields are estimated from the shape and the evidence.
struct Symmetrize {
  static constexpr int kMaxFoldCount = 24;

  SymmetryKind kind = SymmetryKind::kMirror;
  int fold_count = 0;                                    ///< From 2 to `kMaxFoldCount` for `kRotation`, otherwise 0.
  std::optional<Eigen::Vector3d> point = std::nullopt;   ///< A point on the mirror plane, or on the axis.
  std::optional<Eigen::Vector3d> normal = std::nullopt;  ///< Of the mirror plane.
  /// The direction from the plane or the axis to the half or the sector that is copied.
  std::optional<Eigen::Vector3d> source_direction = std::nullopt;
  /// The interval that is made symmetric, above the lowest point of the shape.
  std::optional<Eigen::Vector2d> height_range_m = std::nullopt;
};

/// Strokes that specify solid and empty regions in the plane through the origin of the orthographic `view`.
struct Section {
  View view;
  std::vector<Stroke> strokes;
  /// The interval to which the strokes are extruded, along the normal toward the viewer. It is estimated if unset.
  std::optional<Eigen::Vector2d> depth_range_m = std::nullopt;
};

enum class PrimitiveKind : std::uint8_t { kBox, kCylinder };

/// Adds or subtracts a box, or the cylinder along `up` that is inscribed in that box.
struct Primitive {
  PrimitiveKind kind = PrimitiveKind::kBox;
  bool is_subtracted = false;
  Eigen::Vector3d center = Eigen::Vector3d::Zero();
  Eigen::Vector3d size_m = Eigen::Vector3d::Zero();     ///< Along `right`, `up` x `right`, and `up`.
  std::optional<Eigen::Vector3d> right = std::nullopt;  ///< Defaults to the grid's x axis.
  std::optional<Eigen::Vector3d> up = std::nullopt;     ///< Defaults to the grid's z axis.
};

/// Removes the half-space into which `normal` points.
struct PlaneCut {
  Eigen::Vector3d point = Eigen::Vector3d::Zero();
  Eigen::Vector3d normal = Eigen::Vector3d::UnitZ();
};

/// Moves the flat face that contains `at` along its outward normal. A negative `distance_m` removes material.
struct PushPull {
  Eigen::Vector3d at = Eigen::Vector3d::Zero();
  double distance_m = 0;
};

enum class BrushMode : std::uint8_t {
  kSmooth,
  kFlatten,
  kFreeze,  ///< Only locks the shape against the networks.
  kRod,     ///< Adds a round rod. The polyline need not be near the surface.
};

/// Applies `mode` within `radius_m` of the polyline `points`.
struct SurfaceBrush {
  BrushMode mode = BrushMode::kSmooth;
  Points points;
  double radius_m = 0;
};

using ToolEdit = std::variant<Symmetrize, Section, Primitive, PlaneCut, PushPull, SurfaceBrush>;

}  // namespace whittle
