#include <nlohmann/json.hpp>

#include "core/export/compositor.h"
#include "core/formats/image_files.h"
#include "core/formats/mesh_writers.h"
#include "core/geometry/metrics.h"
#include "core/geometry/morphology.h"
#include "core/observation/axis_refinement.h"
#include "core/priors/pca_shape_model.h"
#include "core/synthesis/preview_renderer.h"
#include "core/synthesis/primitives.h"
#include "core/synthesis/shape_generator.h"
#include "tests/fixtures/project_support.h"
#include "tests/fixtures/synthetic_photo.h"

namespace whittle::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

class PhotoInputTest : public testing::Test {
 protected:
  Answer perform_request(const Json& request) { return session_.perform(parse_request(request.dump())); }
  void open_photo(std::optional<Measure> measure = std::nullopt) {
    PhotoSource source = synthetic_photo_.write_images(test_directory_);
    source.measure = measure;
    const Request request = std::move(source);
    session_.perform(request);
  }
  [[nodiscard]] const Snapshot& get_snapshot() const { return session_.annotation()->current(); }
  [[nodiscard]] const Observation& observation() const { return *get_snapshot().state.observation; }

  SyntheticPhoto synthetic_photo_;
  TestDirectory test_directory_;
  Session session_ = synthetic_photo_.make_session();
};

