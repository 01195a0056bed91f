#include "core/evaluation/session_benchmark.h"

#include <format>

#include "core/base/file_system.h"
#include "core/base/memory_usage.h"
#include "core/base/stopwatch.h"
#include "core/base/temporary_directory.h"
#include "core/formats/image_files.h"
#include "core/formats/mesh_writers.h"
#include "core/geometry/surface_sampling.h"
#include "core/synthesis/photo_renderer.h"
#include "core/synthesis/shape_generator.h"

namespace whittle {
namespace {

constexpr int kBenchmarkModelCount = 50;

Eigen::Vector2i compute_image_size(int width) { return {width, width * 3 / 4}; }

VirtualCamera make_benchmark_camera(const GroundTruthScene& ground_truth, const Eigen::Vector2i& size) {
  return {.world_from_camera = make_orbit_pose(ground_truth.grid.center, 0.6, 25 * kDegree, 2.5),
          .image_size = size,
          .focal_px = 0.9 * size.x()};
}

void write_surface_samples(const Mesh& mesh, int sample_count, const std::filesystem::path& path, Random& random) {
  write_file(path, [&](std::ostream& stream) {
    for (const Eigen::Vector3d& point : sample_surface(mesh, sample_count, random).points)
      stream << std::format("{:.4f} {:.4f} {:.4f}\n", point.x(), point.y(), point.z());
  });
}

// Returns a floor with a 3x3 array of copies of `mesh`, centered on the origin.
Mesh make_benchmark_room(const Mesh& mesh) {
  Mesh room{.vertices = {{-3, -3, 0}, {3, -3, 0}, {3, 3, 0}, {-3, 3, 0}}, .faces = {{0, 1, 2}, {0, 2, 3}}};
  for (const double x : {-2, 0, 2}) {
    for (const double y : {-2, 0, 2})
      append_mesh(room, transform_mesh(mesh, Eigen::Affine3d(Eigen::Translation3d(x, y, 0))));
  }
  return room;
}

class SessionBenchmark {
 public:
  SessionBenchmark(Session session, const InputSize& size, std::ostream& output)
      : session_(std::move(session)),
        frame_size_(compute_image_size(size.frame_width)),
        photo_size_(compute_image_size(size.photo_width)),
        point_count_(size.point_count),
        output_(output),
        ground_truth_(make_ground_truth_scene(make_armchair(random_), 0)) {
    output_ << "\n         ms   peak memory\n";
  }

  void time_frame_input() {
    const VirtualCamera camera = make_benchmark_camera(ground_truth_, frame_size_);
    const DepthFrame depth_frame = render_depth_frame(ground_truth_, camera);
    Image<std::uint16_t> depth(frame_size_.x(), frame_size_.y());
    std::ranges::transform(depth_frame.depth_m.pixels, depth.pixels.begin(), [](float depth_m) {
      return static_cast<std::uint16_t>(std::min(1000 * depth_m, 65535.0F));
    });
    write_image(depth, directory_ / "depth.png");
    write_photo(frame_size_, "frame");
    const Intrinsics intrinsics = camera.intrinsics();
    time_request(
        std::format("initial prediction from a {}x{} frame", frame_size_.x(), frame_size_.y()),
        std::format(
            R"("open", "depth": {}, "image": {}, "mask": {}, "depth_scale": 1000, "intrinsics": [{}, {}, {}, {}])",
            format_json_path("depth.png"), format_json_path("frame.jpg"), format_json_path("frame.png"), intrinsics.fx,
            intrinsics.fy, intrinsics.cx, intrinsics.cy));
  }

  void time_edits() {
    time_request("scribble", R"("scribble", "view": {"center": [0, 0, 2.5], "right": [1, 0, 0], "up": [0, -1, 0]},
                        "strokes": [{"mode": "erase", "width": 0.05, "points": [[-0.1, 0.1], [0.1, 0.1]]}])");
    const Eigen::Vector3d from = session_.annotation()->mesh().vertices.at(0);
    time_request("drag", std::format(R"("drag", "from": [{0}, {1}, {2}], "to": [{0}, {1}, {3}])", from.x(), from.y(),
                                     from.z(), from.z() + 0.03));
    for (const std::string op : {"undo", "redo", "suggest", "mirror"}) time_request(op, '"' + op + '"');
    time_request("retract", R"("retract", "step": 1)");
    time_request("move", R"("move", "turn": 10)");
  }

  void time_file_requests() {
    time_request("save", R"("save", "path": )" + format_json_path("a.whittle"));
    time_request("close", R"("new")");
    time_request("load", R"("load", "path": )" + format_json_path("a.whittle"));
    for (const std::string extension : {"obj", "ply", "glb", "usdz"})
      time_request("export as " + extension, R"("export", "path": )" + format_json_path("a." + extension));
    time_request("export with 5,000 faces", R"("export", "faces": 5000, "path": )" + format_json_path("few.ply"));
    time_request("export a training set",
                 R"("export-training-set", "unfinished": true, "path": )" + format_json_path("set"));
    time_request("open a mesh", R"("open", "mesh": )" + format_json_path("a.ply"));
  }

