#pragma once

// The input and output of the network that predicts the 2.5D sketch of an object in a photo.

#include <optional>

#include "core/geometry/camera.h"
#include "core/geometry/image.h"

namespace whittle {

inline constexpr int kMaskedCropSize = 384;
inline constexpr int kSketchSize = 192;

/// A square region of a photo, in photo pixels. It may extend beyond the photo.
struct Crop {
  Eigen::Vector2d center = Eigen::Vector2d::Zero();
  double side = 1;

  /// Returns the photo coordinates of `pixel` of the crop resampled to `size` x `size`.
  [[nodiscard]] Eigen::Vector2d to_photo_pixel(const Eigen::Vector2d& pixel, int size) const {
    return center.array() + ((pixel.array() - ((size - 1) / 2.0)) * side / size);
  }
  /// Returns the intrinsics of the crop resampled to `size` x `size`.
  [[nodiscard]] Intrinsics compute_intrinsics(const Intrinsics& photo_intrinsics, int size) const;
};

/// A virtual camera that points at the center of a crop.
struct CropCamera {
  Eigen::Vector3d ray;  ///< Through the crop center, with z = 1.
  double angular_size;  ///< Crop side over focal length, which measures the perspective strength.

  CropCamera(const Crop& crop, const Intrinsics& photo_intrinsics)
      : ray(photo_intrinsics.unproject(crop.center.x(), crop.center.y(), 1)),
        angular_size(crop.side / photo_intrinsics.fy) {}

  /// Returns the rotation that maps the z axis to `ray`. A sketch is expressed in this crop camera frame, which makes
  /// it nearly independent of the object's position in the photo.
  [[nodiscard]] Eigen::Matrix3d compute_camera_from_crop() const;
};

/// A crop with its background removed, which reduces the domain gap between renders and real photos.
struct MaskedCrop {
  struct Pixel {
    Rgb color;                    ///< Gray outside the mask.
    std::uint8_t mask_coverage;   ///< In [0, 255].
    std::uint8_t photo_coverage;  ///< 255 inside the photo, and 0 outside.
  };

  Crop crop;
  Image<Pixel> image;                     ///< Square, of side `kMaskedCropSize`.
  std::optional<CropCamera> crop_camera;  ///< Present if the focal length is known.
};

/// Returns the crop of `photo` around `mask`, which must have the same size. Throws `InputError` if `mask` is empty.
[[nodiscard]] MaskedCrop make_masked_crop(const Image<Rgb>& photo, const Mask& mask,
                                          const std::optional<Intrinsics>& intrinsics);

/// A 2.5D sketch. Its images are square, of side `kSketchSize`, and its directions are in the crop camera frame.
struct Sketch {
  /// The log depth along the crop camera's axis, divided by its angular size. It is defined up to an additive constant,
  /// and has no unknown scale factor that would flatten or stretch the object.
  Image<float> relative_depth;
  Image<Eigen::Vector3f> normals;
  Image<float> silhouette;  ///< The amodal object probability, which includes occluded pixels.
  Eigen::Vector3d up = -Eigen::Vector3d::UnitY();
  double yaw = 0;           ///< Of the object's horizontal axes, modulo 90 degrees; see `make_upright_axes`.
  double angular_size = 1;  ///< Estimated from the object's perspective distortion.
};

/// Returns, as columns: the image's right direction made horizontal, the horizontal viewing direction, and `up`.
[[nodiscard]] Eigen::Matrix3d make_upright_axes(const Eigen::Vector3d& up);

class SketchPredictor {
 public:
  virtual ~SketchPredictor() = default;

  /// Throws `MissingModelError` if the pretrained backbone is not installed.
  [[nodiscard]] virtual Sketch predict_sketch(const MaskedCrop& masked_crop) const = 0;
};

}  // namespace whittle
