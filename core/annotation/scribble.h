#pragma once

#include <vector>

#include "core/geometry/view_frustum.h"

namespace whittle {

enum class StrokeMode : std::uint8_t {
  kAdd,
  kErase,       ///< Erases at all depths.
  kEraseFront,  ///< Scoops out the frontmost surface layer, or cuts through it if it is thin.
};

/// A polyline drawn with a circular brush, in view plane units.
struct Stroke {
  StrokeMode mode = StrokeMode::kAdd;
  double width = 0;
  std::vector<Eigen::Vector2d> points;
  std::vector<double> pressures = {};  ///< Empty, or the fraction of `width` drawn at each point.
  bool is_lasso = false;               ///< The path is closed, and the stroke includes its interior.
  /// For `kEraseFront`: how far behind the visible surface material is removed, along the view ray.
  std::optional<double> scoop_depth_m = std::nullopt;
};

/// Strokes in one view that are predicted together. A later stroke overwrites an earlier one.
struct Scribble {
  View view;
  std::vector<Stroke> strokes;
  bool waits = false;  ///< Defers prediction until the next non-deferred scribble or `Predict` action.
};

/// Signed distances in pixels to the regions that a scribble's add and erase strokes cover, negative inside.
struct StrokeDistanceMaps {
  static constexpr float kMaxDistance = 16;  ///< Distances are truncated to this value.
  Image<float> add;
  Image<float> erase;
};

/// Throws `InputError` if `strokes` is empty, exceeds the size limits, or contains a malformed stroke.
void validate_strokes(const std::vector<Stroke>& strokes);

/// Returns a frustum of `view` that contains all of `grid`, at one pixel per voxel.
[[nodiscard]] ViewFrustum make_stroke_frustum(const View& view, const GridTransform& grid);

/// Returns the distance maps of `strokes`. A stroke narrower than a pixel of `frustum` is widened to cover one.
[[nodiscard]] StrokeDistanceMaps rasterize_strokes(const std::vector<Stroke>& strokes, const ViewFrustum& frustum);

/// Sets `distance` to its minimum with the signed distance to a brush of `radius` along `path`, up to `max_distance`.
void rasterize_brush_path(Image<float>& distance, const std::vector<Eigen::Vector2f>& path, float radius,
                          float max_distance);

}  // namespace whittle