  void time_shape_priors() {
    std::filesystem::create_directory(directory_ / "models");
    for (int i = 0; i < kBenchmarkModelCount; ++i) {
      write_mesh(make_ground_truth_scene(make_random_object(random_), 0).mesh,
                 directory_ / std::format("models/{}.ply", i));
    }
    time_request("category prediction", R"("start-from", "category": "chair")");
    time_request(std::format("retrieve from {} models", kBenchmarkModelCount),
                 R"("retrieve", "take": 0, "folder": )" + format_json_path("models"));
  }

  void time_point_cloud_inputs() {
    write_surface_samples(ground_truth_.mesh, point_count_, directory_ / "object.xyz", random_);
    time_request(std::format("initial prediction from {} points", point_count_),
                 R"("open", "up": [0, 0, 1], "points": )" + format_json_path("object.xyz"));
    write_surface_samples(make_benchmark_room(ground_truth_.mesh), 5 * point_count_, directory_ / "room.xyz", random_);
    time_request(std::format("open a room of {} points", 5 * point_count_),
                 R"("open", "up": [0, 0, 1], "dataset": )" + format_json_path("room.xyz"));
    time_request("initial prediction from a box in the room",
                 R"("pick", "gestures": [{"points": [[-0.8, -0.8], [0.8, 0.8]],
                                            "view": {"center": [0, 0, 0], "right": [1, 0, 0], "up": [0, 1, 0]}}])");
  }

  void time_photo_requests() {
    write_photo(photo_size_, "photo");
    const std::string image_field = R"(, "image": )" + format_json_path("photo.jpg");
    const std::string open_request = R"("open", "height": 1, "mask": )" + format_json_path("photo.png") + image_field;
    time_request("initial prediction from a photo, including model loading", open_request);
    time_request(std::format("initial prediction from a {}x{} photo", photo_size_.x(), photo_size_.y()), open_request);
    const Eigen::Vector2i center = photo_size_ / 2;
    const std::string segment_request =
        std::format(R"("segment"{}, "clicks": [[{}, {}])", image_field, center.x(), center.y());
    time_request("first segmentation click, including model loading", segment_request + "]");
    time_request("second segmentation click",
                 std::format("{}, [{}, {}]]", segment_request, center.x() + 9, center.y()));
    time_request("composite into a photo", R"("place", "path": )" + format_json_path("placed.jpg") + image_field);
  }

 private:
  // Returns the path of the file `name` in `directory_`, as a quoted JSON string.
  [[nodiscard]] std::string format_json_path(const std::string& name) const {
    return std::format("{:?}", (directory_ / name).generic_string());
  }

  // Renders at a low resolution and resizes to `size`, because only the pixel count affects the timings.
  void write_photo(const Eigen::Vector2i& size, const std::string& name) {
    const VirtualCamera camera = make_benchmark_camera(ground_truth_, {640, 480});
    Mask mask;
    const Image<Rgb> rendered_photo =
        render_photo(ground_truth_, {.world_from_camera = camera.world_from_camera, .intrinsics = camera.intrinsics()},
                     camera.image_size, mask, random_);
    write_image(resize_image(rendered_photo, size), directory_ / (name + ".jpg"));
    write_image(resize_image(mask, size), directory_ / (name + ".png"));
  }

  void time_request(const std::string& name, const std::string& op_and_fields) {
    const double time_ms =
        measure_milliseconds([&] { session_.perform(parse_request(R"({"op": )" + op_and_fields + "}")); });
    output_ << std::format("{:11.0f}{:>14}  {}\n", time_ms, format_peak_memory(), name) << std::flush;
  }

  TemporaryDirectory directory_;
  Session session_;
  Eigen::Vector2i frame_size_;
  Eigen::Vector2i photo_size_;
  int point_count_;
  std::ostream& output_;
  Random random_{2};
  GroundTruthScene ground_truth_;
};

}  // namespace

void benchmark_session(const std::shared_ptr<const ShapePredictor>& predictor, const PhotoKit& photo_models,
                       const InputSize& size, std::ostream& output) {
  SessionBenchmark benchmark(Session(predictor, {}, photo_models), size, output);
  benchmark.time_frame_input();
  benchmark.time_shape_priors();
  benchmark.time_edits();
  benchmark.time_file_requests();
  benchmark.time_point_cloud_inputs();
  if (photo_models.store->has_model(kFeatureModel) && photo_models.store->has_model(kSegmenterModel)) {
    benchmark.time_photo_requests();
  } else {
    output << "Photo requests are skipped until `whittle fetch` has been run.\n";
  }
}

}  // namespace whittle
