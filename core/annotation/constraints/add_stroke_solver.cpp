#include "core/annotation/constraints/add_stroke_solver.h"

#include "core/annotation/constraints/stroke_sweep.h"
#include "core/geometry/coarse_distance_field.h"
#include "core/geometry/morphology.h"
#include "core/geometry/occupancy.h"

namespace whittle {
namespace {

constexpr float kCoverageThreshold = -0.12F;  // Signed distance that a ray must reach for the mesh to cover its pixel.
constexpr float kFillSphereRadius = 1.6F;     // Radius of the sphere added per pixel, before clipping to the stroke.
constexpr float kStrokeBoundaryTolerance = 0.45F;  // Pixels by which added material may exceed the stroke boundary.
// Costs are in voxels of predicted distance.
constexpr float kDepthSmoothnessCost = 0.2F;    // Per unit of depth difference between neighboring pixels.
constexpr float kShapeDistanceCost = 0.05F;     // Per voxel of distance from the shape; breaks ties in the prediction.
constexpr float kFreeSpaceCost = 1.5F;          // A stroke overrides observed free space only as a last resort.
constexpr float kTriangulationReward = 1;       // Where an earlier add stroke crosses the view ray.
constexpr float kErasedSpaceCost = 0.5F;        // Per pixel of a region that may enter the margin of erased space.
constexpr float kInfeasibleDepthCost = 1e4F;    // For a depth that is erased or outside the grid.
constexpr int kMaxBridgedDepthDifference = 10;  // Neighbors with a larger difference lie on different surfaces.

constexpr int kMinSweptPixelCount = 20;
constexpr std::size_t kMaxProposingStrokeCount = 8;
// An erase stroke is imprecise, so a later add stroke that fits nowhere else may enter it by this many voxels.
// Otherwise a thin part that the erase stroke grazed could only be redrawn at a wrong depth.
constexpr float kErasedSpaceMargin = 1.5F;
constexpr float kMinAxisVarianceFraction = 0.9F;
constexpr float kMinProjectedAxisLength = 0.35F;

// Returns the depth gradient of the grid axis whose projection is parallel to `pixels`, preferring the vertical axis.
// Returns zero if there is none, or if `pixels` is not elongated.
Eigen::Vector2f estimate_axis_slope(const std::vector<Eigen::Vector2i>& pixels, const ViewFrustum& frustum) {
  const auto pixel_count = static_cast<float>(pixels.size());
  Eigen::Vector2f mean = Eigen::Vector2f::Zero();
  for (const Eigen::Vector2i& pixel : pixels) mean += pixel.cast<float>() / pixel_count;
  const Eigen::Vector3f center = Eigen::Vector3f::Constant(kGridCenter);
  for (const int axis : {2, 0, 1}) {
    const Eigen::Vector3f step = frustum.project(center + Eigen::Vector3f::Unit(axis)) - frustum.project(center);
    const Eigen::Vector2f direction = step.head<2>();
    if (direction.norm() < kMinProjectedAxisLength) continue;
    float parallel_variance = 0;
    float total_variance = 0;
    for (const Eigen::Vector2i& pixel : pixels) {
      const Eigen::Vector2f offset = pixel.cast<float>() - mean;
      parallel_variance += offset.dot(direction) * offset.dot(direction) / direction.squaredNorm();
      total_variance += offset.squaredNorm();
    }
    if (parallel_variance > kMinAxisVarianceFraction * total_variance)
      return direction * step.z() / direction.squaredNorm();
  }
  return Eigen::Vector2f::Zero();
}

bool is_ray_covered(const Ray& ray, const SdfVolume& shape, const Eigen::AlignedBox3f& search_bounds) {
  const auto [min_depth, max_depth] = ray.intersect_box(search_bounds);
  float depth = min_depth;
  while (depth <= max_depth) {
    const Eigen::Vector3f point = ray.get_point(depth);
    const float nearest_voxel_distance = decode_distance(shape(round_to_voxel(point)));
    if (nearest_voxel_distance < 0.5F && sample_sdf(shape, point) < kCoverageThreshold) return true;
    depth += nearest_voxel_distance < 1 ? 0.5F : 1.0F;
  }
  return false;
}

struct DepthSolution {
  std::vector<PixelDepth> samples;
  float mean_cost = 0;
};

class AddStrokeSolver {
 public:
  AddStrokeSolver(const AddStrokeConstraint& constraint, const SdfVolume& prediction,
                  const HalfResolutionVolume& free_space, const SdfVolume& erased_sdf,
                  const HalfResolutionVolume* add_stroke_count, SdfVolume& shape)
      : constraint_(constraint),
        prediction_(prediction),
        free_space_(free_space),
        erased_sdf_(erased_sdf),
        add_stroke_count_(add_stroke_count),
        shape_(shape),
        shape_distance_field_(shape) {}

