#include "ui/tools/depth_adjustment.h"

#include "ui/tools/view_geometry.h"

namespace whittle::ui {
namespace {

constexpr int kStrokeSampleCount = 48;
constexpr int kProbeStepCount = 4 * kGridSize;  // Half a voxel each, which covers the grid's diagonal.
constexpr double kMinRodInlierFraction = 0.7;

// In voxels.
constexpr double kDefaultPanelThickness = 3;
constexpr double kOpenEndOvershoot = 3;

// Returns `kStrokeSampleCount` points at equal distances along `path`, which must not be empty.
std::vector<Eigen::Vector2d> resample_stroke_path(const std::vector<Eigen::Vector2d>& path) {
  std::vector<double> lengths{0};
  for (std::size_t i = 1; i < path.size(); ++i) lengths.push_back(lengths.back() + (path[i] - path[i - 1]).norm());
  std::vector<Eigen::Vector2d> samples(kStrokeSampleCount, path.back());
  for (int i = 0; i + 1 < kStrokeSampleCount && lengths.back() > 0; ++i) {
    const double length = lengths.back() * i / (kStrokeSampleCount - 1);
    const auto end = static_cast<std::size_t>(std::ranges::upper_bound(lengths, length) - lengths.begin());
    const double fraction = (length - lengths[end - 1]) / (lengths[end] - lengths[end - 1]);
    samples[i] = path[end - 1] + fraction * (path[end] - path[end - 1]);
  }
  return samples;
}

Eigen::Vector2d compute_stroke_center(const Stroke& stroke) {
  Eigen::AlignedBox2d bounds;
  for (const Eigen::Vector2d& point : stroke.points) bounds.extend(point);
  return bounds.center();
}

// Returns points along `stroke`, or inside it if it is a lasso.
std::vector<Eigen::Vector2d> sample_stroke_region(const Stroke& stroke) {
  std::vector<Eigen::Vector2d> samples = resample_stroke_path(stroke.points);
  const Eigen::Vector2d center = compute_stroke_center(stroke);
  for (std::size_t i = 0; stroke.is_lasso && i < samples.size(); ++i)
    samples[i] += (i % 2 == 0 ? 0.15 : 0.5) * (center - samples[i]);
  return samples;
}

// Finds the depths in a view at which an edit added or removed material.
class ChangeProbe {
 public:
  ChangeProbe(const ShapeState& before, const ShapeState& after, const View& view, StrokeMode mode)
      : smaller_(mode == StrokeMode::kAdd ? before : after),
        larger_(mode == StrokeMode::kAdd ? after : before),
        smaller_from_world_(smaller_.grid.voxel_from_world()),
        larger_from_world_(larger_.grid.voxel_from_world()),
        view_(view),
        center_depth_((view.world_from_camera.inverse() * after.grid.center).z()),
        step_m_(after.grid.voxel_m / 2) {}

  // Returns the changed depth intervals behind `plane_point`, each as its near and far end.
  [[nodiscard]] std::vector<Eigen::Vector2d> find_intervals(const Eigen::Vector2d& plane_point) const {
    const ViewRay ray = cast_view_ray(view_, plane_point);
    std::vector<Eigen::Vector2d> intervals;
    bool was_changed = false;
    for (int step = -kProbeStepCount / 2; step <= kProbeStepCount / 2; ++step) {
      const double depth = center_depth_ + (step * step_m_);
      const Eigen::Vector3d point = ray.pointAt(depth);
      const bool is_changed = sample_sdf(*larger_.shape, (larger_from_world_ * point).cast<float>()) < 0 &&
                              !is_solid_in_smaller_shape(point);
      if (is_changed && !was_changed) intervals.emplace_back(depth - (step_m_ / 2), 0);
      if (is_changed) intervals.back()[1] = depth + (step_m_ / 2);
      was_changed = is_changed;
    }
    return intervals;
  }

  [[nodiscard]] std::optional<Eigen::Vector2d> find_longest_interval(const Eigen::Vector2d& plane_point) const {
    const std::vector<Eigen::Vector2d> intervals = find_intervals(plane_point);
    if (intervals.empty()) return std::nullopt;
    return std::ranges::max(intervals, {}, [](const Eigen::Vector2d& interval) { return interval[1] - interval[0]; });
  }

  [[nodiscard]] bool is_solid_in_smaller_shape(const Eigen::Vector3d& point) const {
    return sample_sdf(*smaller_.shape, (smaller_from_world_ * point).cast<float>()) < 0;
  }
  [[nodiscard]] double center_depth() const { return center_depth_; }

