// Tests that edits and exports produce the expected geometry with default settings.

#include <nlohmann/json.hpp>

#include "core/formats/glb_frame.h"
#include "core/formats/mesh_files.h"
#include "core/io/batch.h"
#include "tests/fixtures/dataset_files.h"
#include "tests/fixtures/project_support.h"
#include "tests/fixtures/synthetic_photo.h"

namespace whittle::test {
namespace {

namespace fs = std::filesystem;

double compute_max_z(const Annotation& annotation) { return compute_bounds(annotation.mesh().vertices).max().z(); }

TEST(Replay, SkipsDragOnRetractedGeometry) {
  Annotation annotation = make_sphere_annotation();
  annotation.apply(make_scribble(make_orbit_view(0), StrokeMode::kAdd, 0.05, {{0, 0.2}, {0, 0.5}}));
  const Eigen::Vector3d top_vertex =
      std::ranges::max(annotation.mesh().vertices, {}, [](const auto& v) { return v.z(); });
  annotation.apply(Drag{.from = top_vertex, .to = top_vertex + Eigen::Vector3d(0, 0, 0.02)});
  annotation.apply(Retract{1});
  EXPECT_NEAR(compute_max_z(annotation), 0.3, 0.005);
}

TEST(Replay, PreservesDragDisplacementAfterRetractedDrag) {
  Annotation annotation = make_sphere_annotation();
  annotation.apply(Drag{.from = {0, 0, 0.3}, .to = {0, 0, 0.4}});
  annotation.apply(Drag{.from = {0, 0, 0.4}, .to = {0, 0, 0.42}});
  annotation.apply(Retract{1});
  EXPECT_NEAR(compute_max_z(annotation), 0.32, 0.005);
}

TEST(AddStrokes, DistantStrokeIsRejectedUnlessConnectedByAnotherStroke) {
  Annotation annotation = make_sphere_annotation();
  Scribble scribble = make_scribble(make_orbit_view(0), StrokeMode::kAdd, 0.05, {{0, 1.5}});
  EXPECT_TRUE(throws_input_error([&] { annotation.apply(scribble); }, "too far"));
  scribble.strokes.push_back({.width = 0.05, .points = {{0, 0.2}, {0, 1.45}}});
  annotation.apply(scribble);
  EXPECT_GT(compute_max_z(annotation), 1.5);
}

TEST(ScribbleRequests, RejectMisspelledFields) {
  const auto request = nlohmann::json::parse(R"({"op": "scribble",
      "view": {"center": [0, 0, 0], "right": [1, 0, 0], "up": [0, 0, 1]},
      "strokes": [{"mode": "add", "width": 1, "points": [[0, 0]]}]})");
  for (const char* pointer : {"/wiat", "/strokes/0/laso"}) {
    nlohmann::json misspelled = request;
    misspelled[nlohmann::json::json_pointer(pointer)] = true;
    EXPECT_TRUE(throws_input_error([&] { (void)parse_request(misspelled.dump()); }, "unknown field"));
  }
}

class PhotoExportTest : public testing::Test {
 protected:
  void open_photo(const Measure& measure) {
    PhotoSource source = synthetic_photo_.write_images(directory_);
    source.measure = measure;
    const Request request = std::move(source);
    session_.perform(request);
  }