  // Dynamic programming on the BFS tree of `component`: accumulates costs toward the root, then backtracks the depths.
  [[nodiscard]] DepthSolution solve_depths(const PixelComponent& component) const {
    const int pixel_count = static_cast<int>(component.pixels.size());
    const Eigen::Vector2f slope = add_stroke_count_ != nullptr
                                      ? estimate_axis_slope(component.pixels, constraint_.frustum)
                                      : Eigen::Vector2f(0, 0);
    std::vector<PixelDepth> samples(pixel_count);
    Eigen::ArrayXXf costs(constraint_.frustum.size(), pixel_count);
    for (int i = 0; i < pixel_count; ++i) {
      const Eigen::Vector2i& pixel = component.pixels[i];
      // Depths are solved relative to the expected slope, which therefore has no smoothness cost.
      samples[i] = {.pixel = pixel, .depth = slope.dot((pixel - component.pixels[pixel_count / 2]).cast<float>())};
      Ray ray = get_pixel_ray(pixel);
      ray.origin = ray.get_point(samples[i].depth);
      costs.col(i) = compute_depth_costs(ray);
    }
    const Eigen::ArrayXXf pixel_costs = costs;
    for (int i = pixel_count - 1; i > 0; --i)
      costs.col(component.parent_indices[i]) += apply_smoothness_cost(costs.col(i));

    const Eigen::ArrayXf candidate_depths =
        Eigen::ArrayXf::LinSpaced(costs.rows(), 0, static_cast<float>(costs.rows() - 1));
    std::vector<int> depths(pixel_count);
    float total_cost = 0;
    for (int i = 0; i < pixel_count; ++i) {
      const int parent_index = component.parent_indices[i];
      if (parent_index >= 0)
        costs.col(i) += kDepthSmoothnessCost * (candidate_depths - static_cast<float>(depths[parent_index])).abs();
      costs.col(i).minCoeff(&depths[i]);
      samples[i].depth += static_cast<float>(depths[i]);
      total_cost += pixel_costs(depths[i], i);
    }
    return {.samples = std::move(samples), .mean_cost = total_cost / static_cast<float>(pixel_count)};
  }

  void add_swept_solid(std::vector<PixelDepth> samples) {
    sweep_stroke(constraint_, std::move(samples), erased_sdf_, shape_);
  }

  void add_spheres(const PixelComponent& component, const std::vector<PixelDepth>& samples) {
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const auto& [pixel, depth] = samples[i];
      const int parent_index = component.parent_indices[i];
      const int depth_difference =
          parent_index >= 0 ? static_cast<int>(std::lround(samples[parent_index].depth - depth)) : 0;
      const int step_count =
          std::abs(depth_difference) <= kMaxBridgedDepthDifference ? std::max(std::abs(depth_difference), 1) : 1;
      const Ray ray = get_pixel_ray(pixel);
      for (int k = 0; k < step_count; ++k)
        add_sphere(ray.get_point(depth + static_cast<float>(depth_difference < 0 ? -k : k)));
    }
  }

 private:
  [[nodiscard]] Ray get_pixel_ray(const Eigen::Vector2i& pixel) const {
    return constraint_.frustum.cast_ray(pixel.cast<float>());
  }

