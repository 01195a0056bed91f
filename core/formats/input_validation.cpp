#include "core/formats/input_validation.h"

#include <format>

#include "core/formats/camera_files.h"
#include "core/formats/notices.h"
#include "core/geometry/point_cloud.h"

namespace whittle {
namespace {

constexpr double kMinMedianDepthM = 0.02;
constexpr double kMaxMedianDepthM = 150;

// Returns the size of the image whose center is the principal point of `intrinsics`.
Eigen::Array2d get_implied_size(const Intrinsics& intrinsics) {
  return (2 * Eigen::Array2d(intrinsics.cx, intrinsics.cy)) + 1;
}

// A crop also moves the principal point, but rarely outside the image or by the same factor along both axes.
bool is_for_other_resolution(const Intrinsics& intrinsics, const Eigen::Vector2i& size) {
  const Eigen::Array2d scale_factors = get_implied_size(intrinsics) / size.cast<double>().array();
  if (!((scale_factors > 0.05).all() && (scale_factors < 1.95).all())) return true;
  const bool is_uniform = scale_factors.maxCoeff() < 1.12 * scale_factors.minCoeff();
  return (is_uniform && (scale_factors.minCoeff() > 1.12 || scale_factors.maxCoeff() < 0.88)) ||
         scale_factors.minCoeff() > 1.4 || scale_factors.maxCoeff() < 0.7;
}

std::optional<Eigen::Vector2i> find_calibration_size(const Intrinsics& intrinsics, const ImageSizes& sizes) {
  if (sizes.declared) return sizes.declared;
  if (!is_for_other_resolution(intrinsics, sizes.image)) return sizes.image;
  if (sizes.photo && ((get_implied_size(intrinsics) / sizes.photo->cast<double>().array()) - 1).abs().maxCoeff() < 0.1)
    return sizes.photo;
  return std::nullopt;
}

}  // namespace

double resolve_unit(const Points& points, const std::optional<double>& unit_m, const SizeLimits& limits,
                    const std::filesystem::path& path) {
  constexpr int kSampleCount = 5000;
  if (points.empty()) return unit_m.value_or(1);
  const double length = compute_robust_bounds(subsample_points(points, kSampleCount), 0.02).sizes().maxCoeff();
  const double length_m = length * unit_m.value_or(1);
  const double max_m = unit_m ? limits.max_m : limits.max_without_units_m;
  // Points with zero extent are rejected later, because no unit makes them valid.
  if (length == 0 || (length_m >= limits.min_m && length_m <= max_m)) return unit_m.value_or(1);
  if (!unit_m) {
    throw ParameterError(
        InputParameter::kUnits,
        std::format("{} is {:.4g} units long, which is unlikely to be meters; give its units (m, cm, mm, in or ft)",
                    path.string(), length));
  }
  throw ParameterError(
      InputParameter::kUnits,
      std::format("{} is {:.4g} m long in units of {} m, and the limits are {} m and {} m; give other units",
                  path.string(), length_m, *unit_m, limits.min_m, limits.max_m));
}

void check_object_length(double length_m) {
  if (length_m <= 0 || (length_m >= kObjectSizeLimits.min_m && length_m <= kObjectSizeLimits.max_m)) return;
  throw InputError(std::format("the size {} m is outside the limits of {} m and {} m; give it in meters", length_m,
                               kObjectSizeLimits.min_m, kObjectSizeLimits.max_m));
}

double compute_median_depth(const Image<float>& depth) {
  std::vector<float> values;
  std::ranges::copy_if(depth.pixels, std::back_inserter(values), [](float value) { return value > 0; });
  return values.empty() ? 0 : compute_median(std::move(values));
}

bool is_plausible_depth(double median_depth_m) {
  return median_depth_m >= kMinMedianDepthM && median_depth_m <= kMaxMedianDepthM;
}

void check_depth_scale(const Image<float>& depth_m, double depth_scale, const std::string& name) {
  const double median_m = compute_median_depth(depth_m);
  if (median_m == 0 || is_plausible_depth(median_m)) return;
  throw ParameterError(
      InputParameter::kDepthScale,
      std::format("with a depth scale of {}, the median depth of {} is {:.4g} m, outside the limits of {} m and {} m; "
                  "give the scale in units per meter: 1000 for millimeters, 1 for meters",
                  depth_scale, name, median_m, kMinMedianDepthM, kMaxMedianDepthM));
}

bool has_same_aspect_ratio(const Eigen::Vector2i& size, const Eigen::Vector2i& other_size) {
  const Eigen::Array2d scale_factors = size.cast<double>().array() / other_size.cast<double>().array();
  return std::abs((scale_factors.x() / scale_factors.y()) - 1) <= 0.02;
}

Intrinsics fit_intrinsics(const Intrinsics& intrinsics, const ImageSizes& sizes) {
  const Eigen::Vector2i& image_size = sizes.image;
  check_focal_lengths(intrinsics);
  const std::optional<Eigen::Vector2i> calibration_size = find_calibration_size(intrinsics, sizes);
  if (!calibration_size) {
    throw ParameterError(
        InputParameter::kIntrinsics,
        std::format(
            "the intrinsics' principal point ({}, {}) is far from the center of the {}x{} image, so they seem "
            "to be for another resolution; scale them, or give the image size that they are for as intrinsics_size",
            intrinsics.cx, intrinsics.cy, image_size.x(), image_size.y()));
  }
  if (!has_same_aspect_ratio(*calibration_size, image_size)) {
    throw ParameterError(InputParameter::kIntrinsics,
                         std::format("the intrinsics are for {}x{} images, but this one is {}x{}, which is another "
                                     "aspect ratio; give the intrinsics of this image",
                                     calibration_size->x(), calibration_size->y(), image_size.x(), image_size.y()));
  }
  check_intrinsics(intrinsics, *calibration_size);
  if (*calibration_size == image_size) return intrinsics;
  report_notice(std::format("the intrinsics are for {}x{} images, and were scaled to {}x{}", calibration_size->x(),
                            calibration_size->y(), image_size.x(), image_size.y()));
  return scale_intrinsics(intrinsics, image_size.cast<double>().array() / calibration_size->cast<double>().array());
}

}  // namespace whittle
