#pragma once

// Reads photos with their EXIF orientation, focal length and alpha channel.

#include <filesystem>
#include <optional>

#include "core/geometry/camera.h"
#include "core/geometry/image.h"

namespace whittle {

/// Photos are downscaled to at most this many pixels on their longer side.
inline constexpr int kMaxPhotoSidePx = 1600;

struct PhotoFile {
  Image<Rgb> image;                      ///< Oriented, composited over white, and downscaled.
  Eigen::Vector2i original_size;         ///< After orientation, before downscaling.
  int orientation = 1;                   ///< The EXIF orientation, in [1, 8].
  std::optional<Intrinsics> intrinsics;  ///< For `image`, if EXIF has a plausible focal length.
  Mask alpha_mask;                       ///< Empty unless the photo has a transparent background.

  /// Returns the size of `image` divided by `original_size`.
  [[nodiscard]] Eigen::Array2d get_downscale_factors() const {
    return Eigen::Array2d(image.width, image.height) / original_size.array().cast<double>();
  }
};

/// Ignores invalid EXIF data. Throws `InputError` as `read_photo` does, or if the shorter side is under 16 pixels after
/// downscaling.
[[nodiscard]] PhotoFile read_photo_file(const std::filesystem::path& path);

/// Resizes `mask` to `size`. If their aspect ratios differ, first applies the EXIF `orientation` to `mask`. Throws
/// `InputError` with `name` if they still differ.
[[nodiscard]] Mask fit_mask_to_size(const Mask& mask, const Eigen::Vector2i& size, const std::string& name,
                                    int orientation = 1);

/// Resizes `mask` to `photo.image`. If its aspect ratio matches both with and without `photo.orientation`, the contrast
/// of `photo` along the mask contour decides. Throws `InputError` with `name` if that is inconclusive.
[[nodiscard]] Mask fit_mask_to_photo(const Mask& mask, const PhotoFile& photo, const std::string& name);

}  // namespace whittle