  [[nodiscard]] Eigen::ArrayXf compute_depth_costs(const Ray& ray) const {
    Eigen::ArrayXf costs = Eigen::ArrayXf::Constant(constraint_.frustum.size(), kInfeasibleDepthCost);
    const auto [min_depth, max_depth] = ray.intersect_box(get_grid_interior(kMaterialMargin));
    const float end_depth = std::min(max_depth, static_cast<float>(costs.size() - 1));
    if (min_depth > end_depth) return costs;
    for (int depth = static_cast<int>(std::ceil(std::max(min_depth, 0.0F))); static_cast<float>(depth) <= end_depth;
         ++depth) {
      const Eigen::Vector3f point = ray.get_point(static_cast<float>(depth));
      const Eigen::Vector3i voxel = round_to_voxel(point);
      if (erased_sdf_(voxel) < kFarOutside && sample_sdf(erased_sdf_, point) < kErasedClearance) continue;
      const float predicted_distance = prediction_(voxel) == kFarOutside ? kTruncation : sample_sdf(prediction_, point);
      costs[depth] = predicted_distance + (kShapeDistanceCost * shape_distance_field_.sample_distance(point)) +
                     (kFreeSpaceCost * std::max(sample_fraction(free_space_, point), 0.0F));
      if (add_stroke_count_ == nullptr) continue;
      const float stroke_count = static_cast<float>((*add_stroke_count_)(voxel / 2)) / kAddStrokeIncrement;
      costs[depth] -= kTriangulationReward * std::clamp(stroke_count - 1, 0.0F, 1.0F);
    }
    return costs;
  }

  static Eigen::ArrayXf apply_smoothness_cost(Eigen::ArrayXf costs) {
    costs -= costs.minCoeff();
    for (Eigen::Index i = 1; i < costs.size(); ++i) costs[i] = std::min(costs[i], costs[i - 1] + kDepthSmoothnessCost);
    for (Eigen::Index i = costs.size() - 1; i > 0; --i)
      costs[i - 1] = std::min(costs[i - 1], costs[i] + kDepthSmoothnessCost);
    return costs;
  }

  void add_sphere(const Eigen::Vector3f& center) {
    if (!get_grid_interior(kMaterialMargin - 0.5F).contains(center) || sample_sdf(erased_sdf_, center) < 0) return;
    for_each_voxel(
        get_padded_voxel_bounds(Eigen::AlignedBox3f(center), kFillSphereRadius + 1), [&](const Eigen::Vector3i& voxel) {
          const float sphere_distance = (voxel.cast<float>() - center).norm() - kFillSphereRadius;
          if (sphere_distance > 1 || encode_distance(sphere_distance) >= shape_(voxel)) return;
          const Eigen::Vector3f projected = constraint_.frustum.project(voxel.cast<float>());
          const float stroke_distance = sample_bilinear(*constraint_.stroke_distance, projected.x(), projected.y(),
                                                        StrokeDistanceMaps::kMaxDistance) -
                                        kStrokeBoundaryTolerance;
          const float distance = std::max({sphere_distance, stroke_distance, -decode_distance(erased_sdf_(voxel))});
          shape_(voxel) = std::min(shape_(voxel), encode_distance(distance));
        });
  }

  const AddStrokeConstraint& constraint_;
  const SdfVolume& prediction_;
  const HalfResolutionVolume& free_space_;
  const SdfVolume& erased_sdf_;
  const HalfResolutionVolume* add_stroke_count_;  // Null if the constraint is not a stroke.
  SdfVolume& shape_;
  CoarseDistanceField shape_distance_field_;
};

// If `erased_core` is not null, a region that has much better depths outside it than outside all erased space uses
// those.
void fill_uncovered_regions(const ShapeState& state, const AddStrokeConstraint& constraint, const SdfVolume& prediction,
                            const SdfVolume* erased_core, SdfVolume& shape) {
  const auto make_solver = [&](const SdfVolume& erased_sdf) {
    return AddStrokeSolver(constraint, prediction, state.evidence->free_space, erased_sdf,
                           state.constraints.add_stroke_count.get(), shape);
  };
  // The second pass covers the small regions, and the pixels that the smooth solids miss.
  for (const bool should_sweep : {true, false}) {
    const std::vector<PixelComponent> components = find_pixel_components(find_uncovered_pixels(constraint, shape));
    if (components.empty()) return;
    std::vector solvers{make_solver(*state.constraints.erased_sdf)};
    if (erased_core != nullptr) solvers.push_back(make_solver(*erased_core));
    for (const PixelComponent& component : components) {
      if (should_sweep && std::ssize(component.pixels) < kMinSweptPixelCount) continue;
      std::vector<DepthSolution> solutions(solvers.size());
      std::ranges::transform(solvers, solutions.begin(),
                             [&](const AddStrokeSolver& solver) { return solver.solve_depths(component); });
      const std::size_t index = solutions.back().mean_cost + kErasedSpaceCost < solutions.front().mean_cost ? 1 : 0;
      if (should_sweep) {
        solvers[index].add_swept_solid(std::move(solutions[index].samples));
      } else {
        solvers[index].add_spheres(component, solutions[index].samples);
      }
    }
  }
}

}  // namespace

