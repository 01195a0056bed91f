#include "core/room/frame_sequence.h"

#include "core/observation/depth_frame.h"

namespace whittle {
namespace {

constexpr int kVisibilityProbeCount = 200;
constexpr std::size_t kMaxCandidateFrameCount = 14;
constexpr std::size_t kMaxSelectedFrameCount = 5;

struct PosedFrame {
  int frame_index;
  Eigen::Isometry3d world_from_camera;
  double score = 0;
};

std::vector<PosedFrame> collect_posed_frames(const FrameSequence& frame_sequence) {
  std::vector<PosedFrame> frames;
  for (int frame_index = 0; frame_index < frame_sequence.size(); ++frame_index) {
    if (const auto pose = frame_sequence.get_pose(frame_index))
      frames.push_back({.frame_index = frame_index, .world_from_camera = *pose});
  }
  return frames;
}

// Smooths `depth` along `direction`, which is (1, 0) for rows or (0, 1) for columns.
Image<float> smooth_depth_along_axis(const Image<float>& depth, const Eigen::Vector2i& direction, int radius_px) {
  Image<float> result = depth;
  const Eigen::Vector2i margin = radius_px * direction;
  const std::ptrdiff_t stride = direction.x() + (direction.y() * depth.width);
  for (int y = margin.y(); y < depth.height - margin.y(); ++y) {
    for (int x = margin.x(); x < depth.width - margin.x(); ++x) {
      const float* center = &depth(x, y);
      const float noise_m = 0.004F + (0.008F * *center * *center);
      float sum = *center;
      float weight_sum = 1;
      // Samples are accepted in symmetric pairs, so that a sloped surface is unbiased near its edge.
      for (std::ptrdiff_t offset = stride; offset <= radius_px * stride; offset += stride) {
        const float weight =
            std::max(std::abs(center[-offset] - *center), std::abs(center[offset] - *center)) < noise_m ? 1 : 0;
        sum += weight * (center[-offset] + center[offset]);
        weight_sum += 2 * weight;
      }
      result(x, y) = *center > 0 ? sum / weight_sum : 0;
    }
  }
  return result;
}

// Weights `visible_fraction` more strongly than a short `range_m`.
double compute_view_score(double visible_fraction, double range_m) {
  return visible_fraction * visible_fraction / std::sqrt(std::max(range_m, 0.5));
}

// Returns the `frames` with the best expected view of `probes`, from diverse directions, using only their poses.
std::vector<PosedFrame> select_candidate_frames(std::vector<PosedFrame> frames, const DepthFrame& reference_frame,
                                                const Points& probes) {
  const Eigen::Vector3d probe_center = compute_bounds(probes).center();
  const auto compute_camera_offset = [&](const PosedFrame& frame) -> Eigen::Vector3d {
    return frame.world_from_camera.translation() - probe_center;
  };
  for (PosedFrame& frame : frames) {
    const Projector projector(frame.world_from_camera, reference_frame.intrinsics, reference_frame.size());
    frame.score =
        compute_view_score(compute_fraction_if(probes, [&](const auto& probe) { return projector(probe).has_value(); }),
                           compute_camera_offset(frame).norm());
  }
  std::vector<PosedFrame> candidates;
  while (candidates.size() < kMaxCandidateFrameCount) {
    PosedFrame& best_frame = *std::ranges::max_element(frames, {}, &PosedFrame::score);
    if (best_frame.score <= 0) break;
    candidates.push_back(best_frame);
    best_frame.score = 0;
    const Eigen::Vector3d selected_direction = compute_camera_offset(best_frame).normalized();
    for (PosedFrame& frame : frames)
      frame.score *= std::min(0.1 + (2 * (compute_camera_offset(frame).normalized() - selected_direction).norm()), 1.0);
  }
  return candidates;
}

struct FrameVisibility {
  int frame_index;
  Eigen::ArrayXd measured_mask;  // 1 for each probe that the frame measured, otherwise 0.
  double range_m;
};

FrameVisibility compute_frame_visibility(const FrameSequence& frame_sequence, int frame_index, const Points& probes) {
  const DepthFrame frame = frame_sequence.load_depth_frame(frame_index);
  const Projector projector(frame);
  Eigen::ArrayXd measured_mask(probes.size());
  std::ranges::transform(probes, measured_mask.begin(), [&](const Eigen::Vector3d& probe) {
    const std::optional<ProjectedPoint> projection = projector(probe);
    return projection && is_depth_consistent(frame, *projection) ? 1 : 0;
  });
  const double range_m = (frame.world_from_camera.translation() - compute_bounds(probes).center()).norm();
  return {.frame_index = frame_index, .measured_mask = std::move(measured_mask), .range_m = range_m};
}

}  // namespace

DepthFrame denoise_depth_frame(DepthFrame frame) {
  const int radius_px = static_cast<int>(frame.intrinsics.fx / 160);
  frame.depth_m = smooth_depth_along_axis(smooth_depth_along_axis(frame.depth_m, {1, 0}, radius_px), {0, 1}, radius_px);
  return frame;
}

std::vector<DepthFrame> select_best_frames(const FrameSequence& frame_sequence, const Points& points) {
  std::vector<PosedFrame> frames = collect_posed_frames(frame_sequence);
  if (frames.empty()) return {};
  const Points probes = subsample_points(points, kVisibilityProbeCount);
  const DepthFrame reference_frame = frame_sequence.load_depth_frame(frames.front().frame_index);
  std::vector<FrameVisibility> visibilities;
  for (const PosedFrame& frame :
       select_candidate_frames(std::move(frames), reference_frame, subsample_points(probes, 40)))
    visibilities.push_back(compute_frame_visibility(frame_sequence, frame.frame_index, probes));
  std::erase_if(visibilities, [](const FrameVisibility& visibility) { return visibility.measured_mask.mean() < 0.05; });

  std::vector<DepthFrame> selected_frames;
  Eigen::ArrayXd probe_weights = Eigen::ArrayXd::Ones(std::ssize(probes));
  while (!visibilities.empty() && selected_frames.size() < kMaxSelectedFrameCount) {
    const auto best_visibility = std::ranges::max_element(visibilities, {}, [&](const FrameVisibility& visibility) {
      return compute_view_score((visibility.measured_mask * probe_weights).mean(), visibility.range_m);
    });
    selected_frames.push_back(denoise_depth_frame(frame_sequence.load_rgbd_frame(best_visibility->frame_index)));
    probe_weights *= 1 - (0.8 * best_visibility->measured_mask);
    visibilities.erase(best_visibility);
  }
  // The first frame is displayed to the user, and some captures have color images for only some frames.
  std::ranges::stable_partition(selected_frames, [](const DepthFrame& frame) { return !frame.photo.empty(); });
  return selected_frames;
}

Eigen::Vector3d estimate_sequence_up(const FrameSequence& frame_sequence) {
  Eigen::Vector3d up = Eigen::Vector3d::Zero();
  for (const PosedFrame& frame : collect_posed_frames(frame_sequence))
    up += frame.world_from_camera.linear() * get_default_up_in_camera();
  return up.normalized();
}

}  // namespace whittle
