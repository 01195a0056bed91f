#include "core/synthesis/depth_defects.h"

#include "core/geometry/morphology.h"
#include "core/synthesis/noise.h"

namespace whittle {
namespace {

// Smooth random values in [0, 1] over an image, with a period of `period_px`.
class ImageNoise {
 public:
  ImageNoise(const Image<float>& image, double period_px, Random& random)
      : frequency_(static_cast<float>(1 / period_px)),
        lattice_(static_cast<int>(image.width / period_px) + 3, static_cast<int>(image.height / period_px) + 3) {
    for (float& value : lattice_.pixels) value = static_cast<float>(random.sample_uniform());
  }
  float operator()(int x, int y) const {
    return sample_bilinear(lattice_, frequency_ * static_cast<float>(x), frequency_ * static_cast<float>(y), 0);
  }

 private:
  float frequency_;
  Image<float> lattice_;
};

// Returns the mean of the valid depths in the 3x3 window at (`x`, `y`), whose center must be valid.
float compute_mean_depth(const Image<float>& depth, int x, int y) {
  float sum = 0;
  float valid_count = 0;
  for (int i = 0; i < 9; ++i) {
    const float value = depth.get_pixel_or(x + (i % 3) - 1, y + (i / 3) - 1, 0);
    sum += value;
    valid_count += value > 0 ? 1 : 0;
  }
  return sum / valid_count;
}

Mask make_region_mask(const DepthFrame& frame, PixelLabel label) {
  Mask mask(frame.labels.width, frame.labels.height);
  std::ranges::transform(frame.labels.pixels, mask.pixels.begin(), [&](PixelLabel value) { return value == label; });
  return mask;
}

// Returns the object pixels that a morphological opening with `radius_px` retains.
Mask find_thick_pixels(const DepthFrame& frame, int radius_px) {
  const Image<float> distances = compute_distance_transform(make_region_mask(frame, PixelLabel::kObject));
  Mask thick_mask(distances.width, distances.height);
  std::ranges::transform(distances.pixels, thick_mask.pixels.begin(),
                         [&](float distance) { return distance > static_cast<float>(radius_px); });
  for (int pass = 0; pass < radius_px; ++pass) thick_mask = dilate_mask(thick_mask);
  return thick_mask;
}

// Returns the tangent of the incidence angle at (`x`, `y`), from the smaller one-sided depth difference on each axis.
double compute_incidence_tangent(const Image<float>& depth, double focal_px, int x, int y) {
  const auto compute_depth_step = [&](int dx, int dy) {
    return std::min(std::abs(depth.get_pixel_or(x + dx, y + dy, 0) - depth(x, y)),
                    std::abs(depth.get_pixel_or(x - dx, y - dy, 0) - depth(x, y)));
  };
  return std::hypot(compute_depth_step(1, 0), compute_depth_step(0, 1)) * focal_px / depth(x, y);
}

}  // namespace

void add_sensor_noise(DepthFrame& frame, double range_m, double severity, Random& random) {
  const Image<float> source_depth = frame.depth_m;
  const double noise_coefficient = std::sqrt(severity) * random.sample_uniform(0.001, 0.011) / (range_m * range_m);
  const double warp_amplitude_m = random.sample_bernoulli(0.5) ? severity * random.sample_uniform(0, 0.025) : 0;
  const double quantization_step_m =
      random.sample_bernoulli(0.3) ? random.sample_uniform(0.005, 0.02 + (0.005 * severity)) : 1e-4;
  const double mixed_fraction = random.sample_uniform(0, 0.25);
  const double hole_threshold = random.sample_uniform(0.68, 1);
  const ImageNoise hole_noise(source_depth, frame.intrinsics.fx * random.sample_uniform(0.012, 0.06), random);
  const ImageNoise warp_noise(source_depth, frame.intrinsics.fx * random.sample_uniform(0.008, 0.05), random);
  for (int y = 0; y < source_depth.height; ++y) {
    for (int x = 0; x < source_depth.width; ++x) {
      if (source_depth(x, y) <= 0) continue;
      double depth =
          random.sample_bernoulli(mixed_fraction) ? compute_mean_depth(source_depth, x, y) : source_depth(x, y);
      depth += random.sample_normal(noise_coefficient * depth * depth) + (warp_amplitude_m * (warp_noise(x, y) - 0.5));
      frame.depth_m(x, y) = hole_noise(x, y) > hole_threshold
                                ? 0
                                : static_cast<float>(quantization_step_m * std::round(depth / quantization_step_m));
    }
  }
}

void remove_unmeasurable_depth(DepthFrame& frame, Random& random) {
  const Image<float> source_depth = frame.depth_m;
  const Mask thick_mask = find_thick_pixels(frame, random.sample_integer(1, 4));
  const SpatialNoise thin_noise(random.sample_uniform(0.15, 0.7), random);
  const SpatialNoise albedo_noise(random.sample_uniform(0.15, 0.6), random);
  const double thin_threshold = random.sample_bernoulli(0.7) ? random.sample_uniform(0.35, 0.9) : 0;
  const double dark_threshold = random.sample_bernoulli(0.6) ? random.sample_uniform(0.15, 0.42) : 0;
  const double max_tangent = std::tan(random.sample_uniform(66, 89) * kDegree);
  for (int y = 0; y < source_depth.height; ++y) {
    for (int x = 0; x < source_depth.width; ++x) {
      if (frame.labels(x, y) != PixelLabel::kObject || source_depth(x, y) <= 0) continue;
      const Eigen::Vector3d point = frame.unproject_pixel(x, y);
      if ((thick_mask(x, y) == 0 && thin_noise(point) < thin_threshold) || albedo_noise(point) < dark_threshold ||
          compute_incidence_tangent(source_depth, frame.intrinsics.fx, x, y) > max_tangent) {
        frame.depth_m(x, y) = 0;
      }
    }
  }
}

void blur_depth(DepthFrame& frame, Random& random) {
  // Larger discontinuities stay sharp, since the color image guides the upsampling.
  const double max_step_m = random.sample_uniform(0.02, 0.12);
  for (int pass = random.sample_integer(1, 4); pass > 0; --pass) {
    const Image<float> source_depth = frame.depth_m;
    for (int y = 0; y < source_depth.height; ++y) {
      for (int x = 0; x < source_depth.width; ++x) {
        if (source_depth(x, y) <= 0) continue;
        const float mean = compute_mean_depth(source_depth, x, y);
        if (std::abs(mean - source_depth(x, y)) < max_step_m) frame.depth_m(x, y) = mean;
      }
    }
  }
}

void add_occluder(DepthFrame& frame, double range_m, Random& random) {
  const Eigen::Vector2d principal_point(frame.intrinsics.cx, frame.intrinsics.cy);
  const double pixels_per_m = frame.intrinsics.fx / range_m;
  const Eigen::Vector2d center = principal_point + pixels_per_m * Eigen::Vector2d(random.sample_uniform(-0.5, 0.5),
                                                                                  random.sample_uniform(-0.1, 0.6));
  const Eigen::Array2d half_size_px =
      pixels_per_m * Eigen::Array2d(random.sample_uniform(0.03, 0.35), random.sample_uniform(0.05, 0.35));
  const auto depth = static_cast<float>(range_m * random.sample_uniform(0.4, 0.6));
  for (int y = 0; y < frame.depth_m.height; ++y) {
    for (int x = 0; x < frame.depth_m.width; ++x) {
      if (((Eigen::Vector2d(x, y) - center).array().abs() > half_size_px).any()) continue;
      frame.depth_m(x, y) = depth;
      frame.labels(x, y) = PixelLabel::kBackground;
    }
  }
}

void perturb_mask(DepthFrame& frame, Random& random) {
  Mask dilated_object = make_region_mask(frame, PixelLabel::kObject);
  for (int pass = random.sample_integer(1, 3); pass > 0; --pass) dilated_object = dilate_mask(dilated_object);
  const Mask dilated_background = dilate_mask(make_region_mask(frame, PixelLabel::kBackground));
  const ImageNoise boundary_noise(frame.depth_m, frame.intrinsics.fx * 0.05, random);
  // Simulates a mask from a color image that is misregistered to the depth image.
  const int max_offset = random.sample_bernoulli(0.4) ? 3 : 0;
  const int offset_x = random.sample_integer(-max_offset, max_offset);
  const int offset_y = random.sample_integer(-max_offset, max_offset) / 2;
  for (int y = 0; y < dilated_object.height; ++y) {
    for (int x = 0; x < dilated_object.width; ++x) {
      const bool is_object =
          dilated_object.get_pixel_or(x + offset_x, y + offset_y, 0) != 0 &&
          (dilated_background.get_pixel_or(x + offset_x, y + offset_y, 1) == 0 || boundary_noise(x, y) > 0.4F);
      frame.labels(x, y) = is_object ? PixelLabel::kObject : PixelLabel::kBackground;
    }
  }
}

}  // namespace whittle
