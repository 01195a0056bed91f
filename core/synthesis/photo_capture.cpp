#include "core/synthesis/photo_capture.h"

#include <format>

#include "core/base/errors.h"
#include "core/geometry/morphology.h"
#include "core/geometry/rasterizer.h"
#include "core/synthesis/noise.h"
#include "core/synthesis/photo_renderer.h"

namespace whittle {
namespace {

// Most photos show the front of an object, which is -y for generated shapes.
Eigen::Isometry3d sample_photo_pose(const GroundTruthScene& ground_truth, double range_m, Random& random) {
  const Eigen::Vector3d front_direction = -ground_truth.grid.axes.col(1);
  const double azimuth = random.sample_bernoulli(0.35)
                             ? std::atan2(front_direction.y(), front_direction.x()) + random.sample_normal(35 * kDegree)
                             : random.sample_uniform(0, 2 * kPi);
  const double elevation =
      (random.sample_bernoulli(0.85) ? random.sample_uniform(2, 43) : random.sample_uniform(-8, 70)) * kDegree;
  const double aim_stddev = random.sample_bernoulli(0.3) ? 0.2 : 0.04;
  const double roll =
      random.sample_bernoulli(0.5) ? 0 : random.sample_normal((random.sample_bernoulli(0.2) ? 7 : 1.5) * kDegree);
  Eigen::Isometry3d world_from_camera = make_orbit_pose(ground_truth.grid.center, azimuth, elevation, range_m);
  const double pan = random.sample_normal(aim_stddev);
  world_from_camera.linear() = Eigen::AngleAxisd(pan, Eigen::Vector3d::UnitZ()) * world_from_camera.linear() *
                               Eigen::AngleAxisd(random.sample_normal(0.7 * aim_stddev), Eigen::Vector3d::UnitX()) *
                               Eigen::AngleAxisd(roll, Eigen::Vector3d::UnitZ());
  return world_from_camera;
}

// Returns the intrinsics and size of an image cropped to the object's bounds, which sometimes truncates the object.
std::pair<Intrinsics, Eigen::Vector2i> sample_image_framing(const GroundTruthScene& ground_truth,
                                                            const Eigen::Isometry3d& world_from_camera,
                                                            Random& random) {
  Eigen::AlignedBox2d projected_bounds;
  for (const Eigen::Vector3d& projected :
       View{.world_from_camera = world_from_camera, .intrinsics = Intrinsics()}.project(ground_truth.mesh.vertices)) {
    if (projected.allFinite()) projected_bounds.extend(projected.head<2>());
  }
  if (projected_bounds.isEmpty() || !(projected_bounds.sizes().maxCoeff() < 3)) {
    throw InputError(std::format("the camera is inside the object: its projected extent must be in [0, 3), got {}",
                                 projected_bounds.sizes().maxCoeff()));
  }
  const double focal_px =
      random.sample_uniform(random.sample_bernoulli(0.15) ? 90 : 190, 370) / projected_bounds.sizes().maxCoeff();
  projected_bounds = {projected_bounds.min().array() - (8 / focal_px), projected_bounds.max().array() + (8 / focal_px)};
  if (random.sample_bernoulli(0.12)) {
    const int axis = random.sample_integer(0, 1);
    const double truncation = random.sample_uniform(0.03, 0.25) * projected_bounds.sizes()[axis];
    if (random.sample_bernoulli(axis == 1 ? 0.8 : 0.5)) {
      projected_bounds.max()[axis] -= truncation;
    } else {
      projected_bounds.min()[axis] += truncation;
    }
  }
  return {{.fx = focal_px,
           .fy = focal_px,
           .cx = -focal_px * projected_bounds.min().x(),
           .cy = -focal_px * projected_bounds.min().y()},
          (focal_px * projected_bounds.sizes()).cast<int>()};
}

void occlude_mask_region(Mask& mask, Random& random) {
  const double max_dimension_px = std::max(mask.width, mask.height);
  const Eigen::Vector2d center(random.sample_uniform(0, mask.width), random.sample_uniform(0.1, 1.1) * mask.height);
  const Eigen::Array2d half_size_px =
      max_dimension_px * Eigen::Array2d(random.sample_uniform(0.02, 0.2), random.sample_uniform(0.05, 0.25));
  const Eigen::Matrix2d rotation = Eigen::Rotation2Dd(random.sample_normal(0.4)).matrix();
  const bool is_ellipse = random.sample_bernoulli(0.5);
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) {
      const Eigen::Array2d offset = (rotation * (Eigen::Vector2d(x, y) - center)).array().abs() / half_size_px;
      if ((is_ellipse ? offset.square().sum() : offset.maxCoeff()) < 1) mask(x, y) = 0;
    }
  }
}

