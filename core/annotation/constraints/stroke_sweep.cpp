#include "core/annotation/constraints/stroke_sweep.h"

namespace whittle {
namespace {

// In pixels, which have about the size of a voxel.
constexpr float kMaxRodRadius = 3.5F;
constexpr float kMinSweepHalfThickness = 1.3F;
constexpr float kSweepOverlap = 0.45F;  // By which the solid exceeds the stroke, so that it covers the boundary pixels.
constexpr float kMaxPlaneResidual = 1.5F;
constexpr float kMaxSmoothedDepthDifference = 10;  // Neighbors with a larger difference lie on different surfaces.
constexpr int kDepthSmoothingPassCount = 6;
constexpr int kDepthExtensionPassCount = 2;
constexpr float kNoDepth = -1e4F;

// Replaces the depths of `samples` with their least-squares plane, if it fits. Returns whether it does.
bool fit_depth_plane(std::vector<PixelDepth>& samples) {
  const auto to_point = [](const PixelDepth& sample) {
    return Eigen::Vector3f(static_cast<float>(sample.pixel.x()), static_cast<float>(sample.pixel.y()), sample.depth);
  };
  const auto sample_count = static_cast<float>(samples.size());
  Eigen::Vector3f mean = Eigen::Vector3f::Zero();
  for (const PixelDepth& sample : samples) mean += to_point(sample) / sample_count;
  Eigen::Matrix3f covariance = Eigen::Matrix3f::Zero();
  for (const PixelDepth& sample : samples)
    covariance += (to_point(sample) - mean) * (to_point(sample) - mean).transpose() / sample_count;
  // The regularization keeps a rod from tilting across its width.
  const Eigen::Matrix2f pixel_covariance = covariance.topLeftCorner<2, 2>() + Eigen::Matrix2f::Identity();
  const Eigen::Vector2f slope = pixel_covariance.inverse() * covariance.col(2).head<2>();
  if (covariance(2, 2) - slope.dot(covariance.col(2).head<2>()) > kMaxPlaneResidual * kMaxPlaneResidual) return false;
  for (PixelDepth& sample : samples) sample.depth = mean.z() + slope.dot((to_point(sample) - mean).head<2>());
  return true;
}

// Returns the mean of the `depths` around `pixel` that are on the surface through `reference_depth`.
float average_neighbor_depths(const Image<float>& depths, const Eigen::Vector2i& pixel, float reference_depth) {
  float sum = 0;
  float neighbor_count = 0;
  for (int i = 0; i < 9; ++i) {
    const float depth = depths.get_pixel_or(pixel.x() + (i % 3) - 1, pixel.y() + (i / 3) - 1, kNoDepth);
    if (std::abs(depth - reference_depth) > kMaxSmoothedDepthDifference) continue;
    sum += depth;
    ++neighbor_count;
  }
  return sum / neighbor_count;
}

// Returns the regularized depths of `samples`, extended to the adjacent pixels. Other pixels have `kNoDepth`.
Image<float> make_depth_map(std::vector<PixelDepth>& samples, int size) {
  const bool is_planar = fit_depth_plane(samples);
  Image<float> depths(size, size, kNoDepth);
  for (int pass = 0; pass <= (is_planar ? 0 : kDepthSmoothingPassCount); ++pass) {
    for (PixelDepth& sample : samples) {
      if (pass > 0) sample.depth = average_neighbor_depths(depths, sample.pixel, sample.depth);
    }
    for (const PixelDepth& sample : samples) depths(sample.pixel.x(), sample.pixel.y()) = sample.depth;
  }
  std::vector<PixelDepth> frontier = samples;
  for (int pass = 0; pass < kDepthExtensionPassCount; ++pass) {
    for (const PixelDepth& sample : std::exchange(frontier, {})) {
      for (int i = 0; i < 9; ++i) {
        const Eigen::Vector2i pixel = sample.pixel + Eigen::Vector2i((i % 3) - 1, (i / 3) - 1);
        if (depths.get_pixel_or(pixel.x(), pixel.y(), 0) != kNoDepth) continue;
        depths(pixel.x(), pixel.y()) = average_neighbor_depths(depths, pixel, sample.depth);
        frontier.push_back({.pixel = pixel, .depth = depths(pixel.x(), pixel.y())});
      }
    }
  }
  return depths;
}

}  // namespace

void sweep_stroke(const AddStrokeConstraint& constraint, std::vector<PixelDepth> samples, const SdfVolume& erased_sdf,
                  SdfVolume& shape) {
  const Image<float>& stroke_distance = *constraint.stroke_distance;
  const Image<float> depths = make_depth_map(samples, constraint.frustum.size());
  float half_width = 0;
  Eigen::AlignedBox3f bounds;
  for (const auto& [pixel, depth] : samples) {
    half_width = std::max(half_width, -stroke_distance(pixel.x(), pixel.y()));
    bounds.extend(constraint.frustum.cast_ray(pixel.cast<float>()).get_point(depth));
  }
  const float edge_radius = half_width <= kMaxRodRadius ? half_width + kSweepOverlap : kMinSweepHalfThickness;
  const float half_thickness = std::max(edge_radius, kMinSweepHalfThickness);
  const Eigen::AlignedBox3f interior = get_grid_interior(kMaterialMargin - 1);
  for_each_voxel(get_padded_voxel_bounds(bounds, half_thickness + 2), [&](const Eigen::Vector3i& voxel) {
    const Eigen::Vector3f projected = constraint.frustum.project(voxel.cast<float>());
    const Eigen::Vector3i pixel = round_to_voxel(projected);
    const float depth_offset = projected.z() - depths.get_pixel_or(pixel.x(), pixel.y(), kNoDepth);
    if (std::abs(depth_offset) > half_thickness + 2 || !interior.contains(voxel.cast<float>())) return;
    const float outline_distance =
        sample_bilinear(stroke_distance, projected.x(), projected.y(), StrokeDistanceMaps::kMaxDistance) -
        kSweepOverlap;
    const float distance =
        std::hypot(std::max(outline_distance + edge_radius, 0.0F), depth_offset * edge_radius / half_thickness) -
        edge_radius;
    shape(voxel) = std::min(shape(voxel), encode_distance(std::max(distance, -decode_distance(erased_sdf(voxel)))));
  });
}

}  // namespace whittle