std::vector<Eigen::Vector2i> find_stroke_pixels(const Image<float>& stroke_distance) {
  std::vector<Eigen::Vector2i> pixels;
  for (int y = 0; y < stroke_distance.height; ++y) {
    for (int x = 0; x < stroke_distance.width; ++x) {
      if (stroke_distance(x, y) <= 0) pixels.emplace_back(x, y);
    }
  }
  return pixels;
}

Mask find_uncovered_pixels(const AddStrokeConstraint& constraint, const SdfVolume& shape) {
  Mask uncovered_mask(constraint.frustum.size(), constraint.frustum.size());
  const Eigen::AlignedBox3f shape_bounds = OccupancyBitmap(shape).compute_bounds();
  const Eigen::AlignedBox3f search_bounds =
      shape_bounds.isEmpty() ? shape_bounds
                             : Eigen::AlignedBox3f(shape_bounds.min().array() - 1, shape_bounds.max().array() + 1);
  for (const Eigen::Vector2i& pixel : constraint.pixels) {
    uncovered_mask(pixel.x(), pixel.y()) =
        is_ray_covered(constraint.frustum.cast_ray(pixel.cast<float>()), shape, search_bounds) ? 0 : 1;
  }
  return uncovered_mask;
}

void satisfy_add_constraint(const AddStrokeConstraint& constraint, const SdfVolume& prediction,
                            const HalfResolutionVolume& free_space, const SdfVolume& erased_sdf, SdfVolume& shape) {
  const std::vector<PixelComponent> components = find_pixel_components(find_uncovered_pixels(constraint, shape));
  if (components.empty()) return;
  AddStrokeSolver solver(constraint, prediction, free_space, erased_sdf, nullptr, shape);
  for (const PixelComponent& component : components)
    solver.add_spheres(component, solver.solve_depths(component).samples);
}

const AddStrokeConstraint* find_newest_add_constraint(const ShapeState& state) {
  const auto& constraints = state.constraints.add_constraints;
  return !constraints.empty() && !state.scribbles.empty() && constraints.back()->scribble == state.scribbles.back()
             ? constraints.back().get()
             : nullptr;
}

void propose_earlier_add_strokes(const ShapeState& state, const SdfVolume& prediction, SdfVolume& shape) {
  const std::span constraints(state.constraints.add_constraints);
  for (const auto& constraint : constraints.last(std::min(constraints.size(), kMaxProposingStrokeCount)))
    fill_uncovered_regions(state, *constraint, prediction, nullptr, shape);
}

SdfVolume compute_erased_core(const StrokeConstraints& constraints) {
  constexpr int kMarginSteps = static_cast<int>(kErasedSpaceMargin * kStepsPerVoxel);
  SdfVolume erased_core;
  std::ranges::transform(constraints.erased_sdf->cells, erased_core.cells.begin(), [](int code) {
    return static_cast<std::int8_t>(std::min<int>(code + kMarginSteps, kFarOutside));
  });
  return erased_core;
}

void satisfy_add_stroke(const ShapeState& state, const AddStrokeConstraint& constraint, const SdfVolume& prediction,
                        SdfVolume& shape) {
  const SdfVolume erased_core = compute_erased_core(state.constraints);
  fill_uncovered_regions(state, constraint, prediction, &erased_core, shape);
}

}  // namespace whittle
