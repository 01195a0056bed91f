#include "core/annotation/constraints/stroke_anchors.h"

#include "core/annotation/constraints/stroke_sweep.h"

namespace whittle {
namespace {

// In pixels, which have about the size of a voxel.
constexpr int kMinSpannedGap = 6;
constexpr float kMaxAnchorEmbedding = 3;  // An anchor is at the middle of a thin part, and this deep in a thick one.
constexpr float kAnchorDepthTolerance = 6;
constexpr int kAnchorTestOffset = 2;  // The distance into the gap at which added material is expected.
constexpr float kAnchorSearchStep = 0.5F;

// Returns points along `stroke`, about one pixel of `frustum` apart.
std::vector<Eigen::Vector2f> resample_stroke(const Stroke& stroke, const ViewFrustum& frustum) {
  std::vector<Eigen::Vector2f> path{frustum.to_pixel(stroke.points.front())};
  for (const Eigen::Vector2d& point : stroke.points) {
    const Eigen::Vector2f target = frustum.to_pixel(point);
    while ((target - path.back()).norm() >= 1) path.emplace_back(path.back() + (target - path.back()).normalized());
  }
  return path;
}

// Returns the depth inside the first part of `shape` that `ray` enters between `min_depth` and `max_depth`.
std::optional<float> find_anchor_depth(const Ray& ray, const SdfVolume& shape, float min_depth, float max_depth) {
  float entry_depth = min_depth;
  while (entry_depth <= max_depth && sample_sdf(shape, ray.get_point(entry_depth)) >= 0)
    entry_depth += kAnchorSearchStep;
  if (entry_depth > max_depth) return std::nullopt;
  float thickness = 0;
  while (thickness < 2 * kMaxAnchorEmbedding && sample_sdf(shape, ray.get_point(entry_depth + thickness)) < 0)
    thickness += kAnchorSearchStep;
  return entry_depth + ((thickness - kAnchorSearchStep) / 2);
}

}  // namespace

void enforce_stroke_anchors(const ShapeState& state, const AddStrokeConstraint& constraint, SdfVolume& shape) {
  const std::vector<Stroke>& strokes = constraint.scribble->strokes;
  if (strokes.size() != 1 || strokes.front().is_lasso) return;
  const ViewFrustum& frustum = constraint.frustum;
  const std::vector<Eigen::Vector2f> path = resample_stroke(strokes.front(), frustum);
  const auto find_visible_depth = [&](int index) {
    return find_anchor_depth(frustum.cast_ray(path[index]), *state.shape, 0, static_cast<float>(frustum.size()));
  };
  const int last_index = static_cast<int>(path.size()) - 1;
  const std::optional<float> start_depth = find_visible_depth(0);
  const std::optional<float> end_depth = find_visible_depth(last_index);
  if (!start_depth || !end_depth) return;
  std::vector<int> gap_indices;
  for (int index = 1; index < last_index; ++index) {
    if (!find_visible_depth(index)) gap_indices.push_back(index);
  }
  if (std::ssize(gap_indices) < std::max(kMinSpannedGap, last_index / 2)) return;
  const auto interpolate_depth = [&](std::ptrdiff_t index) {
    return std::lerp(*start_depth, *end_depth, static_cast<float>(index) / static_cast<float>(last_index));
  };
  const auto has_added_material = [&](int index) {
    const float depth = interpolate_depth(index);
    return find_anchor_depth(frustum.cast_ray(path[index]), shape, depth - kAnchorDepthTolerance,
                             depth + kAnchorDepthTolerance)
        .has_value();
  };
  if (has_added_material(gap_indices[kAnchorTestOffset]) &&
      has_added_material(gap_indices.rbegin()[kAnchorTestOffset]) &&
      has_added_material(gap_indices[gap_indices.size() / 2])) {
    return;
  }
  std::vector<PixelDepth> samples;
  for (const Eigen::Vector2i& pixel : constraint.pixels) {
    const auto nearest_point = std::ranges::min_element(
        path, {}, [&](const Eigen::Vector2f& point) { return (point - pixel.cast<float>()).squaredNorm(); });
    samples.push_back({.pixel = pixel, .depth = interpolate_depth(nearest_point - path.begin())});
  }
  shape = *state.shape;
  sweep_stroke(constraint, std::move(samples), *state.constraints.erased_sdf, shape);
}

}  // namespace whittle
