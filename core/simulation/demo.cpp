#include "core/simulation/demo.h"

#include "core/annotation/annotation.h"
#include "core/simulation/scribble_simulator.h"
#include "core/synthesis/preview_renderer.h"
#include "core/synthesis/sample_scene.h"

namespace whittle {
namespace {

constexpr int kDemoRoundCount = 5;

}  // namespace

DemoResult generate_demo(std::shared_ptr<const ShapePredictor> predictor) {
  const GroundTruthScene ground_truth = make_sample_scene();
  const Image<Rgb> photo = make_sample_frame().photo;
  const VirtualCamera camera{
      .world_from_camera = make_orbit_pose(ground_truth.grid.center, -115 * kDegree, 22 * kDegree, 2.4),
      .image_size = {photo.height, photo.height},
      .focal_px = 760};
  const auto render_mesh = [&](const Mesh& mesh) {
    return render_shaded_preview(mesh, camera, {170, 200, 240},
                                 Image<Rgb>(photo.height, photo.height, {255, 255, 255}));
  };

  Annotation annotation(observe_sample_scene(), std::move(predictor));
  const Image<Rgb> initial_image = render_mesh(annotation.mesh());
  Random random(1);
  for (int round_index = 0; round_index < kDemoRoundCount; ++round_index) {
    const Scribble scribble =
        simulate_scribble(ground_truth, annotation.state(), random, {.view_count = 12, .mistake_probability = 0});
    if (!scribble.strokes.empty()) annotation.apply(scribble);
  }
  return {.mesh = annotation.mesh(),
          .image = concatenate_horizontally({photo, initial_image, render_mesh(annotation.mesh())})};
}

}  // namespace whittle
