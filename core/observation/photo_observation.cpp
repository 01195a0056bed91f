#include "core/observation/photo_observation.h"

#include <format>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/observation/axis_refinement.h"
#include "core/observation/depth_frame.h"
#include "core/observation/grid_fitting.h"
#include "core/observation/manhattan_regularization.h"

namespace whittle {
namespace {

constexpr int kMinMaskPixelCount = 30;
constexpr int kMinMaskCoverage = 90;  // Out of 255. Below 50%, so that thin parts retain their pixels.
constexpr float kOcclusionThreshold = 0.7F;
constexpr float kMaxRelativeDepthStep = 0.025F;  // A larger step between neighbors is a discontinuity.

// For files without a focal length: the predicted `angular_size` is a better estimate than a default lens.
Intrinsics estimate_intrinsics(const Image<Rgb>& image, const Crop& crop, double angular_size) {
  const double long_side = std::max(image.width, image.height);
  const double focal_px = std::clamp(crop.side / angular_size, 0.6 * long_side, 4 * long_side);
  return Intrinsics::make_centered(focal_px, image.width, image.height);
}

Mask downsample_crop_mask(const MaskedCrop& masked_crop) {
  static_assert(kMaskedCropSize == 2 * kSketchSize);
  Mask sketch_mask(kSketchSize, kSketchSize);
  for (int y = 0; y < kSketchSize; ++y) {
    for (int x = 0; x < kSketchSize; ++x) {
      int coverage = 0;
      for (int i = 0; i < 4; ++i) coverage += masked_crop.image((2 * x) + (i % 2), (2 * y) + (i / 2)).mask_coverage;
      sketch_mask(x, y) = coverage >= 4 * kMinMaskCoverage ? 1 : 0;
    }
  }
  return sketch_mask;
}

double compute_median_object_depth(const DepthFrame& frame) {
  std::vector<float> depths;
  for (std::size_t i = 0; i < frame.labels.pixels.size(); ++i) {
    if (frame.labels.pixels[i] == PixelLabel::kObject) depths.push_back(frame.depth_m.pixels[i]);
  }
  if (std::ssize(depths) < kMinMaskPixelCount) {
    throw InputError(
        std::format("the mask has too few connected pixels: {} found, {} required", depths.size(), kMinMaskPixelCount));
  }
  return compute_median(std::move(depths));
}

DepthFrame make_sketch_frame(const MaskedPhoto& photo, const Intrinsics& camera, const MaskedCrop& masked_crop,
                             const Sketch& sketch) {
  const CropCamera crop_camera(masked_crop.crop, camera);
  const Eigen::Matrix3d camera_from_crop = crop_camera.compute_camera_from_crop();
  DepthFrame frame = make_unlabeled_frame(
      {kSketchSize, kSketchSize}, masked_crop.crop.compute_intrinsics(camera, kSketchSize), photo.world_from_camera);
  set_object_mask(frame, downsample_crop_mask(masked_crop));
  frame.photo = {kSketchSize, kSketchSize};
  for (int y = 0; y < kSketchSize; ++y) {
    for (int x = 0; x < kSketchSize; ++x) {
      const double axial_component = std::max(frame.intrinsics.unproject(x, y, 1).dot(camera_from_crop.col(2)), 0.1);
      frame.depth_m(x, y) = static_cast<float>(
          std::exp(std::clamp(crop_camera.angular_size * sketch.relative_depth(x, y), -2.0, 2.0)) / axial_component);
      const bool is_unobserved =
          masked_crop.image(2 * x, 2 * y).photo_coverage == 0 || sketch.silhouette(x, y) > kOcclusionThreshold;
      if (is_unobserved && frame.labels(x, y) == PixelLabel::kBackground) frame.labels(x, y) = PixelLabel::kUncertain;
      frame.photo(x, y) = encode_normal_as_color(camera_from_crop.cast<float>() * sketch.normals(x, y));
    }
  }
  const auto scale = static_cast<float>(photo.distance_m.value_or(0.6 + (1.1 / crop_camera.angular_size)) /
                                        compute_median_object_depth(frame));
  for (float& depth : frame.depth_m.pixels) depth *= scale;
  return frame;
}

// Omits flying pixels, which lie between two surfaces.
Points unproject_sketch(const DepthFrame& frame, const Image<float>& relative_depth) {
  Points points;
  for (int y = 1; y + 1 < kSketchSize; ++y) {
    for (int x = 1; x + 1 < kSketchSize; ++x) {
      const auto is_flying_pixel = [&](int dx, int dy) {
        const float backward_difference = relative_depth(x, y) - relative_depth(x - dx, y - dy);
        const float forward_difference = relative_depth(x + dx, y + dy) - relative_depth(x, y);
        return backward_difference * forward_difference > 0 &&
               std::min(std::abs(backward_difference), std::abs(forward_difference)) > kMaxRelativeDepthStep;
      };
      if (frame.labels(x, y) == PixelLabel::kObject && !is_flying_pixel(1, 0) && !is_flying_pixel(0, 1))
        points.push_back(frame.unproject_pixel(x, y));
    }
  }
  if (std::ssize(points) < kMinMaskPixelCount) {
    throw InputError(
        std::format("the mask has too few connected pixels: {} found, {} required", points.size(), kMinMaskPixelCount));
  }
  return points;
}

DepthFrame make_photo_frame(MaskedPhoto photo, const Intrinsics& camera, const DepthFrame& sketch_frame) {
  DepthFrame frame = make_unlabeled_frame({photo.image.width, photo.image.height}, camera, photo.world_from_camera);
  set_object_mask(frame, photo.mask);
  frame.photo = std::move(photo.image);
  parallel_for(frame.depth_m.height, 1, [&](std::size_t row, std::size_t /*end*/) {
    const auto y = static_cast<int>(row);
    for (int x = 0; x < frame.depth_m.width; ++x) {
      if (photo.mask(x, y) == 0) continue;
      const Eigen::Vector2f sketch_pixel = sketch_frame.intrinsics.project(camera.unproject(x, y, 1)).cast<float>();
      frame.depth_m(x, y) = sample_bilinear(sketch_frame.depth_m, sketch_pixel.x(), sketch_pixel.y(), 0);
    }
  });
  return frame;
}

// Returns the axes in the camera frame.
Eigen::Matrix3d estimate_object_axes(const MaskedPhoto& photo, const Intrinsics& camera, const MaskedCrop& masked_crop,
                                     const Sketch& sketch) {
  const Eigen::Matrix3d camera_from_world = photo.world_from_camera.linear().transpose();
  Eigen::Matrix3d axes = CropCamera(masked_crop.crop, camera).compute_camera_from_crop() *
                         make_upright_axes(sketch.up) * Eigen::AngleAxisd(sketch.yaw, Eigen::Vector3d::UnitZ());
  if (!photo.horizontal_axis) axes = align_axes_to_edges(axes, masked_crop, camera);
  if (!photo.up) return axes;
  const Eigen::Matrix3d upright_axes = make_upright_axes(camera_from_world * *photo.up);
  const Eigen::Vector3d horizontal_direction =
      upright_axes.transpose() *
      (photo.horizontal_axis ? Eigen::Vector3d(camera_from_world * *photo.horizontal_axis) : axes.col(0));
  return upright_axes *
         Eigen::AngleAxisd(std::atan2(horizontal_direction.y(), horizontal_direction.x()), Eigen::Vector3d::UnitZ());
}

}  // namespace

Observation observe_photo(MaskedPhoto photo, const SketchPredictor& sketch_predictor) {
  const MaskedCrop masked_crop = make_masked_crop(photo.image, photo.mask, photo.intrinsics);
  Sketch sketch = sketch_predictor.predict_sketch(masked_crop);
  const Intrinsics camera =
      photo.intrinsics ? *photo.intrinsics : estimate_intrinsics(photo.image, masked_crop.crop, sketch.angular_size);
  const CropCamera crop_camera(masked_crop.crop, camera);
  const Eigen::Matrix3d axes = estimate_object_axes(photo, camera, masked_crop, sketch);
  sketch = regularize_sketch(std::move(sketch), downsample_crop_mask(masked_crop),
                             crop_camera.compute_camera_from_crop().transpose() * axes, crop_camera.angular_size);
  Observation observation;
  const DepthFrame& sketch_frame = observation.sketch.emplace(make_sketch_frame(photo, camera, masked_crop, sketch));
  observation.surface.points = unproject_sketch(sketch_frame, sketch.relative_depth);
  observation.grid = fit_grid_with_axes(observation.surface.points, photo.world_from_camera.linear() * axes);
  observation.provided_up = photo.up;
  observation.units = photo.distance_m ? Units::kMetres : Units::kUnknown;
  observation.frame = make_photo_frame(std::move(photo), camera, sketch_frame);
  return observation;
}

MaskedPhoto make_masked_photo(const Observation& observation) {
  const DepthFrame& frame = observation.frame.value();
  return {.image = frame.photo,
          .mask = make_object_mask(frame, SelectionKind::kMask),
          .intrinsics = frame.intrinsics,
          .distance_m = compute_median_object_depth(observation.sketch.value()),
          .world_from_camera = frame.world_from_camera,
          .up = observation.provided_up,
          .horizontal_axis = observation.units == Units::kPix3d
                                 ? std::optional<Eigen::Vector3d>(observation.grid.axes.col(0))
                                 : std::nullopt};
}

Observation reobserve_photo(const Observation& observation, const Mask& mask, const SketchPredictor& sketch_predictor) {
  MaskedPhoto photo = make_masked_photo(observation);
  if (mask.width != photo.mask.width || mask.height != photo.mask.height) {
    throw InputError(std::format("the mask must have the size of the photo, {}x{}, got {}x{}", photo.mask.width,
                                 photo.mask.height, mask.width, mask.height));
  }
  photo.mask = mask;
  Observation updated = observe_photo(std::move(photo), sketch_predictor);
  // Preserves the mean depth of the pixels in both masks, so that existing strokes stay aligned with the surface.
  const std::vector<float>& old_depths = observation.frame.value().depth_m.pixels;
  const std::vector<float>& new_depths = updated.frame.value().depth_m.pixels;
  Eigen::Array2d depth_sums = Eigen::Array2d::Constant(1e-9);
  for (std::size_t i = 0; i < old_depths.size(); ++i) {
    if (old_depths[i] > 0 && new_depths[i] > 0) depth_sums += Eigen::Array2d(old_depths[i], new_depths[i]);
  }
  updated = scale_photo_observation(std::move(updated), depth_sums[0] / depth_sums[1]);
  updated.units = observation.units;
  updated.photo_scale = observation.photo_scale;
  return updated;
}

Observation scale_photo_observation(Observation observation, double factor) {
  const Eigen::Vector3d camera_position = observation.frame.value().world_from_camera.translation();
  for (DepthFrame* frame : {&observation.frame.value(), &observation.sketch.value()}) {
    for (float& depth : frame->depth_m.pixels) depth *= static_cast<float>(factor);
  }
  for (Eigen::Vector3d& point : observation.surface.points)
    point = camera_position + factor * (point - camera_position);
  observation.grid.center = camera_position + factor * (observation.grid.center - camera_position);
  observation.grid.voxel_m *= factor;
  observation.units = Units::kMetres;
  return observation;
}

}  // namespace whittle