Mask invert_photo_mask(Mask mask) {
  for (std::uint8_t& pixel : mask.pixels) pixel = 1 - pixel;
  return mask;
}

// Simulates a segmenter's errors in `mask`: closed narrow gaps and a noisy boundary.
void add_segmentation_errors(Mask& mask, Random& random) {
  const int closing_radius_px = random.sample_bernoulli(0.4) ? random.sample_integer(1, 3) : 0;
  for (int pass = 0; pass < closing_radius_px; ++pass) mask = dilate_mask(mask);
  mask = invert_photo_mask(mask);
  for (int pass = 0; pass < closing_radius_px; ++pass) mask = dilate_mask(mask);
  const Mask dilated_background = dilate_mask(mask);
  mask = invert_photo_mask(mask);
  Mask dilated_object = dilate_mask(mask);
  if (random.sample_bernoulli(0.3)) dilated_object = dilate_mask(dilated_object);
  const auto period_px = static_cast<float>(random.sample_uniform(6, 40));
  const auto phase = static_cast<float>(random.sample_uniform(0, 1000));
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) {
      if (dilated_object(x, y) == 0 || dilated_background(x, y) == 0) continue;
      const float boundary_noise = evaluate_value_noise(
          Eigen::Vector3f(static_cast<float>(x) / period_px, static_cast<float>(y) / period_px, phase));
      if (std::abs(boundary_noise - 0.48F) > 0.15F) mask(x, y) = boundary_noise > 0.48F ? 1 : 0;
    }
  }
}

double compute_median_scene_depth(const GroundTruthScene& ground_truth, const MaskedPhoto& photo) {
  constexpr int kStride = 3;
  const Intrinsics& intrinsics = photo.intrinsics.value();
  std::vector<float> depths = rasterize_mesh(ground_truth.mesh, photo.world_from_camera,
                                             {.fx = intrinsics.fx / kStride,
                                              .fy = intrinsics.fy / kStride,
                                              .cx = intrinsics.cx / kStride,
                                              .cy = intrinsics.cy / kStride},
                                             Eigen::Vector2i(photo.mask.width, photo.mask.height) / kStride)
                                  .depth.pixels;
  std::erase_if(depths, [](float depth) { return !std::isfinite(depth); });
  if (depths.size() < 20)
    throw InputError(std::format("the photo has too few object depth samples: {} found, 20 required", depths.size()));
  return compute_median(std::move(depths));
}

void dilate_sketch(Sketch& sketch) {
  const Sketch source = sketch;
  for (int y = 1; y + 1 < kSketchSize; ++y) {
    for (int x = 1; x + 1 < kSketchSize; ++x) {
      if (!source.normals(x, y).isZero()) continue;
      for (const auto& [dx, dy] : {std::pair{1, 0}, std::pair{-1, 0}, std::pair{0, 1}, std::pair{0, -1}}) {
        if (source.normals(x + dx, y + dy).isZero()) continue;
        sketch.normals(x, y) = source.normals(x + dx, y + dy);
        sketch.relative_depth(x, y) = source.relative_depth(x + dx, y + dy);
      }
    }
  }
}

class NoisySketchPredictor final : public SketchPredictor {
 public:
  NoisySketchPredictor(const SketchPredictor& base_predictor, Random& random)
      : base_predictor_(base_predictor), random_(random) {}

  [[nodiscard]] Sketch predict_sketch(const MaskedCrop& masked_crop) const override {
    Sketch sketch = base_predictor_.predict_sketch(masked_crop);
    const double noise_level = random_.sample_bernoulli(0.6) ? 0 : random_.sample_uniform();
    const auto relief_scale = static_cast<float>(std::exp(random_.sample_normal(0.13 * noise_level)));
    const Eigen::Vector3f phase = random_.sample_normal_vector(100).cast<float>();
    const auto period_px = static_cast<float>(random_.sample_uniform(30, 130));
    const auto warp_amplitude = static_cast<float>(noise_level) * period_px / 900;
    for (int y = 0; y < kSketchSize; ++y) {
      for (int x = 0; x < kSketchSize; ++x) {
        sketch.relative_depth(x, y) =
            (relief_scale * sketch.relative_depth(x, y)) +
            (warp_amplitude * evaluate_value_noise(phase + Eigen::Vector3i(x, y, 0).cast<float>() / period_px));
      }
    }
    sketch.up += random_.sample_normal_vector(4 * noise_level * kDegree);
    sketch.yaw += random_.sample_normal(5 * noise_level * kDegree);
    return sketch;
  }

