// Compares the initial prediction methods for photos. The results are in docs/benchmarks.md.
//   photo_benchmark CATEGORY HELD_OUT LIBRARY   uses synthetic photos of the z-up meshes in the directory HELD_OUT
//   photo_benchmark PIX3D                       uses the photos of a Pix3D root, and renders of their models

#include <iostream>
#include <map>
#include <print>

#include "app/runtime_tuning.h"
#include "core/base/stopwatch.h"
#include "core/datasets/dataset.h"
#include "core/datasets/mesh_dataset.h"
#include "core/geometry/rasterizer.h"
#include "core/observation/grid_fitting.h"
#include "core/simulation/scribble_simulator.h"
#include "core/synthesis/photo_renderer.h"
#include "models/categories.h"
#include "models/network_predictor.h"
#include "tests/fixtures/synthetic_photo.h"

namespace whittle::test {
namespace {

namespace fs = std::filesystem;
using PredictorPointer = std::shared_ptr<const ShapePredictor>;

constexpr int kPhotosPerShape = 4;
constexpr int kRoundCount = 5;

fs::path get_bundled_weights_path(const std::string& name) { return fs::path(WHITTLE_WEIGHTS).parent_path() / name; }

void compare_methods(const SketchPredictor& sketch_predictor, const PredictorPointer& predictor,
                     const std::string& category, const fs::path& test_directory, const fs::path& library_directory) {
  const auto category_predictor = load_categories(get_bundled_weights_path("categories"));
  std::optional<ModelLibrary> library;
  std::print("reading the library: {:.0f} ms\n", measure_milliseconds([&] {
               library.emplace(library_directory, Eigen::Vector3d::UnitZ(), ignore_progress);
             }));
  std::map<std::string, std::vector<Eigen::Array3d>> results;
  Random random(0);
  for (const PackedShape& shape : pack_mesh_directory(test_directory, UpAxis::kZ)) {
    const GroundTruthScene ground_truth = make_ground_truth_scene(shape.decode_mesh(), 0);
    const GroundTruthMesh ground_truth_mesh(ground_truth.mesh, ground_truth.grid.axes);
    for (int i = 0; i < kPhotosPerShape; ++i) {
      const MaskedPhoto photo = synthesize_photo(ground_truth, random);
      std::optional<Annotation> annotation;
      const auto measure_method = [&](const std::string& method, const std::function<void()>& run_method) {
        const double elapsed_ms = measure_milliseconds(run_method);
        const SurfaceMetrics metrics = ground_truth_mesh.compute_metrics(annotation->mesh()).value();
        results[method].emplace_back(metrics.chamfer_distance, metrics.normal_consistency, elapsed_ms);
      };
      const auto replace_mesh = [&](Mesh mesh) {
        annotation->apply(Adopt{.mesh = std::make_shared<Mesh>(std::move(mesh))});
      };
      measure_method("model-free", [&] { annotation.emplace(observe_photo(photo, sketch_predictor), predictor); });
      measure_method("retrieval", [&] { replace_mesh(*library->find_nearest(annotation->current(), 1).front().mesh); });
      CategoryPrediction prediction;
      measure_method("model-based", [&] {
        replace_mesh((prediction = category_predictor->predict_shape(category, *annotation->state().observation))
                         .reconstruct_mesh());
      });
      prediction.coefficients.setZero();
      measure_method("mean shape", [&] { replace_mesh(prediction.reconstruct_mesh()); });
    }
  }
  for (const auto& [method, rows] : results) {
    Eigen::Array3d mean = Eigen::Array3d::Zero();
    for (const Eigen::Array3d& row : rows) mean += row / static_cast<double>(rows.size());
    std::print("{:12} {} photos  chamfer {:.4f}  normal {:.3f}  {:.0f} ms\n", method, rows.size(), mean[0], mean[1],
               mean[2]);
  }
}

void annotate_and_report(const std::string& name, Observation observation, const GroundTruthScene& ground_truth,
                         const PredictorPointer& predictor) {
  const DepthFrame frame = observation.frame.value();
  const GroundTruthMesh ground_truth_mesh(ground_truth.mesh, ground_truth.grid.axes);
  Annotation annotation(std::move(observation), predictor);
  const Mask rendered_mask = compute_coverage_mask(
      rasterize_mesh(annotation.mesh(), frame.world_from_camera, frame.intrinsics, frame.size()).depth);
  std::print("  {:8} mask IoU {:.3f}", name,
             compute_mask_iou(rendered_mask, make_object_mask(frame, SelectionKind::kMask)));
  Random random(0);
  for (int round_index = 0; round_index <= kRoundCount; ++round_index) {
    if (const SurfaceMetrics metrics = ground_truth_mesh.compute_metrics(annotation.mesh()).value();
        round_index % kRoundCount == 0) {
      std::print("  round {}: chamfer {:.4f} f {:.2f} normal {:.2f}", round_index, metrics.chamfer_distance,
                 metrics.f_score, metrics.normal_consistency);
    }
    const Scribble scribble =
        simulate_scribble(ground_truth, annotation.state(), random, {.view_count = 12, .mistake_probability = 0});
    if (!scribble.strokes.empty()) annotation.apply(scribble);
  }
  std::print("\n");
}

void compare_with_renders(const SketchPredictor& sketch_predictor, const PredictorPointer& predictor,
                          const fs::path& dataset_root) {
  const std::shared_ptr<const Dataset> dataset = open_dataset({.path = dataset_root});
  for (const DatasetItem& item : dataset->items()) {
    // The scribble simulator requires a z-up world frame.
    const Observation item_observation = dataset->observe_item(item.key);
    DepthFrame frame = item_observation.frame.value();
    frame.world_from_camera =
        (Eigen::Translation3d(item_observation.grid.center) * Eigen::Isometry3d(item_observation.grid.axes)).inverse();
    const GroundTruthScene ground_truth{
        .mesh = transform_mesh(dataset->load_ground_truth(item.key, item_observation), frame.world_from_camera),
        .grid = {.voxel_m = kGridPaddingFactor / kGridSize}};
    Observation silhouette_observation = observe_silhouette(frame, Eigen::Isometry3d::Identity(), 1);
    std::print("{}\n", item.key);
    annotate_and_report("outline", silhouette_observation, ground_truth, predictor);
    annotate_and_report("photo", observe_posed_photo(silhouette_observation, sketch_predictor, *predictor),
                        ground_truth, predictor);
    Random random(0);
    Mask rendered_mask;
    silhouette_observation.frame.value().photo =
        render_photo(ground_truth, frame.view(), frame.size(), rendered_mask, random);
    annotate_and_report("render", observe_posed_photo(silhouette_observation, sketch_predictor, *predictor),
                        ground_truth, predictor);
  }
}

}  // namespace
}  // namespace whittle::test

int main(int argc, char** argv) try {
  using namespace whittle;
  configure_heap_retention();
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() != 1 && arguments.size() != 3)
    throw InputError("usage: photo_benchmark CATEGORY HELD_OUT LIBRARY, or photo_benchmark PIX3D");
  const auto resolve_dinov2_path = [] {
    return ModelStore(ModelStore::get_default_directory(), DownloadPolicy::kOnFirstUse)
        .resolve_model_path(kFeatureModel);
  };
  const auto predictor = load_predictor(WHITTLE_WEIGHTS, DeviceChoice::kAuto);
  const auto sketch_predictor = load_sketch_predictor(test::get_bundled_weights_path("sketch.safetensors"),
                                                      resolve_dinov2_path, DeviceChoice::kAuto);
  if (arguments.size() == 1) test::compare_with_renders(*sketch_predictor, predictor, arguments[0]);
  if (arguments.size() == 3)
    test::compare_methods(*sketch_predictor, predictor, arguments[0], arguments[1], arguments[2]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
