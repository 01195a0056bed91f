#pragma once

// Validates user-supplied parameters against the input data. Every front end calls these checks through the readers.

#include <filesystem>

#include "core/base/errors.h"
#include "core/geometry/camera.h"
#include "core/geometry/image.h"

namespace whittle {

enum class InputParameter : std::uint8_t { kUnits, kDepthScale, kIntrinsics, kMaskId };

/// The data contradicts `parameter`, or does not determine it. The GUI prompts for a value and retries the request.
class ParameterError : public InputError {
 public:
  ParameterError(InputParameter invalid_parameter, const std::string& message, std::vector<int> available_mask_ids = {})
      : InputError(message), parameter(invalid_parameter), mask_ids(std::move(available_mask_ids)) {}

  InputParameter parameter;
  std::vector<int> mask_ids;  ///< The valid values, if `parameter` is `kMaskId`.
};

/// Limits on the longest side of an input.
struct SizeLimits {
  double min_m;
  double max_without_units_m;  ///< A larger input is more likely in another unit than in meters.
  double max_m;
};
inline constexpr SizeLimits kObjectSizeLimits{.min_m = 0.002, .max_without_units_m = 10, .max_m = 200};
inline constexpr SizeLimits kRoomSizeLimits{.min_m = 0.05, .max_without_units_m = 200, .max_m = 2000};

/// Returns `unit_m`, or 1 if it is unset. Throws `ParameterError` if `points`, in that unit and without outliers,
/// are outside `limits`.
[[nodiscard]] double resolve_unit(const Points& points, const std::optional<double>& unit_m, const SizeLimits& limits,
                                  const std::filesystem::path& path);

/// Throws `InputError` if `length_m` is positive and outside `kObjectSizeLimits`.
void check_object_length(double length_m);

/// Returns the median of the positive pixels of `depth`, or zero if there are none.
[[nodiscard]] double compute_median_depth(const Image<float>& depth);
[[nodiscard]] bool is_plausible_depth(double median_depth_m);

/// Throws `ParameterError` if the median of `depth_m`, which was converted with `depth_scale`, is not plausible.
void check_depth_scale(const Image<float>& depth_m, double depth_scale, const std::string& name);

/// Returns whether the aspect ratios of `size` and `other_size` differ by at most 2%.
[[nodiscard]] bool has_same_aspect_ratio(const Eigen::Vector2i& size, const Eigen::Vector2i& other_size);

struct ImageSizes {
  Eigen::Vector2i image;                                   ///< The image that needs the intrinsics.
  std::optional<Eigen::Vector2i> declared = std::nullopt;  ///< The declared calibration size of the intrinsics.
  std::optional<Eigen::Vector2i> photo = std::nullopt;     ///< A color image of the same view.
};

/// Returns `intrinsics` for `sizes.image`, scaled with a notice if they were calibrated for `sizes.declared` or
/// `sizes.photo`. Throws `ParameterError` if their principal point implies any other resolution.
[[nodiscard]] Intrinsics fit_intrinsics(const Intrinsics& intrinsics, const ImageSizes& sizes);

}  // namespace whittle