TEST_F(PhotoInputTest, GroundTruthSketchYieldsCorrectSurfaceAndAxes) {
  const Observation unposed_observation =
      observe_photo(synthetic_photo_.photo, *synthetic_photo_.make_sketch_predictor());
  Random random(0);
  const SurfaceSample ground_truth(sample_surface(synthetic_photo_.mesh_in_camera, 200'000, random));
  const auto compute_inlier_fraction = [&](const Observation& observation, double max_distance) {
    return compute_fraction_if(observation.surface.points, [&](const auto& point) {
      return (ground_truth.find_nearest_point(point) - point).norm() < max_distance;
    });
  };
  MaskedPhoto posed_photo = synthetic_photo_.photo;
  posed_photo.up = synthetic_photo_.camera.world_from_camera.linear().row(2);
  posed_photo.horizontal_axis = synthetic_photo_.camera.world_from_camera.linear().row(0);
  EXPECT_GT(compute_inlier_fraction(observe_photo(posed_photo, *synthetic_photo_.make_sketch_predictor()), 0.01), 0.98);
  const Eigen::Matrix3d world_axes = synthetic_photo_.camera.world_from_camera.linear() * unposed_observation.grid.axes;
  // Unspecified axes are refined along the aliased image edges, which also rotates the surface.
  EXPECT_GT(compute_inlier_fraction(unposed_observation, 0.02), 0.98);
  EXPECT_GT(world_axes(2, 2), std::cos(2 * kDegree));
  EXPECT_GT(world_axes.col(0).cwiseAbs().maxCoeff(), std::cos(2 * kDegree));
  MaskedPhoto uncalibrated_photo = synthetic_photo_.photo;
  uncalibrated_photo.intrinsics.reset();
  EXPECT_NEAR(observe_photo(uncalibrated_photo, *synthetic_photo_.make_sketch_predictor()).frame.value().intrinsics.fx,
              synthetic_photo_.camera.focal_px, 0.01);
}

TEST_F(PhotoInputTest, EdgeRefinementCorrectsTenDegreeAxisError) {
  const MaskedPhoto& photo = synthetic_photo_.photo;
  const Eigen::Matrix3d ground_truth = synthetic_photo_.camera.world_from_camera.linear().transpose();
  const Eigen::Matrix3d perturbed_axes =
      ground_truth * Eigen::AngleAxisd(10 * kDegree, Eigen::Vector3d(1, -1, 2).normalized());
  const Eigen::Matrix3d estimated =
      align_axes_to_edges(perturbed_axes, make_masked_crop(photo.image, photo.mask, photo.intrinsics),
                          synthetic_photo_.camera.intrinsics());
  EXPECT_LT(Eigen::AngleAxisd(ground_truth.transpose() * estimated).angle(), 3 * kDegree);
}

TEST_F(PhotoInputTest, OneDimensionScalesShapeAndStrokesAndPreservesProjection) {
  open_photo();
  EXPECT_EQ(observation().units, Units::kUnknown);
  const View side_view{.world_from_camera = camera_pose(observation().grid.center, {1, 0, 0}, {0, -1, 0})};
  session_.perform(Action(make_scribble(side_view, StrokeMode::kErase, 0.15, {{0, 0}})));
  const Snapshot before = get_snapshot();
  perform_request({{"op", "measure"}, {"height", 3}});
  EXPECT_NEAR(compute_side_length(get_snapshot(), Side::kHeight), 3, 1e-9);
  EXPECT_NEAR(compute_side_length(get_snapshot(), Side::kWidth), 1.8, 0.08);
  EXPECT_NEAR(compute_side_length(get_snapshot(), Side::kLength), 1.2, 0.08);
  const View photo = observation().frame.value().view();
  EXPECT_TRUE(photo.project(get_snapshot().mesh->vertices)[7].head<2>().isApprox(
      photo.project(before.mesh->vertices)[7].head<2>()));

  perform_request({{"op", "save"}, {"path", test_directory_ / "a.whittle"}});
  perform_request({{"op", "load"}, {"path", test_directory_ / "a.whittle"}});
  EXPECT_EQ(observation().units, Units::kMetres);
  // The erased hole keeps its position when the edits are replayed.
  perform_request({{"op", "mask"}, {"path", test_directory_ / "mask.png"}});
  const View scaled_view{.world_from_camera = camera_pose(observation().grid.center, {1, 0, 0}, {0, -1, 0})};
  EXPECT_FALSE(covers_point(*get_snapshot().mesh, scaled_view, {0, 0.15}));
  EXPECT_TRUE(covers_point(*get_snapshot().mesh, scaled_view, {0, 0.5}));
  perform_request({{"op", "go-to"}, {"step", 1}});
  EXPECT_EQ(*get_snapshot().mesh, *before.mesh);
  EXPECT_EQ(observation().units, Units::kUnknown);
}

TEST_F(PhotoInputTest, SceneWithUnscaledObjectExportsMixedUnits) {
  const auto export_scene = [this] {
    session_.perform(Export{.path = test_directory_ / "scene.obj", .most_faces = 200, .is_scene = true});
    return read_file(test_directory_ / "scene.obj", 1 << 20);
  };
  open_photo(Measure{.length_m = 1});
  EXPECT_TRUE(export_scene().contains("# units metres\n"));
  open_photo();
  EXPECT_TRUE(export_scene().contains("# units mixed"));
}

TEST_F(PhotoInputTest, InvalidRequestErrorsStateTheCause) {
  const fs::path image = synthetic_photo_.write_images(test_directory_).image;
  write_image(Mask(320, 240), test_directory_ / "empty.png");
  const std::vector<std::pair<Json, std::string>> invalid_requests{
      {Json::object(), "give a mask, a box or clicks"},
      {{{"mask", test_directory_ / "empty.png"}}, "the mask is empty"},
      {{{"clicks", {{900, 5}}}}, "outside the photo"},
      {{{"box", {400, 0, 500, 90}}}, "outside the photo"},
      {{{"not", {{9, 5}}}}, "click on the object"},
      {{{"height", 1}, {"width", 1}}, "only one"},
      {{{"mask", test_directory_ / "mask.png"}, {"height", -1}}, "from 1 mm"},
      {{{"mask", test_directory_ / "mask.png"}, {"distance", 0}}, "distance must be in [0.001, 100000] m"}};
  for (auto [request, expected_message] : invalid_requests) {
    request.update({{"op", "open"}, {"image", image}});
    EXPECT_TRUE(throws_input_error([&, &request = request] { perform_request(request); }, expected_message));
  }
  EXPECT_EQ(session_.annotation(), nullptr);
}

TEST_F(PhotoInputTest, FallsBackToGrabCutWithoutSegmenter) {
  const Eigen::AlignedBox2i box = compute_bounds(synthetic_photo_.photo.mask);
  perform_request({{"op", "segment"},
                   {"image", synthetic_photo_.write_images(test_directory_).image},
                   {"path", test_directory_ / "found.png"},
                   {"box", {box.min().x() - 9, box.min().y() - 9, box.max().x() + 9, box.max().y() + 9}}});
  EXPECT_GT(compute_mask_iou(read_mask(test_directory_ / "found.png"), synthetic_photo_.photo.mask), 0.95);
}

TEST_F(PhotoInputTest, TextureContainsNoBackgroundPixels) {
  open_photo();
  const Texture texture = bake_texture(*get_snapshot().mesh, observation());
  ASSERT_EQ(texture.corner_uvs.size(), 3 * get_snapshot().mesh->faces.size());
  EXPECT_TRUE(std::ranges::none_of(texture.image.pixels, [](const Rgb& texel) { return texel[2] > texel[0]; }));
  EXPECT_TRUE(std::ranges::all_of(texture.corner_uvs, [&](const Eigen::Vector2f& uv) {
    const Rgb texel =
        texture.image.get_pixel_or(static_cast<int>(uv.x() * static_cast<float>(texture.image.width)),
                                   static_cast<int>(uv.y() * static_cast<float>(texture.image.height)), {});
    return texel[0] > 2 * texel[2];
  }));
}

TEST_F(PhotoInputTest, ArExportRequiresMetricScaleAndAlignsToFloor) {
  open_photo();
  EXPECT_TRUE(throws_input_error([&] { perform_request({{"op", "export"}, {"path", test_directory_ / "a.usdz"}}); },
                                 "give its real height"));
  perform_request({{"op", "measure"}, {"height", 0.8}});
  perform_request({{"op", "export"}, {"path", test_directory_ / "a.glb"}, {"ar", true}});
  const Eigen::AlignedBox3d box = compute_bounds(read_mesh(test_directory_ / "a.glb").vertices);
  EXPECT_NEAR(box.min().y(), 0, 0.004);
  EXPECT_NEAR(box.max().y(), 0.8, 0.004);
  EXPECT_NEAR(box.center().x(), 0, 0.004);

  perform_request({{"op", "export"}, {"path", test_directory_ / "a.usdz"}});
  const std::string package = read_file_bytes(test_directory_ / "a.usdz");
  EXPECT_EQ(package.substr(30, 10), "model.usda");
  for (const char* magic : {"#usda 1.0", "\x89PNG"}) EXPECT_EQ(package.find(magic) % 64, 0) << magic;
}

TEST_F(PhotoInputTest, CompositedObjectHasPerspectiveSizeAndIsDepthTested) {
  open_photo(Measure{.length_m = 1});
  const ObjectCompositor compositor(*get_snapshot().mesh, observation());
  const Intrinsics camera{.fx = 300, .fy = 300, .cx = 160, .cy = 120};
  Background background = make_photo_background({320, 240, {0, 0, 200}}, camera, {.height_m = 1, .tilt_degrees = 0});
  const FloorPose floor_pose{.position_m = background.intersect_floor({160, 195}).value()};
  EXPECT_NEAR(floor_pose.position_m.norm(), 4, 1e-6);
  EXPECT_FALSE(background.intersect_floor({160, 100}));
  const auto compute_visible_bounds = [&] {
    Mask mask(320, 240);
    std::ranges::transform(compositor.composite_object(background, floor_pose).pixels, mask.pixels.begin(),
                           [](const Rgb& color) { return color[0] > 30 ? 1 : 0; });
    return compute_bounds(mask);
  };
  EXPECT_NEAR(compute_visible_bounds().min().y(), 120, 1);
  EXPECT_NEAR(compute_visible_bounds().max().y(), 120 + (300 / 3.8), 2);
  EXPECT_NEAR(compute_visible_bounds().sizes().x(), 0.6 * 300 / 3.8, 3);
  EXPECT_LT(compositor.composite_object(background, floor_pose)(160, 200)[2], 190);
  background.depth_m = {320, 240, 2};
  EXPECT_TRUE(compute_visible_bounds().isEmpty());
}

TEST(CameraPlacement, EstimatesTiltAndRollFromVerticalEdges) {
  Mesh posts;
  for (int i = -4; i <= 4; ++i)
    append_mesh(posts, make_box_mesh({0.6 * i, 3.0 + (i % 2), 0}, {(0.6 * i) + 0.15, 3.1 + (i % 2), 2}));
  const VirtualCamera virtual_camera{
      .world_from_camera = make_photo_background({}, {}, {.tilt_degrees = 24, .roll_degrees = 3}).world_from_camera,
      .image_size = {800, 600}};
  const CameraPlacement estimated =
      estimate_camera_placement(render_shaded_preview(posts, virtual_camera, {90, 60, 30}, {800, 600, {230, 230, 230}}),
                                virtual_camera.intrinsics());
  EXPECT_NEAR(estimated.tilt_degrees, 24, 1);
  EXPECT_NEAR(estimated.roll_degrees, 3, 0.5);
}

TEST_F(PhotoInputTest, RetrievalFindsSimilarModelRegardlessOfPose) {
  open_photo(Measure{.length_m = 1});
  fs::create_directories(test_directory_ / "models/deep");
  Random random(1);
  for (int i = 0; i < 6; ++i)
    write_mesh(make_chair(random), test_directory_ / ("models/chair" + std::to_string(i) + ".ply"));
  write_mesh(transform_mesh(make_box_mesh({0, 0, 0}, {400, 1000, 600}),
                            Eigen::Affine3d(Eigen::AngleAxisd(0.5, Eigen::Vector3d::UnitY()))),
             test_directory_ / "models/deep/crate.obj");
  (void)test_directory_.create_file("models/broken.obj", "f 1 2 3");
  const Mesh initial_prediction = *get_snapshot().mesh;
  const Answer response =
      perform_request({{"op", "retrieve"}, {"folder", test_directory_ / "models"}, {"count", 3}, {"take", 0}});
  ASSERT_EQ(response.matches.size(), 3);
  EXPECT_EQ(response.matches[0].path.filename(), "crate.obj");
  EXPECT_TRUE(is_closed_and_outward_facing(*get_snapshot().mesh));
  EXPECT_LT(compute_surface_metrics(SurfaceSample(sample_surface(*get_snapshot().mesh, 20'000, random)),
                                    SurfaceSample(sample_surface(initial_prediction, 20'000, random)))
                .chamfer_distance,
            0.03);
}

TEST(PcaShapeModel, ReconstructionErrorIsBelowHalfOfMeanShapeError) {
  Random random(2);
  std::vector<Mesh> seats;
  for (int i = 0; i < 10; ++i) {
    const Eigen::Vector3d size(random.sample_uniform(0.5, 1.5), random.sample_uniform(0.5, 0.7),
                               random.sample_uniform(0.2, 0.5));
    Mesh seat = make_box_mesh({0, 0, 0}, size);
    append_mesh(seat, make_box_mesh({0, 0, 0}, {size.x(), 0.15, 1}));
    seats.push_back(transform_mesh(
        seat, Eigen::Affine3d(Eigen::AngleAxisd(random.sample_uniform(0, 6), Eigen::Vector3d::UnitZ()))));
  }
  const PcaTrainingResult training_result = train_pca_shape_model(seats);
  const auto compute_chamfer_distance = [&](const Mesh& a, const Mesh& b) {
    return compute_surface_metrics(SurfaceSample(sample_surface(a, 20'000, random)),
                                   SurfaceSample(sample_surface(b, 20'000, random)))
        .chamfer_distance;
  };
  Eigen::Array2d distance_sums = Eigen::Array2d::Zero();
  for (const RegisteredShape& registered_shape : training_result.registered_shapes) {
    distance_sums +=
        Eigen::Array2d(compute_chamfer_distance(
                           training_result.shape_model.reconstruct_mesh(
                               training_result.shape_model.project_vertices(registered_shape.registered_vertices)),
                           registered_shape.mesh),
                       compute_chamfer_distance(training_result.shape_model.mean, registered_shape.mesh));
  }
  EXPECT_LT(distance_sums[0], 0.5 * distance_sums[1]);
  seats.resize(3);
  EXPECT_TRUE(throws_input_error([&] { (void)train_pca_shape_model(seats); }, "at least 8"));
}

}  // namespace
}  // namespace whittle::test