 private:
  const ShapeState& smaller_;
  const ShapeState& larger_;
  Eigen::Affine3d smaller_from_world_;
  Eigen::Affine3d larger_from_world_;
  const View& view_;
  double center_depth_;
  double step_m_;
};

double compute_median_or(const std::vector<float>& values, double default_value) {
  return values.empty() ? default_value : compute_median(values);
}

// Returns the depth of the added material at each of `samples`, as a linear function of the index (Theil-Sen). The
// depth is constant if the material does not follow one line, as when it is split between several parts.
std::vector<double> fit_rod_depths(const ChangeProbe& probe, const std::vector<Eigen::Vector2d>& samples) {
  Points measurements;  // The index, the depth, and half of the thickness.
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (const std::optional<Eigen::Vector2d> interval = probe.find_longest_interval(samples[i]))
      measurements.emplace_back(static_cast<double>(i), interval->mean(), (*interval)[1] - interval->mean());
  }
  std::vector<float> slopes;
  for (std::size_t i = 0; i < measurements.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const Eigen::Vector3d difference = measurements[i] - measurements[j];
      slopes.push_back(static_cast<float>(difference.y() / difference.x()));
    }
  }
  const auto fit_line = [&](double slope) {
    std::vector<float> intercepts(measurements.size());
    std::ranges::transform(measurements, intercepts.begin(), [&](const Eigen::Vector3d& measurement) {
      return static_cast<float>(measurement.y() - (slope * measurement.x()));
    });
    return Eigen::Vector2d(compute_median_or(intercepts, probe.center_depth()), slope);
  };
  Eigen::Vector2d line = fit_line(compute_median_or(slopes, 0));
  const auto is_inlier = [&](const Eigen::Vector3d& measurement) {
    return std::abs(line[0] + (line[1] * measurement.x()) - measurement.y()) <= measurement.z();
  };
  if (compute_fraction_if(measurements, is_inlier) < kMinRodInlierFraction) line = fit_line(0);
  std::vector<double> depths(samples.size());
  for (std::size_t i = 0; i < depths.size(); ++i) depths[i] = line[0] + (line[1] * static_cast<double>(i));
  return depths;
}

DepthAdjustment make_rod_adjustment(const Scribble& scribble, const ChangeProbe& probe) {
  const View& view = scribble.view;
  const Stroke& stroke = scribble.strokes.front();
  const std::vector<Eigen::Vector2d> samples = resample_stroke_path(stroke.points);
  const std::vector<double> depths = fit_rod_depths(probe, samples);
  const double middle_depth = depths[kStrokeSampleCount / 2];
  const ViewRay ray = cast_view_ray(view, samples[kStrokeSampleCount / 2]);
  const double width = stroke.width * compute_median_or({stroke.pressures.begin(), stroke.pressures.end()}, 1);
  const auto make_edit = [=](const Eigen::Vector2d& range_m) {
    const double depth_shift = -range_m.mean() / ray.direction().norm();
    const double plane_unit_m = view.intrinsics ? (middle_depth + depth_shift) / view.intrinsics->fx : 1;
    SurfaceBrush rod{.mode = BrushMode::kRod, .points = {}, .radius_m = width * plane_unit_m / 2};
    for (std::size_t i = 0; i < samples.size(); ++i)
      rod.points.push_back(cast_view_ray(view, samples[i]).pointAt(depths[i] + depth_shift));
    return ToolEdit(rod);
  };
  return {.origin = ray.pointAt(middle_depth),
          .axis = -ray.direction().normalized(),
          .has_fixed_thickness = true,
          .make_edit = make_edit};
}

DepthAdjustment make_panel_adjustment(const Scribble& scribble, const ChangeProbe& probe, double voxel_m) {
  std::vector<float> depths;
  std::vector<float> thicknesses_m;
  for (const Eigen::Vector2d& sample : sample_stroke_region(scribble.strokes.front())) {
    if (const std::optional<Eigen::Vector2d> interval = probe.find_longest_interval(sample)) {
      depths.push_back(static_cast<float>(interval->mean()));
      thicknesses_m.push_back(static_cast<float>((*interval)[1] - (*interval)[0]));
    }
  }
  const ViewRay ray = cast_view_ray(scribble.view, compute_stroke_center(scribble.strokes.front()));
  const Eigen::Vector3d origin = ray.pointAt(compute_median_or(depths, probe.center_depth()));
  const Eigen::Vector3d axis = -ray.direction().normalized();
  const double thickness_m = compute_median_or(thicknesses_m, kDefaultPanelThickness * voxel_m);
  const auto make_edit = [=](const Eigen::Vector2d& range_m) {
    Section section = project_scribble_to_section(scribble, origin + range_m.mean() * axis, axis);
    section.depth_range_m = range_m.array() - range_m.mean();
    return ToolEdit(section);
  };
  return {.origin = origin,
          .axis = axis,
          .range_m = {-thickness_m / 2, thickness_m / 2},
          .has_fixed_thickness = true,
          .make_edit = make_edit};
}

