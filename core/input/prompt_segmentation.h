#pragma once

// Segments an object from clicks or a box.

#include <Eigen/Geometry>
#include <memory>
#include <optional>

#include "core/geometry/image.h"

namespace whittle {

struct Click {
  Eigen::Vector2d pixel;
  bool is_object = true;
};

struct Prompt {
  static constexpr std::size_t kMostClicks = 100;

  std::vector<Click> clicks = {};
  std::optional<Eigen::AlignedBox2d> box = std::nullopt;  ///< The maximum corner is exclusive.

  [[nodiscard]] bool empty() const { return clicks.empty() && !box; }
  /// Returns the prompt in the pixels of a crop that starts at `crop_origin` and is resized by `scale_factors`.
  [[nodiscard]] Prompt crop_and_scale(const Eigen::Array2d& crop_origin, const Eigen::Array2d& scale_factors) const;
};

/// A pretrained segmenter. Computing an image embedding is slow; decoding each prompt with it is fast.
class Segmenter {
 public:
  struct Candidate {
    Image<float> logits;      ///< Positive on the object. Covers the input image at a lower resolution.
    float predicted_iou = 0;  ///< The segmenter's estimate of the IoU with the ground truth.
  };
  class ImageEmbedding {
   public:
    virtual ~ImageEmbedding() = default;
    /// Returns the mask for an unambiguous `prompt`, followed by the subpart, part and whole-object masks.
    [[nodiscard]] virtual std::vector<Candidate> predict_masks(const Prompt& prompt) const = 0;
  };

  virtual ~Segmenter() = default;
  /// Returns the side length of the square input image, in pixels.
  [[nodiscard]] virtual int get_input_size_px() const = 0;
  /// Throws `MissingModelError` if the weights are unavailable.
  [[nodiscard]] virtual std::unique_ptr<const ImageEmbedding> compute_embedding(const Image<Rgb>& image) const = 0;
};

/// Segments one photo with a `Segmenter`, or with GrabCut if none is available.
class InteractiveSegmenter {
 public:
  /// `segmenter` may be null.
  InteractiveSegmenter(Image<Rgb> photo, std::shared_ptr<const Segmenter> segmenter)
      : photo_(std::move(photo)), segmenter_(std::move(segmenter)) {}

  /// Computes the embedding of the entire photo, so that the first click is fast.
  void precompute_embedding();
  /// Throws `InputError` if `prompt` is outside the photo, or has neither a box nor a foreground click.
  [[nodiscard]] Mask compute_mask(const Prompt& prompt);

  [[nodiscard]] const Image<Rgb>& photo() const { return photo_; }

 private:
  void update_embedding(const Eigen::AlignedBox2i& crop);

  Image<Rgb> photo_;
  std::shared_ptr<const Segmenter> segmenter_;
  Eigen::AlignedBox2i crop_;  // The region that `embedding_` covers. The maximum corner is exclusive.
  std::unique_ptr<const Segmenter::ImageEmbedding> embedding_;
};

}  // namespace whittle
