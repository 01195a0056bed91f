#pragma once

#include <filesystem>
#include <variant>

#include "core/annotation/metric_scale.h"
#include "core/annotation/predictor.h"
#include "core/formats/photo_files.h"
#include "core/input/prompt_segmentation.h"
#include "core/observation/sketch.h"

namespace whittle {

/// A single photo without depth. Pixel coordinates refer to the full-size image after EXIF orientation.
struct PhotoSource {
  std::filesystem::path image;
  /// `std::monostate` to use the alpha channel, the path of a mask file, a prompt, or a mask.
  std::variant<std::monostate, std::filesystem::path, Prompt, Mask> selection = {};
  std::optional<Intrinsics> intrinsics = std::nullopt;  ///< If unset, from EXIF or else estimated from the image.
  std::optional<double> distance_m = std::nullopt;      ///< The median depth of the visible surface.
  std::optional<Measure> measure = std::nullopt;
  std::optional<Eigen::Matrix4d> world_from_camera = std::nullopt;
  std::optional<Eigen::Vector3d> up = std::nullopt;
  std::optional<int> mask_id = std::nullopt;  ///< The value to select, if the mask file is a label image.
  /// The image size that `intrinsics` are for, if it is known.
  std::optional<Eigen::Vector2i> intrinsics_size = std::nullopt;
};

/// Caches the last photo and its segmenter embedding, so that further prompts are fast.
class PhotoCache {
 public:
  explicit PhotoCache(std::shared_ptr<const Segmenter> segmenter) : segmenter_(std::move(segmenter)) {}

  /// Does not apply `source.measure`, which requires a predicted shape. Throws `InputError` with the cause.
  [[nodiscard]] Observation create_observation(const PhotoSource& source, const SketchPredictor& sketch_predictor);
  /// Observes another object, of unknown scale, in the photo of `observation`. `prompt` is in the pixels of its frame.
  [[nodiscard]] Observation observe_adjacent_object(const Observation& observation, const Prompt& prompt,
                                                    const SketchPredictor& sketch_predictor) const;
  /// Returns the mask for `prompt`, at the original size of the photo at `image_path`.
  [[nodiscard]] Mask segment_photo(const std::filesystem::path& image_path, const Prompt& prompt);

 private:
  void load_photo(const std::filesystem::path& image_path);
  [[nodiscard]] Mask compute_mask(const PhotoSource& source);

  std::shared_ptr<const Segmenter> segmenter_;
  std::tuple<std::filesystem::path, std::filesystem::file_time_type, std::uintmax_t> cache_key_;
  PhotoFile photo_file_;
  std::optional<InteractiveSegmenter> interactive_segmenter_;
};

/// Predicts the 2.5D sketch for the photo of `silhouette_observation`, scaled so that the initial prediction's center
/// is at the distance of its known grid center. Throws `MissingModelError` if the pretrained weights are unavailable.
[[nodiscard]] Observation observe_posed_photo(const Observation& silhouette_observation,
                                              const SketchPredictor& sketch_predictor, const ShapePredictor& predictor);

}  // namespace whittle
