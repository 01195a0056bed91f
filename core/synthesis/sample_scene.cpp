#include "core/synthesis/sample_scene.h"

#include "core/synthesis/preview_renderer.h"
#include "core/synthesis/primitives.h"

namespace whittle {
namespace {

Mesh make_sample_chair() {
  const CrossSection leg_section{.radius = 0.02, .side_count = 4, .taper = 0.8};
  Mesh mesh = make_rounded_box({-0.26, -0.25, 0.40}, {0.26, 0.25, 0.47}, 0.02);
  append_mesh(mesh, mirror_into_quadrants(make_rod({0.24, 0.23, 0}, {0.22, 0.21, 0.41}, leg_section)));
  append_mesh(mesh, add_mirrored_copy(make_rod({0.23, -0.22, 0.17}, {0.23, 0.22, 0.17}, {.radius = 0.013}), 0));
  Mesh backrest = add_mirrored_copy(make_rod({0.23, 0.22, 0.44}, {0.23, 0.22, 0.93}, {.radius = 0.02}), 0);
  append_mesh(backrest, make_rounded_box({-0.25, 0.19, 0.66}, {0.25, 0.245, 0.95}, 0.02));
  append_mesh(mesh, rotate_about_axis(backrest, {0, 0.22, 0.45}, 0, -9 * kDegree));
  Mesh arm = make_box_mesh({0.215, -0.22, 0.64}, {0.275, 0.26, 0.67});
  append_mesh(arm, make_rod({0.24, -0.18, 0.44}, {0.24, -0.18, 0.65}, {.radius = 0.017}));
  append_mesh(mesh, add_mirrored_copy(arm, 0));
  return mesh;
}

Image<Rgb> render_tiled_floor(const DepthFrame& frame) {
  Image<Rgb> image(frame.depth_m.width, frame.depth_m.height, {214, 219, 226});
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      if (frame.depth_m(x, y) <= 0) continue;
      const Eigen::Vector3i tile = (frame.unproject_pixel(x, y) * 2.5).array().floor().cast<int>();
      image(x, y) = (tile.x() + tile.y()) % 2 == 0 ? Rgb{196, 198, 200} : Rgb{176, 180, 186};
    }
  }
  return image;
}

}  // namespace

GroundTruthScene make_sample_scene() { return make_ground_truth_scene(make_sample_chair(), 0); }

DepthFrame make_sample_frame() {
  const GroundTruthScene ground_truth = make_sample_scene();
  const VirtualCamera camera{
      .world_from_camera = make_orbit_pose(ground_truth.grid.center, 48 * kDegree, 16 * kDegree, 2.2), .focal_px = 760};
  DepthFrame frame = render_depth_frame(ground_truth, camera);
  frame.photo = render_shaded_preview(ground_truth.mesh, camera, {226, 158, 96}, render_tiled_floor(frame));
  return frame;
}

Observation observe_sample_scene() {
  return observe_frame(make_sample_frame(), SelectionKind::kMask, Eigen::Vector3d::UnitZ());
}

}  // namespace whittle