 private:
  const SketchPredictor& base_predictor_;
  Random& random_;
};

}  // namespace

MaskedPhoto synthesize_photo(const GroundTruthScene& ground_truth, Random& random) {
  const double radius_m =
      compute_bounds(transform_mesh(ground_truth.mesh, Eigen::Affine3d(ground_truth.grid.axes.transpose())).vertices)
          .diagonal()
          .norm() /
      2;
  const double range_m = radius_m * std::exp(random.sample_bernoulli(0.85) ? random.sample_uniform(0.55, 1.8)
                                                                           : random.sample_uniform(0.4, 2.6));
  MaskedPhoto photo;
  photo.world_from_camera = sample_photo_pose(ground_truth, range_m, random);
  const auto [intrinsics, image_size] = sample_image_framing(ground_truth, photo.world_from_camera, random);
  photo.intrinsics = intrinsics;
  photo.image = render_photo(ground_truth, {.world_from_camera = photo.world_from_camera, .intrinsics = intrinsics},
                             image_size, photo.mask, random);
  photo.distance_m = compute_median_scene_depth(ground_truth, photo);
  for (int occluder_count = 0; random.sample_bernoulli(occluder_count == 0 ? 0.15 : 0.4); ++occluder_count)
    occlude_mask_region(photo.mask, random);
  if (random.sample_bernoulli(0.35)) add_segmentation_errors(photo.mask, random);
  return photo;
}

Sketch render_ground_truth_sketch(const GroundTruthScene& ground_truth, const MaskedPhoto& photo, const Crop& crop) {
  const CropCamera crop_camera(crop, photo.intrinsics.value());
  const Intrinsics intrinsics = crop.compute_intrinsics(photo.intrinsics.value(), kSketchSize);
  const RasterBuffers raster =
      rasterize_mesh(ground_truth.mesh, photo.world_from_camera, intrinsics, {kSketchSize, kSketchSize});
  const Eigen::Matrix3d crop_from_world =
      (photo.world_from_camera.linear() * crop_camera.compute_camera_from_crop()).transpose();
  const Eigen::Vector3d camera_position = photo.world_from_camera.translation();
  const Eigen::Vector3d object_x_axis =
      make_upright_axes(crop_from_world.col(2)).transpose() * crop_from_world * ground_truth.grid.axes.col(0);
  Sketch sketch{.relative_depth = {kSketchSize, kSketchSize},
                .normals = {kSketchSize, kSketchSize, Eigen::Vector3f::Zero()},
                .silhouette = {kSketchSize, kSketchSize},
                .up = crop_from_world.col(2),
                .yaw = std::atan2(object_x_axis.y(), object_x_axis.x()),
                .angular_size = crop_camera.angular_size};
  const SmoothNormals normals(ground_truth.mesh);
  for (int y = 0; y < kSketchSize; ++y) {
    for (int x = 0; x < kSketchSize; ++x) {
      if (raster.face_index(x, y) < 0) continue;
      const Eigen::Vector3d point = photo.world_from_camera * intrinsics.unproject(x, y, raster.depth(x, y));
      const double crop_depth_m = std::max(crop_from_world.row(2).dot(point - camera_position), 1e-3);
      sketch.relative_depth(x, y) =
          static_cast<float>(std::log(crop_depth_m / photo.distance_m.value()) / crop_camera.angular_size);
      sketch.normals(x, y) =
          (crop_from_world * normals.interpolate_normal(raster.face_index(x, y), point, camera_position)).cast<float>();
      sketch.silhouette(x, y) = 1;
    }
  }
  dilate_sketch(sketch);
  dilate_sketch(sketch);
  return sketch;
}

Observation simulate_photo_capture(const GroundTruthScene& ground_truth, const SketchPredictor& sketch_predictor,
                                   Random& random) {
  MaskedPhoto photo = synthesize_photo(ground_truth, random);
  if (random.sample_bernoulli(0.12)) {
    photo.up = Eigen::Vector3d::UnitZ();
    photo.horizontal_axis = ground_truth.grid.axes.col(0);
  }
  return observe_photo(std::move(photo), NoisySketchPredictor(sketch_predictor, random));
}

}  // namespace whittle
