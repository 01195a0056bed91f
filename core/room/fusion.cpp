#include "core/room/fusion.h"

#include <format>
#include <span>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/observation/depth_frame.h"

namespace whittle {
namespace {

constexpr std::size_t kMaxFusedFrameCount = 100;
constexpr double kMaxFusedPixelCount = 5e6;
constexpr double kMaxFusedSpacingM = 0.008;
constexpr double kMaxRangeFactor = 2.2;  // Times the frame's median depth; larger depths are mostly noise.
constexpr double kMinRangeLimitM = 4.5;
constexpr std::array kRangeCellSizesM{0.07, 0.11};  // Two sizes, so that both grids rarely separate duplicate points.

void remove_distant_depths(DepthFrame& frame) {
  std::vector<float> depths;
  std::ranges::copy_if(frame.depth_m.pixels, std::back_inserter(depths), [](float depth) { return depth > 0; });
  if (depths.empty()) return;
  const double max_range_m = std::max(kMaxRangeFactor * compute_median(std::move(depths)), kMinRangeLimitM);
  std::ranges::replace_if(frame.depth_m.pixels, [&](float depth) { return depth > max_range_m; }, 0);
}

PointCloud remove_flagged_points(const PointCloud& cloud, const std::vector<bool>& is_removed) {
  std::vector<int> retained_indices;
  for (int i = 0; i < std::ssize(is_removed); ++i) {
    if (!is_removed[i]) retained_indices.push_back(i);
  }
  return gather_by_index(cloud, retained_indices);
}

// Noise grows with range and poses drift, so each grid cell retains only the points with the smallest `ranges_m`.
PointCloud retain_nearest_measurements(const PointCloud& cloud, const std::vector<float>& ranges_m) {
  std::vector<bool> is_superseded(ranges_m.size());
  for (const double cell_size_m : kRangeCellSizesM) {
    const std::vector<int> cell_indices = compute_cell_indices(cloud.points, cell_size_m);
    std::vector<float> min_ranges_m(std::ranges::max(cell_indices) + 1, std::numeric_limits<float>::max());
    for (std::size_t i = 0; i < cell_indices.size(); ++i)
      min_ranges_m[cell_indices[i]] = std::min(min_ranges_m[cell_indices[i]], ranges_m[i]);
    for (std::size_t i = 0; i < cell_indices.size(); ++i) {
      if (ranges_m[i] > (1.1 * min_ranges_m[cell_indices[i]]) + (2 * cell_size_m)) is_superseded[i] = true;
    }
  }
  return remove_flagged_points(cloud, is_superseded);
}

// Returns the minimum valid depth in the 3x3 window at `pixel`, or zero if `pixel` has no depth. The window is needed
// because a pixel next to an edge may measure the background.
float compute_min_window_depth(const DepthFrame& frame, const Eigen::Vector2i& pixel) {
  float min_depth = frame.depth_m(pixel.x(), pixel.y());
  for (int i = 0; i < 9; ++i) {
    const float depth = frame.depth_m.get_pixel_or(pixel.x() + (i % 3) - 1, pixel.y() + (i / 3) - 1, 0);
    if (depth > 0) min_depth = std::min(min_depth, depth);
  }
  return min_depth;
}

// Depth sensors interpolate across silhouettes. Such flying pixels lie in space that most other frames observe as free.
PointCloud remove_flying_pixels(const PointCloud& cloud, const FrameSequence& frame_sequence,
                                const std::vector<int>& frame_indices) {
  constexpr std::size_t kMaxFrameCount = 32;
  constexpr int kMinContradictionCount = 3;
  if (std::ssize(frame_indices) < kMinVotingFrameCount) return cloud;
  const std::size_t frame_count = std::min(frame_indices.size(), kMaxFrameCount);
  std::vector<int> confirmation_counts(cloud.points.size());
  std::vector<int> contradiction_counts(cloud.points.size());
  for (std::size_t sample_index = 0; sample_index < frame_count; ++sample_index) {
    const DepthFrame frame =
        frame_sequence.load_depth_frame(frame_indices[sample_index * frame_indices.size() / frame_count]);
    const Projector projector(frame);
    for_each_index(cloud.points.size(), [&](std::size_t i) {
      const std::optional<ProjectedPoint> projection = projector(cloud.points[i]);
      if (!projection) return;
      if (is_depth_consistent(frame, *projection)) {
        ++confirmation_counts[i];
      } else if (compute_min_window_depth(frame, projection->pixel) > 1.03 * projection->depth_m) {
        ++contradiction_counts[i];
      }
    });
  }
  std::vector<bool> is_flying(cloud.points.size());
  for (std::size_t i = 0; i < is_flying.size(); ++i) {
    is_flying[i] =
        contradiction_counts[i] >= kMinContradictionCount && contradiction_counts[i] > confirmation_counts[i];
  }
  return remove_flagged_points(cloud, is_flying);
}

}  // namespace

PointCloud fuse_frames(const FrameSequence& frame_sequence, const Progress& progress) {
  std::vector<int> frame_indices;
  for (int frame_index = 0; frame_index < frame_sequence.size(); ++frame_index) {
    if (frame_sequence.get_pose(frame_index)) frame_indices.push_back(frame_index);
  }
  const std::size_t frame_count = std::min(frame_indices.size(), kMaxFusedFrameCount);
  PointCloud cloud;
  std::vector<float> ranges_m;
  for (std::size_t i = 0; i < frame_count; ++i) {
    progress(static_cast<double>(i) / static_cast<double>(frame_count));
    DepthFrame frame =
        denoise_depth_frame(frame_sequence.load_rgbd_frame(frame_indices[i * frame_indices.size() / frame_count]));
    remove_distant_depths(frame);
    const double total_pixel_count = static_cast<double>(frame_count) * frame.size().prod();
    append_cloud(cloud, unproject_depth_frame(
                            frame, static_cast<int>(std::ceil(std::sqrt(total_pixel_count / kMaxFusedPixelCount)))));
    for (const Eigen::Vector3d& point : std::span(cloud.points).subspan(ranges_m.size()))
      ranges_m.push_back(static_cast<float>((point - frame.world_from_camera.translation()).norm()));
  }
  if (frame_indices.empty())
    throw InputError(std::format("no frame has a pose: tracking was lost in all {} frames", frame_sequence.size()));
  if (cloud.points.empty())
    throw InputError(std::format("no frame has any depth: 0 valid points in the {} frames read", frame_count));
  const double extent_m = compute_robust_bounds(subsample_points(cloud.points, 5000), 0.02).sizes().maxCoeff();
  cloud = voxel_downsample(retain_nearest_measurements(cloud, ranges_m),
                           std::clamp(extent_m / 500, 1e-6, kMaxFusedSpacingM));
  return remove_flying_pixels(cloud, frame_sequence, frame_indices);
}

PointCloud remove_duplicate_surfaces(const PointCloud& cloud, const std::vector<DepthFrame>& frames) {
  std::vector<double> min_depths_m(cloud.points.size(), std::numeric_limits<double>::max());
  std::vector<bool> is_duplicate(cloud.points.size());
  for (const DepthFrame& frame : frames) {
    const Projector projector(frame);
    for (std::size_t i = 0; i < cloud.points.size(); ++i) {
      const std::optional<ProjectedPoint> projection = projector(cloud.points[i]);
      if (!projection || projection->depth_m > min_depths_m[i]) continue;
      const double depth_ratio = compute_min_window_depth(frame, projection->pixel) / projection->depth_m;
      if (depth_ratio == 0 || (depth_ratio < 1 && !is_depth_consistent(frame, *projection)))
        continue;  // No depth, or occluded.
      min_depths_m[i] = projection->depth_m;
      is_duplicate[i] = depth_ratio > 1.01;
    }
  }
  return remove_flagged_points(cloud, is_duplicate);
}

}  // namespace whittle
