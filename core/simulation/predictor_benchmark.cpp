#include "core/simulation/predictor_benchmark.h"

#include <format>
#include <numeric>

#include "core/annotation/annotation.h"
#include "core/annotation/inference.h"
#include "core/base/memory_usage.h"
#include "core/base/stopwatch.h"
#include "core/geometry/triangle_soup_sdf.h"
#include "core/simulation/drag_simulator.h"
#include "core/simulation/ground_truth.h"
#include "core/simulation/scribble_simulator.h"
#include "core/synthesis/shape_generator.h"

namespace whittle {
namespace {

class TimedPredictor final : public ShapePredictor {
 public:
  TimedPredictor(const ShapePredictor& inner, StageTimer& timer) : inner_(inner), timer_(timer) {}

  [[nodiscard]] ShapePrediction predict_volume(const ShapeState& state) const override {
    return timer_.measure_stage(
        state.scribbles.empty() ? "initial prediction: volume networks" : "scribble: volume networks",
        [&] { return inner_.predict_volume(state); });
  }
  [[nodiscard]] Points predict_vertex_displacements(const ShapeState& state,
                                                    const SurfaceMesh& surface) const override {
    return timer_.measure_stage("meshing: Vox2Mesh",
                                [&] { return inner_.predict_vertex_displacements(state, surface); });
  }
  [[nodiscard]] Points predict_cage_displacements(const ShapeState& state, const Cage& cage,
                                                  const Eigen::Vector3d& handle_displacement) const override {
    return timer_.measure_stage("drag: point module",
                                [&] { return inner_.predict_cage_displacements(state, cage, handle_displacement); });
  }
  [[nodiscard]] PipelineOptions get_pipeline_options(const ShapeState& state) const override {
    return inner_.get_pipeline_options(state);
  }

 private:
  const ShapePredictor& inner_;
  StageTimer& timer_;
};

DepthFrame render_benchmark_frame(const GroundTruthScene& ground_truth) {
  return render_depth_frame(ground_truth,
                            {.world_from_camera = make_orbit_pose(ground_truth.grid.center, 0, 25 * kDegree, 2.5)});
}

double compute_mean_point_distance(const Points& points_a, const Points& points_b) {
  const auto compute_distance = [](const Eigen::Vector3d& a, const Eigen::Vector3d& b) { return (a - b).norm(); };
  return std::transform_reduce(points_a.begin(), points_a.end(), points_b.begin(), 0.0, std::plus(), compute_distance) /
         static_cast<double>(points_a.size());
}

// Repeats the round for `scribble` from `state_before`, and times each stage other than inference.
void time_non_network_stages(const ShapeState& state_before, const Scribble& scribble, const ShapePredictor& predictor,
                             StageTimer& timer) {
  const ShapeState input_state =
      timer.measure_stage("scribble: strokes to constraints", [&] { return append_scribble(state_before, scribble); });
  ShapePrediction prediction = predictor.predict_volume(input_state);
  const ShapeState state_after = timer.measure_stage("scribble: enforcement", [&] {
    return apply_volume_constraints(input_state, std::move(prediction), {},
                                    predictor.get_pipeline_options(input_state));
  });
  timer.measure_stage("meshing: surface extraction", [&] { return extract_surface(*state_after.shape); });
}

}  // namespace

void benchmark_predictor(const std::shared_ptr<const ShapePredictor>& predictor, int object_count, int round_count,
                         std::ostream& output) {
  StageTimer timer;
  const auto timed_predictor = std::make_shared<TimedPredictor>(*predictor, timer);
  Random random(1);
  for (int object_index = 0; object_index < object_count; ++object_index) {
    const GroundTruthScene ground_truth =
        make_ground_truth_scene(make_random_object(random), random.sample_uniform(0, 2 * kPi));
    const DepthFrame frame = render_benchmark_frame(ground_truth);
    std::unique_ptr<Annotation> annotation;
    timer.measure_stage("initial prediction", [&] {
      annotation = std::make_unique<Annotation>(
          timer.measure_stage("initial prediction: frame preprocessing",
                              [&] { return observe_frame(frame, SelectionKind::kMask, Eigen::Vector3d::UnitZ()); }),
          timed_predictor);
    });
    for (int round_index = 0; round_index < round_count; ++round_index) {
      const Scribble scribble = simulate_scribble(ground_truth, annotation->state(), random);
      if (scribble.strokes.empty()) continue;
      const ShapeState state_before = annotation->state();
      timer.measure_stage("scribble", [&] { annotation->apply(scribble); });
      time_non_network_stages(state_before, scribble, *predictor, timer);
    }
    if (annotation->mesh().empty()) continue;
    const SurfaceSample ground_truth_sample(
        sample_exterior_surface(ground_truth, compute_soup_sdf(ground_truth.mesh, ground_truth.grid), 30'000, random));
    const int size_class = annotation->mesh().faces.size() < 50'000 ? 0 : 1;
    for (int round_index = 0; round_index < round_count; ++round_index) {
      const Drag drag = find_max_error_drag(annotation->mesh(), ground_truth_sample, random);
      timer.measure_stage(size_class == 0 ? "drag, under 50,000 faces" : "drag, over 50,000 faces",
                          [&] { annotation->apply(drag); });
    }
  }
  timer.write_table(output);
  output << "peak memory " << format_peak_memory() << '\n';
}

void compare_predictors(const ShapePredictor& baseline, const ShapePredictor& candidate, int object_count,
                        int round_count, std::ostream& output) {
  std::vector<double> iou_values;
  double max_displacement_difference = 0;
  Random random(1);
  for (int object_index = 0; object_index < object_count; ++object_index) {
    const GroundTruthScene ground_truth =
        make_ground_truth_scene(make_random_object(random), random.sample_uniform(0, 2 * kPi));
    ShapeState state = make_initial_state(std::make_shared<Observation>(
        observe_frame(render_benchmark_frame(ground_truth), SelectionKind::kMask, Eigen::Vector3d::UnitZ())));
    for (int round_index = 0; round_index <= round_count; ++round_index) {
      if (round_index > 0) state = append_scribble(state, simulate_scribble(ground_truth, state, random));
      const ShapeState candidate_state = predict_shape(state, candidate);
      state = predict_shape(state, baseline);
      iou_values.push_back(compute_iou(*state.shape, state.grid, *candidate_state.shape, candidate_state.grid));
    }
    const SurfaceMesh surface = extract_surface(*state.shape);
    if (surface.mesh.empty()) continue;
    max_displacement_difference =
        std::max(max_displacement_difference,
                 compute_mean_point_distance(baseline.predict_vertex_displacements(state, surface),
                                             candidate.predict_vertex_displacements(state, surface)));
  }
  std::ranges::sort(iou_values);
  output << std::format("voxel IoU between the predictors: median {:.4f}, minimum {:.4f}\n",
                        iou_values[iou_values.size() / 2], iou_values.front())
         << std::format("mean difference in Vox2Mesh displacements: at most {:.4f} voxels\n",
                        max_displacement_difference);
}

}  // namespace whittle
