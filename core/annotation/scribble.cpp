#include "core/annotation/scribble.h"

#include <format>

#include "core/base/errors.h"

namespace whittle {
namespace {

constexpr std::size_t kMaxStrokeCount = 1000;
constexpr std::size_t kMaxStrokePointCount = 100'000;
constexpr float kMinAddRadius = 0.72F;   // The smallest radius that covers a pixel center at any position.
constexpr float kMinEraseRadius = 0.9F;  // The smallest radius that clears a voxel.

constexpr int kOrthographicFrustumSize = 224;  // The grid's diagonal.
constexpr int kPerspectiveFrustumSize = 384;   // Perspective enlarges the near side.

// Negates `distance` at the pixels with a nonzero winding number with respect to the closed `path`.
void negate_polygon_interior(Image<float>& distance, const std::vector<Eigen::Vector2f>& path) {
  std::vector<std::pair<float, int>> crossings;
  for (int y = 0; y < distance.height; ++y) {
    const auto row = static_cast<float>(y);
    crossings.clear();
    for (std::size_t i = 1; i < path.size(); ++i) {
      const Eigen::Vector2f& a = path[i - 1];
      const Eigen::Vector2f& b = path[i];
      if ((a.y() < row) == (b.y() < row)) continue;
      crossings.emplace_back(std::lerp(a.x(), b.x(), (row - a.y()) / (b.y() - a.y())), a.y() < row ? 1 : -1);
    }
    std::ranges::sort(crossings);
    auto next_crossing = crossings.begin();
    for (int x = 0, winding_number = 0; x < distance.width; ++x) {
      while (next_crossing != crossings.end() && next_crossing->first < static_cast<float>(x))
        winding_number += next_crossing++->second;
      if (winding_number != 0) distance(x, y) = -distance(x, y);
    }
  }
}

Image<float> compute_stroke_distance(const Stroke& stroke, const ViewFrustum& frustum) {
  std::vector<Eigen::Vector2f> path(stroke.points.size());
  std::ranges::transform(stroke.points, path.begin(), [&](const auto& point) { return frustum.to_pixel(point); });
  const auto compute_radius = [&](double pressure) {
    return std::max(static_cast<float>(pressure * stroke.width * frustum.pixels_per_plane_unit() / 2),
                    stroke.mode == StrokeMode::kAdd ? kMinAddRadius : kMinEraseRadius);
  };
  Image<float> distance(frustum.size(), frustum.size(), StrokeDistanceMaps::kMaxDistance);
  if (stroke.is_lasso) {
    path.push_back(path.front());
    rasterize_brush_path(distance, path, 0, StrokeDistanceMaps::kMaxDistance);
    negate_polygon_interior(distance, path);
    rasterize_brush_path(distance, path, compute_radius(1), StrokeDistanceMaps::kMaxDistance);
  } else if (stroke.pressures.empty()) {
    rasterize_brush_path(distance, path, compute_radius(1), StrokeDistanceMaps::kMaxDistance);
  } else {
    for (std::size_t i = 0; i < path.size(); ++i) {
      rasterize_brush_path(distance, {path[i > 0 ? i - 1 : 0], path[i]}, compute_radius(stroke.pressures[i]),
                           StrokeDistanceMaps::kMaxDistance);
    }
  }
  return distance;
}

}  // namespace

void validate_strokes(const std::vector<Stroke>& strokes) {
  if (strokes.empty()) throw InputError("the scribble has no strokes");
  const auto is_valid_pressure = [](double pressure) { return pressure >= 0 && pressure <= 1; };
  std::size_t point_count = 0;
  for (const Stroke& stroke : strokes) {
    if (!(stroke.width > 0)) throw InputError(std::format("stroke width must be positive, got {}", stroke.width));
    if (stroke.points.empty()) throw InputError("a stroke has no points");
    if (!stroke.pressures.empty() && (stroke.pressures.size() != stroke.points.size() ||
                                      !std::ranges::all_of(stroke.pressures, is_valid_pressure))) {
      throw InputError(std::format(
          "stroke pressures must be in [0, 1], one for each point; got {} pressures in [{}, {}] for {} points",
          stroke.pressures.size(), std::ranges::min(stroke.pressures), std::ranges::max(stroke.pressures),
          stroke.points.size()));
    }
    if (stroke.scoop_depth_m && stroke.mode != StrokeMode::kEraseFront)
      throw InputError("only an erase-front stroke may have a depth");
    if (stroke.scoop_depth_m && !(*stroke.scoop_depth_m > 0))
      throw InputError(std::format("stroke depth must be positive, got {}", *stroke.scoop_depth_m));
    point_count += stroke.points.size();
  }
  if (strokes.size() > kMaxStrokeCount || point_count > kMaxStrokePointCount) {
    throw InputError(std::format(
        "a scribble may have at most {} strokes and {} points, got {} and {}; split it into several scribbles",
        kMaxStrokeCount, kMaxStrokePointCount, strokes.size(), point_count));
  }
}

ViewFrustum make_stroke_frustum(const View& view, const GridTransform& grid) {
  return {view, grid, view.intrinsics ? kPerspectiveFrustumSize : kOrthographicFrustumSize};
}

void rasterize_brush_path(Image<float>& distance, const std::vector<Eigen::Vector2f>& path, float radius,
                          float max_distance) {
  const Eigen::Array2f image_size = Eigen::Array2i(distance.width, distance.height).cast<float>();
  for (std::size_t i = path.size() > 1 ? 1 : 0; i < path.size(); ++i) {
    const Eigen::Vector2f& segment_start = path[i > 0 ? i - 1 : 0];
    const Eigen::Vector2f segment = path[i] - segment_start;
    const float inverse_squared_length = 1 / std::max(segment.squaredNorm(), 1e-12F);
    const Eigen::Array2i min_pixel =
        (segment_start.cwiseMin(path[i]).array() - radius - max_distance).max(0.0F).min(image_size).cast<int>();
    const Eigen::Array2i end_pixel =
        (segment_start.cwiseMax(path[i]).array() + radius + max_distance + 1).max(0.0F).min(image_size).cast<int>();
    for (int y = min_pixel.y(); y < end_pixel.y(); ++y) {
      for (int x = min_pixel.x(); x < end_pixel.x(); ++x) {
        const Eigen::Vector2f offset = Eigen::Vector2i(x, y).cast<float>() - segment_start;
        const float fraction = std::clamp(offset.dot(segment) * inverse_squared_length, 0.0F, 1.0F);
        distance(x, y) = std::min(distance(x, y), (offset - fraction * segment).norm() - radius);
      }
    }
  }
}

StrokeDistanceMaps rasterize_strokes(const std::vector<Stroke>& strokes, const ViewFrustum& frustum) {
  const Image<float> empty_map(frustum.size(), frustum.size(), StrokeDistanceMaps::kMaxDistance);
  StrokeDistanceMaps stroke_distances{.add = empty_map, .erase = empty_map};
  for (const Stroke& stroke : strokes) {
    const bool is_add_stroke = stroke.mode == StrokeMode::kAdd;
    const Image<float> brush_distance = compute_stroke_distance(stroke, frustum);
    std::vector<float>& same_mode_distances = (is_add_stroke ? stroke_distances.add : stroke_distances.erase).pixels;
    std::vector<float>& opposite_mode_distances =
        (is_add_stroke ? stroke_distances.erase : stroke_distances.add).pixels;
    for (std::size_t i = 0; i < same_mode_distances.size(); ++i) {
      same_mode_distances[i] = std::min(same_mode_distances[i], brush_distance.pixels[i]);
      opposite_mode_distances[i] =
          std::max(opposite_mode_distances[i], std::min(-brush_distance.pixels[i], StrokeDistanceMaps::kMaxDistance));
    }
  }
  return stroke_distances;
}

}  // namespace whittle
