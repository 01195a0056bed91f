#include "core/annotation/local_erase.h"

#include <format>

#include "core/annotation/tools/shape_editor.h"
#include "core/base/errors.h"
#include "core/base/strings.h"
#include "core/geometry/connected_components.h"
#include "core/geometry/disjoint_sets.h"
#include "core/geometry/point_cloud.h"

namespace whittle {
namespace {

// In voxels.
constexpr float kMaxLayerDepthDifference = 3;  // Between neighboring pixels of one surface layer.
constexpr float kEraseDepthMargin = 1.5F;
constexpr float kMaxThinLayerThickness = 12;
constexpr float kDefaultScoopDepth = 6;
constexpr float kRayStep = 0.5F;
constexpr int kMaxEraseFragmentSize = 64;  // A split-off component of up to this many voxels is removed too.
constexpr float kMaxComponentPickDistance = 3;
constexpr double kMinLayerAreaFraction = 0.1;  // A layer below this fraction of the largest layer's area is incidental.

// The first depth interval in which the view ray of `pixel` is inside the shape.
struct RayInterval {
  Eigen::Vector2i pixel;
  float entry_depth;
  float exit_depth;
};

std::optional<RayInterval> find_first_ray_interval(const SdfVolume& shape, const ViewFrustum& frustum,
                                                   const Eigen::Vector2i& pixel) {
  const Ray ray = frustum.cast_ray(pixel.cast<float>());
  const auto [min_depth, max_depth] = ray.intersect_box(get_grid_interior(0));
  std::optional<RayInterval> interval;
  float previous_distance = kTruncation;
  for (float depth = min_depth; depth <= max_depth;) {
    const float distance = sample_sdf(shape, ray.get_point(depth));
    if (distance >= 0 && interval) break;
    if (distance < 0) {
      const float entry_depth =
          interval ? interval->entry_depth : depth - (kRayStep * distance / (distance - previous_distance));
      interval = {.pixel = pixel, .entry_depth = entry_depth, .exit_depth = depth};
    }
    previous_distance = distance;
    depth += kRayStep;
  }
  return interval;
}

// Returns the ray intervals of the stroke pixels, grouped into layers without depth discontinuities.
std::vector<std::vector<RayInterval>> find_surface_layers(const Image<float>& stroke_distance,
                                                          const ViewFrustum& frustum, const SdfVolume& shape) {
  std::vector<RayInterval> intervals;
  Image<int> interval_indices(stroke_distance.width, stroke_distance.height, -1);
  for (int i = 0; i < std::ssize(stroke_distance.pixels); ++i) {
    const auto interval =
        stroke_distance.pixels[i] < 1
            ? find_first_ray_interval(shape, frustum, {i % stroke_distance.width, i / stroke_distance.width})
            : std::nullopt;
    if (!interval) continue;
    interval_indices.pixels[i] = static_cast<int>(intervals.size());
    intervals.push_back(*interval);
  }
  DisjointSets sets(intervals.size());
  for (int i = 0; i < std::ssize(intervals); ++i) {
    const Eigen::Vector2i& pixel = intervals[i].pixel;
    for (const int neighbor_index : {interval_indices.get_pixel_or(pixel.x() - 1, pixel.y(), -1),
                                     interval_indices.get_pixel_or(pixel.x(), pixel.y() - 1, -1)}) {
      if (neighbor_index >= 0 &&
          std::abs(intervals[neighbor_index].entry_depth - intervals[i].entry_depth) < kMaxLayerDepthDifference)
        sets.merge_sets(i, neighbor_index);
    }
  }
  std::vector<std::vector<RayInterval>> layers;
  for (std::size_t i = 0; const std::size_t label : sets.compute_labels()) {
    layers.resize(std::max(layers.size(), label + 1));
    layers[label].push_back(intervals[i++]);
  }
  return layers;
}

float compute_layer_median(const std::vector<RayInterval>& layer, const auto& get_value) {
  std::vector<float> values(layer.size());
  std::ranges::transform(layer, values.begin(), get_value);
  return compute_median(std::move(values));
}

// Raises `depths` to the depth up to which `layer` is erased, at its pixels and in a margin around them.
void add_layer_depths(const std::vector<RayInterval>& layer, std::optional<float> scoop_depth, Image<float>& depths) {
  const float thickness = compute_layer_median(
      layer, [](const RayInterval& interval) { return interval.exit_depth - interval.entry_depth; });
  if (!scoop_depth && thickness > kMaxThinLayerThickness) scoop_depth = kDefaultScoopDepth;
  // A cut is limited too, so that an adjoining structure parallel to the view ray is not erased along its length.
  const float max_depth = scoop_depth.value_or((2 * thickness) + kMaxLayerDepthDifference + kEraseDepthMargin);
  const auto compute_end_depth = [&](const RayInterval& interval) {
    return std::min(interval.exit_depth + kEraseDepthMargin, interval.entry_depth + max_depth);
  };
  for (const RayInterval& interval : layer) {
    for_each_voxel({Eigen::Vector3i(-2, -2, 0), Eigen::Vector3i(2, 2, 0)}, [&](const Eigen::Vector3i& offset) {
      const Eigen::Vector2i pixel = interval.pixel + offset.head<2>();
      if (depths.contains(pixel.x(), pixel.y()))
        depths(pixel.x(), pixel.y()) = std::max(depths(pixel.x(), pixel.y()), compute_end_depth(interval));
    });
  }
  if (!scoop_depth) return;
  // The margins would deepen a scoop in a slanted surface.
  for (const RayInterval& interval : layer)
    depths(interval.pixel.x(), interval.pixel.y()) = compute_end_depth(interval);
}

// Returns, for each pixel, the depth up to which the shape is erased. It is in front of the grid where nothing is.
Image<float> compute_erase_depths(const std::vector<std::vector<RayInterval>>& layers,
                                  const std::optional<float>& scoop_depth, int image_size) {
  std::size_t max_pixel_count = 0;
  for (const std::vector<RayInterval>& layer : layers) max_pixel_count = std::max(max_pixel_count, layer.size());
  float front_exit_depth = std::numeric_limits<float>::max();
  for (const std::vector<RayInterval>& layer : layers) {
    if (static_cast<double>(layer.size()) < kMinLayerAreaFraction * static_cast<double>(max_pixel_count)) continue;
    front_exit_depth = std::min(front_exit_depth, compute_layer_median(layer, &RayInterval::exit_depth));
  }
  Image<float> depths(image_size, image_size, -kGridSize);
  for (const std::vector<RayInterval>& layer : layers) {
    if (compute_layer_median(layer, &RayInterval::entry_depth) <= front_exit_depth + kMaxLayerDepthDifference)
      add_layer_depths(layer, scoop_depth, depths);
  }
  return depths;
}

}  // namespace

ShapeState erase_front_surface(const ShapeState& state, const Scribble& scribble) {
  const ViewFrustum frustum = make_stroke_frustum(scribble.view, state.grid);
  const Image<float> stroke_distance = rasterize_strokes(scribble.strokes, frustum).erase;
  const std::optional<float> scoop_depth = scribble.strokes.front().scoop_depth_m.transform(
      [&](double depth_m) { return static_cast<float>(std::min(depth_m / state.grid.voxel_m, 2.0 * kGridSize)); });
  const Image<float> depths =
      compute_erase_depths(find_surface_layers(stroke_distance, frustum, *state.shape), scoop_depth, frustum.size());
  ShapeEditor editor(state);
  editor.update_distances(compute_focus_bounds(state), [&](const Eigen::Vector3f& point, float distance) {
    if (distance >= decode_distance(kFarOutside)) return distance;
    const Eigen::Vector3f projected = frustum.project(point);
    const float lateral_distance =
        sample_bilinear(stroke_distance, projected.x(), projected.y(), StrokeDistanceMaps::kMaxDistance);
    if (lateral_distance >= StrokeDistanceMaps::kMaxDistance) return distance;
    const float erase_distance =
        std::max(lateral_distance / frustum.compute_magnification(projected.z()),
                 projected.z() - sample_bilinear(depths, projected.x(), projected.y(), -kGridSize));
    return std::max(distance, -erase_distance);
  });
  editor.remove_new_fragments(kMaxEraseFragmentSize);
  return std::move(editor).commit();
}

ShapeState remove_component(const ShapeState& state, const Eigen::Vector3d& point_m) {
  const ConnectedComponents components(*state.shape, VoxelClass::kInside);
  const Eigen::Vector3f point =
      (state.grid.voxel_from_world() * point_m).cwiseMax(-kGridSize).cwiseMin(2 * kGridSize).cast<float>();
  std::pair nearest_component(kMaxComponentPickDistance, -1);
  for_each_voxel(get_padded_voxel_bounds(Eigen::AlignedBox3f(point), kMaxComponentPickDistance),
                 [&](const Eigen::Vector3i& voxel) {
                   if ((*state.shape)(voxel) < 0) {
                     nearest_component = std::min(
                         nearest_component, {(voxel.cast<float>() - point).norm(), components.find_component(voxel)});
                   }
                 });
  if (nearest_component.second < 0) {
    throw InputError(std::format("there is no component within {} voxels of point [{}]", kMaxComponentPickDistance,
                                 join_values(point_m, ", ")));
  }
  if (nearest_component.second == components.find_largest_component()) {
    throw InputError(
        std::format("point [{}] is on the largest component, which cannot be removed; use an erase stroke instead",
                    join_values(point_m, ", ")));
  }
  ShapeEditor editor(state);
  editor.update_distances(compute_focus_bounds(state), [&](const Eigen::Vector3f& position, float distance) {
    const bool is_removed =
        distance < 0 && components.find_component(round_to_voxel(position)) == nearest_component.second;
    return is_removed ? kTruncation : distance;
  });
  return std::move(editor).commit();
}

}  // namespace whittle
