#include "core/observation/sketch.h"

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/geometry/morphology.h"
#include "core/geometry/rotation.h"

namespace whittle {
namespace {

constexpr double kCropPaddingFactor = 1.15;
constexpr float kBackgroundGray = 118;
constexpr int kMaxSupersamplingFactor = 3;  // Samples per pixel along each axis.

Crop compute_mask_crop(const Mask& mask) {
  const Eigen::AlignedBox2i box = compute_bounds(mask);
  if (box.isEmpty()) throw InputError("the mask is empty");
  return {.center = box.cast<double>().center(), .side = kCropPaddingFactor * (box.sizes().maxCoeff() + 1)};
}

// Returns the bilinear sample at `position` of `photo` premultiplied by `mask`, with `mask` as the fourth channel.
Eigen::Array4f sample_premultiplied_color(const Image<Rgb>& photo, const Mask& mask, const Eigen::Array2f& position) {
  const Eigen::Array2i min_pixel = position.floor().cast<int>();
  const Eigen::Array2f fraction = position - min_pixel.cast<float>();
  Eigen::Array4f sum = Eigen::Array4f::Zero();
  for (int corner = 0; corner < 4; ++corner) {
    const int x = min_pixel.x() + (corner % 2);
    const int y = min_pixel.y() + (corner / 2);
    if (mask.get_pixel_or(x, y, 0) == 0) continue;
    const float weight =
        (corner % 2 == 1 ? fraction.x() : 1 - fraction.x()) * (corner / 2 == 1 ? fraction.y() : 1 - fraction.y());
    const Rgb& color = photo(x, y);
    sum += weight * Eigen::Array4f(color[0], color[1], color[2], 1);
  }
  return sum;
}

}  // namespace

Eigen::Matrix3d CropCamera::compute_camera_from_crop() const { return compute_rotation_from_z(ray).matrix(); }

Intrinsics Crop::compute_intrinsics(const Intrinsics& photo_intrinsics, int size) const {
  const double scale = size / side;
  const double crop_center = (size - 1) / 2.0;
  return {.fx = scale * photo_intrinsics.fx,
          .fy = scale * photo_intrinsics.fy,
          .cx = crop_center + (scale * (photo_intrinsics.cx - center.x())),
          .cy = crop_center + (scale * (photo_intrinsics.cy - center.y()))};
}

MaskedCrop make_masked_crop(const Image<Rgb>& photo, const Mask& mask, const std::optional<Intrinsics>& intrinsics) {
  MaskedCrop masked_crop{
      .crop = compute_mask_crop(mask), .image = {kMaskedCropSize, kMaskedCropSize}, .crop_camera = {}};
  const Crop& crop = masked_crop.crop;
  if (intrinsics) masked_crop.crop_camera.emplace(crop, *intrinsics);
  const int samples_per_axis =
      std::clamp(static_cast<int>(std::lround(crop.side / kMaskedCropSize)), 1, kMaxSupersamplingFactor);
  const auto compute_pixel = [&](int x, int y) {
    Eigen::Array4f mean = Eigen::Array4f::Zero();
    for (int sample_index = 0; sample_index < samples_per_axis * samples_per_axis; ++sample_index) {
      const Eigen::Vector2i subpixel((x * samples_per_axis) + (sample_index % samples_per_axis),
                                     (y * samples_per_axis) + (sample_index / samples_per_axis));
      mean += sample_premultiplied_color(
          photo, mask, crop.to_photo_pixel(subpixel.cast<double>(), samples_per_axis * kMaskedCropSize).cast<float>());
    }
    mean /= static_cast<float>(samples_per_axis * samples_per_axis);
    const Eigen::Array2i photo_pixel =
        crop.to_photo_pixel(Eigen::Vector2d(x, y), kMaskedCropSize).array().round().cast<int>();
    return MaskedCrop::Pixel{
        .color = to_rgb(mean.head<3>() + (kBackgroundGray * (1 - mean[3]))),
        .mask_coverage = static_cast<std::uint8_t>(std::lrint(255 * mean[3])),
        .photo_coverage = static_cast<std::uint8_t>(photo.contains(photo_pixel.x(), photo_pixel.y()) ? 255 : 0)};
  };
  parallel_for(kMaskedCropSize, 1, [&](std::size_t row, std::size_t /*end*/) {
    const auto y = static_cast<int>(row);
    for (int x = 0; x < kMaskedCropSize; ++x) masked_crop.image(x, y) = compute_pixel(x, y);
  });
  return masked_crop;
}

Eigen::Matrix3d make_upright_axes(const Eigen::Vector3d& up) {
  const Eigen::Vector3d z = up.normalized();
  const Eigen::Vector3d forward = z.cross(Eigen::Vector3d::UnitX());
  const Eigen::Vector3d y = forward.norm() > 1e-6 ? forward.normalized() : z.unitOrthogonal();
  return (Eigen::Matrix3d() << y.cross(z), y, z).finished();
}

}  // namespace whittle
