#include "core/datasets/frame_agreement.h"

#include <format>

#include "core/formats/input_validation.h"
#include "core/formats/notices.h"
#include "core/observation/depth_frame.h"

namespace whittle {
namespace {

constexpr int kMaxPairCount = 8;
constexpr double kMillimeterDepthScale = 1000;
// Fractions of the compared points.
constexpr double kMinInlierFraction = 0.04;
constexpr double kMaxConflictFraction = 0.08;

struct Interpretation {
  bool is_inverted = false;
  bool has_opengl_axes = false;
  double depth_factor = 1;
  double inlier_fraction = 0;    // The fraction of points that another frame also measured.
  double conflict_fraction = 0;  // The fraction of points in the free space of another frame.

  [[nodiscard]] Eigen::Isometry3d convert_pose(const Eigen::Isometry3d& stored_pose) const {
    const Eigen::Isometry3d pose = is_inverted ? stored_pose.inverse() : stored_pose;
    return has_opengl_axes ? flip_camera_axes(pose) : pose;
  }
  [[nodiscard]] double get_score() const { return inlier_fraction - (conflict_fraction / 2); }
  [[nodiscard]] bool is_supported() const {
    return inlier_fraction > kMinInlierFraction && inlier_fraction > 1.5 * conflict_fraction;
  }
  [[nodiscard]] bool is_clearly_better(const Interpretation& other) const {
    return get_score() > other.get_score() + kMinInlierFraction &&
           (inlier_fraction > 1.3 * other.inlier_fraction ||
            other.conflict_fraction > 3 * conflict_fraction + kMinInlierFraction);
  }
};

// Pairs evenly spaced frames of `frame_sequence` with the first later frame whose motion is enough to test the poses.
std::vector<std::pair<int, int>> select_frame_pairs(const FrameSequence& frame_sequence) {
  constexpr double kMinAngleRadians = 0.25;
  constexpr double kMinDistanceM = 0.4;
  std::vector<int> posed_indices;
  for (int index = 0; index < frame_sequence.size(); ++index) {
    if (frame_sequence.get_pose(index)) posed_indices.push_back(index);
  }
  std::vector<std::pair<int, int>> pairs;
  for (std::size_t first_index = 0; first_index < posed_indices.size();
       first_index += 1 + (posed_indices.size() / kMaxPairCount)) {
    const Eigen::Isometry3d camera_from_world = frame_sequence.get_pose(posed_indices[first_index]).value().inverse();
    const auto later_indices = std::span(posed_indices).subspan(first_index);
    const auto second_frame = std::ranges::find_if(later_indices, [&](int index) {
      const Eigen::Isometry3d relative_pose = camera_from_world * frame_sequence.get_pose(index).value();
      return Eigen::AngleAxisd(relative_pose.linear()).angle() > kMinAngleRadians ||
             relative_pose.translation().norm() > kMinDistanceM;
    });
    if (second_frame != later_indices.end()) pairs.emplace_back(posed_indices[first_index], *second_frame);
  }
  return pairs;
}

// Returns camera-frame points without the dominant plane, because a floor is also consistent under incorrect poses.
Points sample_distinctive_points(const DepthFrame& frame) {
  const int stride = std::max(frame.depth_m.width / 48, 1);
  Points points;
  for (int y = stride / 2; y < frame.depth_m.height; y += stride) {
    for (int x = stride / 2; x < frame.depth_m.width; x += stride) {
      if (frame.depth_m(x, y) > 0) points.push_back(frame.intrinsics.unproject(x, y, frame.depth_m(x, y)));
    }
  }
  const double tolerance = 0.02 * compute_median_depth(frame.depth_m);
  if (const auto fit = points.size() > 10 ? find_plane(points, {.tolerance = tolerance}) : std::nullopt)
    remove_plane_inliers(points, fit->plane, 2 * tolerance);
  return points;
}

// Adds unnormalized point counts to `candidate.inlier_fraction` and `candidate.conflict_fraction`.
void compare_frames(const Points& points, const DepthFrame& source, const DepthFrame& target,
                    Interpretation& candidate) {
  const Projector projector(
      candidate.convert_pose(source.world_from_camera).inverse() * candidate.convert_pose(target.world_from_camera),
      target.intrinsics, target.size());
  for (const Eigen::Vector3d& point : points) {
    const std::optional<ProjectedPoint> projection = projector(candidate.depth_factor * point);
    if (!projection) continue;
    const double depth_ratio =
        candidate.depth_factor * target.depth_m(projection->pixel.x(), projection->pixel.y()) / projection->depth_m;
    if (std::abs(depth_ratio - 1) < 0.035) ++candidate.inlier_fraction;
    if (depth_ratio > 1.12) ++candidate.conflict_fraction;
  }
}

void score_interpretations(const FrameSequence& frame_sequence, std::vector<Interpretation>& candidates) {
  constexpr double kMinPointCount = 100;
  double point_count = 0;
  for (const auto& [first_index, second_index] : select_frame_pairs(frame_sequence)) {
    const std::array frames{frame_sequence.load_depth_frame(first_index),
                            frame_sequence.load_depth_frame(second_index)};
    for (const int source_index : {0, 1}) {
      const Points points = sample_distinctive_points(frames[source_index]);
      point_count += static_cast<double>(points.size());
      for (Interpretation& candidate : candidates)
        compare_frames(points, frames[source_index], frames[1 - source_index], candidate);
    }
  }
  for (Interpretation& candidate : candidates) {
    const double weight = point_count < kMinPointCount ? 0 : 1 / point_count;
    candidate.inlier_fraction *= weight;
    candidate.conflict_fraction *= weight;
  }
}

// Returns the candidate interpretations of `frames`, with the default first.
std::vector<Interpretation> list_interpretations(const FrameDirectory& frames) {
  std::vector<Interpretation> candidates;
  for (const bool is_inverted : {false, true}) {
    for (const bool has_opengl_axes : {false, true}) {
      candidates.push_back({.is_inverted = is_inverted, .has_opengl_axes = has_opengl_axes});
      if (!frames.is_depth_scale_assumed) continue;
      candidates.push_back({.is_inverted = is_inverted,
                            .has_opengl_axes = has_opengl_axes,
                            .depth_factor = frames.depth_scale.value() / kMillimeterDepthScale});
    }
  }
  return candidates;
}

void apply_interpretation(const Interpretation& interpretation, FrameDirectory& frames) {
  if (interpretation.depth_factor != 1) {
    frames.depth_scale = kMillimeterDepthScale;
    report_notice(std::format("the frames in {} agree only if their depth is in millimeters, and were read so",
                              frames.path.string()));
  }
  if (!interpretation.is_inverted && !interpretation.has_opengl_axes) return;
  for (FrameDirectory::Frame& frame : frames.frames) {
    if (frame.world_from_camera) frame.world_from_camera = interpretation.convert_pose(*frame.world_from_camera);
  }
  report_notice(std::format("the frames in {} agree only if their poses are {} with {} camera axes, and were read so",
                            frames.path.string(), interpretation.is_inverted ? "world-to-camera" : "camera-to-world",
                            interpretation.has_opengl_axes ? "OpenGL" : "OpenCV"));
}

}  // namespace

void resolve_pose_convention(FrameDirectory& frames, bool requires_consistency) {
  std::vector<Interpretation> candidates = list_interpretations(frames);
  score_interpretations(*make_frame_sequence(frames), candidates);
  const Interpretation& default_interpretation = candidates.front();
  const Interpretation& best = *std::ranges::max_element(candidates, {}, &Interpretation::get_score);
  const bool is_unique = best.is_supported() && std::ranges::all_of(candidates, [&](const Interpretation& other) {
                           return &other == &best || best.is_clearly_better(other);
                         });
  if (is_unique) {
    apply_interpretation(best, frames);
    return;
  }
  if (frames.is_depth_scale_assumed &&
      !(default_interpretation.is_supported() && default_interpretation.is_clearly_better(candidates[1]))) {
    throw ParameterError(
        InputParameter::kDepthScale,
        std::format(
            "the frames in {} do not show whether their depth has TUM's 5000 units per meter; give the depth scale",
            frames.path.string()));
  }
  const bool is_contradicted =
      (default_interpretation.conflict_fraction > kMaxConflictFraction &&
       default_interpretation.conflict_fraction > 2 * default_interpretation.inlier_fraction) ||
      (best.is_supported() && best.is_clearly_better(default_interpretation));
  if (!requires_consistency || !is_contradicted) return;
  throw ParameterError(
      InputParameter::kDepthScale,
      std::format(
          "the frames in {} do not agree under exactly one pose convention (camera-to-world or world-to-camera, "
          "OpenCV or OpenGL axes); check the depth scale of {}, the intrinsics and that the poses are in meters, or "
          "choose one frame",
          frames.path.string(), frames.depth_scale.value()));
}

}  // namespace whittle
