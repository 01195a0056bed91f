#include <ATen/ops/from_blob.h>

#include "core/geometry/metrics.h"
#include "core/geometry/rasterizer.h"
#include "core/observation/depth_frame.h"
#include "core/synthesis/preview_renderer.h"
#include "core/synthesis/sample_scene.h"
#include "core/synthesis/shape_generator.h"
#include "models/categories.h"
#include "models/dinov2.h"
#include "models/network_predictor.h"
#include "models/sam2.h"
#include "models/training/trainer.h"
#include "tests/fixtures/synthetic_photo.h"

namespace whittle::test {
namespace {

namespace fs = std::filesystem;

fs::path get_bundled_weights_path(const std::string& name) { return fs::path(WHITTLE_WEIGHTS).parent_path() / name; }

// Returns an image of a striped disk on a gradient background.
Image<Rgb> make_test_pattern(int size) {
  Image<Rgb> image(size, size);
  for (int y = 0; y < size; ++y) {
    for (int x = 0; x < size; ++x) {
      const bool is_in_disk = Eigen::Vector2i((2 * x) - size, (2 * y) - size).squaredNorm() < size * size / 4;
      image(x, y) = to_rgb(
          (is_in_disk ? Eigen::Array3i(220, 40 + (y % 32), 30) : Eigen::Array3i(x * 200 / size, y * 200 / size, 128))
              .cast<float>());
    }
  }
  return image;
}

double compute_chamfer_distance(const Mesh& a, const Mesh& b) {
  Random random(0);
  return compute_surface_metrics(SurfaceSample(sample_surface(a, 10'000, random)),
                                 SurfaceSample(sample_surface(b, 10'000, random)))
      .chamfer_distance;
}

// Downloads the pretrained models into the user's cache on first use.
class PretrainedModelsTest : public testing::Test {
 protected:
  void SetUp() override {
    try {
      const ModelStore store(ModelStore::get_default_directory(), DownloadPolicy::kOnFirstUse);
      dinov2_path_ = store.resolve_model_path(kFeatureModel);
      sam2_path_ = store.resolve_model_path(kSegmenterModel);
    } catch (const MissingModelError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  fs::path dinov2_path_;
  fs::path sam2_path_;
};

// The expected values in the next two tests are the single-precision outputs of Hugging Face Transformers.
TEST_F(PretrainedModelsTest, Dinov2MatchesReferenceImplementation) {
  Image<Rgb> image = make_test_pattern(336);
  const Tensor features = Dinov2(dinov2_path_, at::TensorOptions(at::kFloat))(
                              at::from_blob(image.pixels.data(), {1, 336, 336, 3}, at::kByte))[0]
                              .slice(1, -Dinov2::kEmbeddingWidth);
  for (const auto& [token_index, channel_index, expected_value] : std::vector<std::tuple<int, int, double>>{
           {0, 0, -0.8667}, {1, 5, 0.4175}, {150, 77, 3.1213}, {300, 200, -2.121}, {576, 383, -6.0378}})
    EXPECT_NEAR(features[token_index][channel_index].item<double>(), expected_value, 0.002);
}

TEST_F(PretrainedModelsTest, Sam2MatchesReferenceImplementation) {
  const auto segmenter = load_segmenter([&] { return sam2_path_; }, at::TensorOptions(at::kFloat), 512);
  const std::vector candidates =
      segmenter->compute_embedding(make_test_pattern(512))
          ->predict_masks({.clicks = {{.pixel = {250, 260}}, {.pixel = {40, 50}, .is_object = false}},
                           .box = make_box_from_corners({120, 125, 390, 385})});
  for (int mask = 1; const double expected_iou : {0.986, 0.8814, 0.9811})
    EXPECT_NEAR(candidates[mask++].predicted_iou, expected_iou, 0.001);
  for (const auto& [mask_index, x, y, expected_logit] : std::vector<std::tuple<int, int, int, double>>{
           {1, 64, 64, 5.242}, {1, 5, 9, -10.099}, {2, 33, 60, -0.52}, {3, 90, 44, -9.368}, {3, 120, 100, -12.781}})
    EXPECT_NEAR(candidates[mask_index].logits(x, y), expected_logit, 0.01);
}

TEST_F(PretrainedModelsTest, ClickPromptYieldsUprightMeshThatMatchesMask) {
  const GroundTruthScene ground_truth = make_sample_scene();
  const VirtualCamera camera{.world_from_camera = make_orbit_pose(ground_truth.grid.center, -0.9, 0.35, 2.4)};
  const DepthFrame frame = render_depth_frame(ground_truth, camera);
  const Mask expected_mask = make_object_mask(frame, SelectionKind::kMask);
  MaskedPhoto photo{
      .image = render_shaded_preview(ground_truth.mesh, camera, {200, 90, 60}, {640, 480, {150, 170, 190}}),
      .mask = {},
      .intrinsics = camera.intrinsics(),
      .distance_m = frame.depth_m(320, 240),
      .world_from_camera = camera.world_from_camera};
  photo.mask = InteractiveSegmenter(photo.image, load_segmenter([&] { return sam2_path_; }, DeviceChoice::kAuto))
                   .compute_mask({.clicks = {{.pixel = {320, 240}}}});
  EXPECT_GT(compute_mask_iou(photo.mask, expected_mask), 0.9);

  const auto sketch_predictor = load_sketch_predictor(
      get_bundled_weights_path("sketch.safetensors"), [&] { return dinov2_path_; }, DeviceChoice::kAuto);
  const Annotation annotation(observe_photo(photo, *sketch_predictor),
                              load_predictor(WHITTLE_WEIGHTS, DeviceChoice::kAuto));
  EXPECT_TRUE(is_closed_and_outward_facing(annotation.mesh()));
  EXPECT_GT(annotation.state().grid.axes(2, 2), std::cos(8 * kDegree));
  EXPECT_GT(compute_mask_iou(compute_coverage_mask(rasterize_mesh(annotation.mesh(), camera.world_from_camera,
                                                                  camera.intrinsics(), camera.image_size)
                                                       .depth),
                             expected_mask),
            0.85);
  EXPECT_LT(compute_chamfer_distance(annotation.mesh(), ground_truth.mesh), 0.1);
}

TEST_F(PretrainedModelsTest, SketchTrainingWritesLoadableWeights) {
  const TestDirectory directory;
  const TrainingOptions options{.run_directory = directory / "run",
                                .initial_weights_path = {},
                                .dinov2_path = dinov2_path_,
                                .target = TrainingTarget::kSketch,
                                .step_count = 2,
                                .batches_per_step = 1,
                                .validation_shape_count = 1};
  std::string last_line;
  train_networks({}, options, [&](const std::string& line) { last_line = line; });
  EXPECT_TRUE(last_line.contains("relief"));
  const auto sketch_predictor =
      load_sketch_predictor(get_output_weights_path(options), [&] { return dinov2_path_; }, DeviceChoice::kAuto);
  EXPECT_GT(observe_photo(SyntheticPhoto().photo, *sketch_predictor).surface.points.size(), 1000);
}

TEST(CategoryPredictor, ChamferDistanceIsBelowMeanShapeOnUnseenShapes) {
  const auto category_predictor = load_categories(get_bundled_weights_path("categories"));
  EXPECT_EQ(category_predictor->list_categories(), (std::vector<std::string>{"chair", "sofa", "table"}));
  Random random(77);
  for (const auto& [name, make_shape] :
       {std::pair{"chair", make_chair}, std::pair{"sofa", make_sofa}, std::pair{"Table", make_table}}) {
    Eigen::Array2d chamfer_sums = Eigen::Array2d::Zero();
    for (int i = 0; i < 8; ++i) {
      const GroundTruthScene ground_truth = make_ground_truth_scene(make_shape(random), random.sample_uniform(0, 6));
      const VirtualCamera camera{.world_from_camera = make_orbit_pose(ground_truth.grid.center, 0, 0.4, 2.5)};
      CategoryPrediction prediction = category_predictor->predict_shape(
          name,
          observe_frame(render_depth_frame(ground_truth, camera), SelectionKind::kMask, Eigen::Vector3d::UnitZ()));
      chamfer_sums[0] += compute_chamfer_distance(prediction.reconstruct_mesh(), ground_truth.mesh);
      prediction.coefficients.setZero();
      chamfer_sums[1] += compute_chamfer_distance(prediction.reconstruct_mesh(), ground_truth.mesh);
    }
    EXPECT_LT(chamfer_sums[0], 0.85 * chamfer_sums[1]) << name;
  }
  EXPECT_TRUE(throws_input_error([&] { (void)category_predictor->predict_shape("lamp", {}); },
                                 "chair, sofa, table, or a file"));
  EXPECT_TRUE(
      throws_input_error([&] { (void)category_predictor->predict_shape(WHITTLE_WEIGHTS, {}); }, "is not a category"));
  EXPECT_TRUE(throws_input_error([&] { (void)category_predictor->predict_shape("chair", {}); }, "requires a photo"));
}

}  // namespace
}  // namespace whittle::test