// Returns the far and the near end of the change that `section` made, toward its viewer.
Eigen::Vector2d measure_section_range(const Section& section, const ChangeProbe& probe, double voxel_m) {
  const Stroke& stroke = section.strokes.front();
  std::array<std::vector<float>, 2> distances_m;  // From the plane to the far and the near ends.
  std::array<std::size_t, 2> open_end_counts{};
  for (const Eigen::Vector2d& sample : sample_stroke_region(stroke)) {
    const std::vector<Eigen::Vector2d> intervals = probe.find_intervals(sample);
    if (intervals.empty()) continue;
    const Eigen::Vector2d interval = std::ranges::min(
        intervals, {}, [](const Eigen::Vector2d& candidate) { return std::max(candidate[0], -candidate[1]); });
    for (const int end : {0, 1}) {
      const double sign = end == 0 ? 1 : -1;
      const double depth = interval[1 - end];
      distances_m[end].push_back(static_cast<float>(sign * depth));
      if (!probe.is_solid_in_smaller_shape(cast_view_ray(section.view, sample).pointAt(depth + (sign * voxel_m / 2))))
        ++open_end_counts[end];
    }
  }
  const auto compute_end_distance = [&](int end) {
    // The open end of a pocket clears the surface everywhere, so that the exact extrusion leaves no lid.
    if (stroke.mode == StrokeMode::kErase && 2 * open_end_counts[end] > distances_m[end].size())
      return std::ranges::max(distances_m[end]) + (kOpenEndOvershoot * voxel_m);
    return compute_median_or(distances_m[end], kDefaultPanelThickness * voxel_m / 2);
  };
  return {-compute_end_distance(0), compute_end_distance(1)};
}

DepthAdjustment make_section_adjustment(const Section& section, const ShapeState& before, const ShapeState& after) {
  const ChangeProbe probe(before, after, section.view, section.strokes.front().mode);
  const ViewRay ray = cast_view_ray(section.view, compute_stroke_center(section.strokes.front()));
  const auto make_edit = [section](const Eigen::Vector2d& range_m) {
    return ToolEdit(Section{.view = section.view, .strokes = section.strokes, .depth_range_m = range_m});
  };
  return {.origin = ray.origin(),
          .axis = -ray.direction(),
          .range_m = section.depth_range_m ? *section.depth_range_m
                                           : measure_section_range(section, probe, after.grid.voxel_m),
          .make_edit = make_edit};
}

DepthAdjustment make_primitive_adjustment(const Primitive& primitive, const GridTransform& grid) {
  const Eigen::Vector3d axis = primitive.up.value_or(grid.axes.col(2)).normalized();
  const auto make_edit = [primitive, axis](const Eigen::Vector2d& range_m) {
    Primitive adjusted_primitive = primitive;
    adjusted_primitive.center += range_m.mean() * axis;
    adjusted_primitive.size_m.z() = range_m[1] - range_m[0];
    return ToolEdit(adjusted_primitive);
  };
  return {.origin = primitive.center,
          .axis = axis,
          .range_m = {-primitive.size_m.z() / 2, primitive.size_m.z() / 2},
          .make_edit = make_edit};
}

}  // namespace

std::optional<DepthAdjustment> make_depth_adjustment(const Snapshot& before, const Snapshot& after) {
  if (after.edits.size() != before.edits.size() + 1) return std::nullopt;
  const EditOperation& operation = after.edits.back()->change;
  const auto* tool = std::get_if<ToolEdit>(&operation);
  if (const auto* primitive = std::get_if<Primitive>(tool))
    return make_primitive_adjustment(*primitive, after.state.grid);
  if (const auto* section = std::get_if<Section>(tool); section != nullptr && section->strokes.size() == 1)
    return make_section_adjustment(*section, before.state, after.state);
  const auto* scribble = std::get_if<Scribble>(&operation);
  // A step that also applied queued strokes cannot be replaced by one exact edit.
  if (scribble == nullptr || scribble->waits || scribble->strokes.size() != 1 ||
      scribble->strokes.front().mode != StrokeMode::kAdd || !find_pending_scribbles(before.edits).empty())
    return std::nullopt;
  const ChangeProbe probe(before.state, after.state, scribble->view, StrokeMode::kAdd);
  return scribble->strokes.front().is_lasso ? make_panel_adjustment(*scribble, probe, after.state.grid.voxel_m)
                                            : make_rod_adjustment(*scribble, probe);
}

}  // namespace whittle::ui