  SyntheticPhoto synthetic_photo_;
  TestDirectory directory_;
  Session session_ = synthetic_photo_.make_session();
};

TEST_F(PhotoExportTest, DefaultGlbIsYUpAndReimportsInWorldFrame) {
  open_photo({.length_m = 1});
  const Snapshot original = session_.annotation()->current();
  const fs::path path = directory_ / "a.glb";
  session_.perform(Export{.path = path, .most_faces = 2000, .has_colours = false});
  EXPECT_NEAR(compute_bounds(read_mesh(path).vertices).sizes().y(), 1, 0.01);
  const Eigen::Vector3d up = original.state.grid.axes.col(2);
  EXPECT_TRUE(read_glb_frame(path).frame_from_scene.linear().col(1).isApprox(up, 1e-6));
  const auto compute_center_error = [&] {
    return (compute_bounds(session_.annotation()->mesh().vertices).center() -
            compute_bounds(original.mesh->vertices).center())
        .norm();
  };
  session_.perform(Source(MeshSource{.mesh = path}));
  EXPECT_TRUE(session_.annotation()->state().grid.axes.col(2).isApprox(up, 1e-6));
  EXPECT_LT(compute_center_error(), 0.02);
  session_.perform(StartFrom{.source = {.mesh = path}, .fits = false});
  EXPECT_LT(compute_center_error(), 0.02);
}

TEST(UprightRotation, MapsUpVectorToYAndSkipsYUpWorld) {
  EXPECT_FALSE(compute_upright_rotation(Eigen::Vector3d(0.02, 1, 0).normalized()));
  for (const Eigen::Vector3d& up : Points{{0, 0, 1}, {0, -1, 0}, {1, 0, 0}, {0, -0.8, -0.6}})
    EXPECT_TRUE((compute_upright_rotation(up).value() * up).isApprox(Eigen::Vector3d::UnitY()));
}

template <int Rows, int Columns>
Eigen::Matrix<float, Rows, Columns> read_npz_matrix(const std::string& npz, const std::string& name) {
  Eigen::Matrix<float, Columns, Rows> transposed;
  npz.copy(reinterpret_cast<char*>(transposed.data()), sizeof(float) * Rows * Columns,
           npz.find("\x93NUMPY", npz.find(name + ".npy")) + 128);
  return transposed.transpose();
}

TEST_F(PhotoExportTest, TrainingSetHasOccupancyNetworksCamerasAndOmitsSourceDirectories) {
  open_photo({.length_m = 2});
  session_.perform(ExportTrainingSet{.folder = directory_ / "set", .takes_unfinished = true});
  const auto entry = nlohmann::json::parse(read_file_bytes(directory_ / "set/manifest.json"))["objects"].at(0);
  EXPECT_EQ(entry["origin"], "photo.png");
  const fs::path directory = directory_ / "set" / entry["folder"].get<std::string>();
  const std::string cameras = read_file_bytes(directory / "img_choy2016/cameras.npz");
  const Eigen::Matrix<float, 3, 4> projection =
      read_npz_matrix<3, 3>(cameras, "camera_mat_0") * read_npz_matrix<3, 4>(cameras, "world_mat_0");
  // `get_camera_args` maps the samples to the object frame, which mesh.ply uses, and [0, 137] to [-1, 1].
  Eigen::AlignedBox2f extent;
  for (const Eigen::Vector3d& vertex : read_mesh(directory / "mesh.ply").vertices) {
    const Eigen::Vector3f pixel = projection * vertex.cast<float>().homogeneous();
    extent.extend(Eigen::Vector2f((pixel.hnormalized().array() * 2 / 137) - 1));
  }
  EXPECT_LT(extent.center().norm(), 0.05);
  EXPECT_NEAR(extent.sizes().maxCoeff(), 2 / 1.2, 0.08);
}

// Predicts the bounding box of the sketch points, so that the size depends on the mask.
class BoundingBoxPredictor final : public ConstantPredictor {
 public:
  BoundingBoxPredictor() : ConstantPredictor({}) {}
  [[nodiscard]] ShapePrediction predict_volume(const ShapeState& state) const override {
    Eigen::AlignedBox3f box;
    for (const Eigen::Vector3f& point : state.evidence->points) box.extend(point);
    SdfVolume volume(kFarOutside);
    for_each_voxel(get_padded_voxel_bounds(box, 0),
                   [&](const Eigen::Vector3i& voxel) { volume(voxel) = encode_distance(-1); });
    return {.sdf = std::move(volume)};
  }
};

TEST_F(PhotoExportTest, NewMaskPreservesMeasuredDimensionAfterReload) {
  session_ = synthetic_photo_.make_session(std::make_shared<BoundingBoxPredictor>());
  open_photo({.side = Side::kWidth, .length_m = 0.95});
  session_.perform(Save{directory_ / "p.whittle"});
  session_.perform(Load{directory_ / "p.whittle"});
  Mask mask = synthetic_photo_.photo.mask;
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < 140; ++x) mask(x, y) = 0;
  }
  session_.perform(Action(Reselect{mask}));
  EXPECT_NEAR(compute_side_length(session_.annotation()->current(), Side::kWidth), 0.95, 1e-6);
  EXPECT_EQ(session_.annotation()->timeline().steps, (std::vector{StepKind::kInitialPrediction, StepKind::kMask}));
}

TEST_F(PhotoExportTest, BatchRequiresModelAndReplacesOutlinePredictions) {
  write_pix3d(directory_ / "set", 1, 1);
  BatchOptions options{.source = {.path = directory_ / "set"}, .project_path = directory_ / "p.whittle"};
  {
    Session session_without_model(make_small_sphere_predictor());
    EXPECT_THROW(run_batch(options, session_without_model), MissingModelError);
    EXPECT_TRUE(session_without_model.project()->objects().empty());
    options.allows_outline_fallback = true;
    EXPECT_EQ(run_batch(options, session_without_model).predicted_count, 1);
  }
  options.allows_outline_fallback = false;
  Session session_with_model = synthetic_photo_.make_session(std::make_shared<BoundingBoxPredictor>());
  EXPECT_EQ(run_batch(options, session_with_model).predicted_count, 1);
  EXPECT_TRUE(session_with_model.project()->load_geometry(1).observation->sketch);
  EXPECT_EQ(session_with_model.project()->objects().size(), 1);
  EXPECT_EQ(run_batch(options, session_with_model).existing_count, 1);
}

}  // namespace
}  // namespace whittle::test
