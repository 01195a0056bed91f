#include "core/input/prompt_segmentation.h"

#include <format>

#include <spdlog/spdlog.h>

#include <opencv2/imgproc.hpp>

#include "core/formats/detail/opencv_images.h"
#include "core/input/grab_cut.h"
#include "core/input/model_store.h"

namespace whittle {
namespace {

constexpr double kBoxMarginFraction = 0.3;
constexpr float kMinRelativeIou = 0.5F;  // Relative to the highest `predicted_iou` of the candidates.
constexpr float kConfidentLogit = 1.5F;
constexpr float kSaturatedLogit = 20;
constexpr double kMinComponentAreaFraction = 0.01;  // Relative to the area of the largest component.

cv::Rect to_cv_rect(const Eigen::AlignedBox2i& box) {
  return {box.min().x(), box.min().y(), box.sizes().x(), box.sizes().y()};
}

Eigen::AlignedBox2i get_image_bounds(const Image<Rgb>& photo) {
  return {Eigen::Vector2i::Zero(), Eigen::Vector2i(photo.width, photo.height)};
}

Prompt validate_prompt(Prompt prompt, const Image<Rgb>& photo) {
  const Eigen::AlignedBox2d image_bounds = get_image_bounds(photo).cast<double>();
  if (prompt.clicks.size() > Prompt::kMostClicks) {
    throw InputError(
        std::format("the click count must be at most {}, got {}", Prompt::kMostClicks, prompt.clicks.size()));
  }
  if (!prompt.box && std::ranges::none_of(prompt.clicks, &Click::is_object))
    throw InputError("the prompt marks no foreground; click on the object, or draw a box around it");
  const auto is_inside = [&](const Click& click) {
    return click.pixel.allFinite() && image_bounds.exteriorDistance(click.pixel) < 1;
  };
  if (!std::ranges::all_of(prompt.clicks, is_inside))
    throw InputError(std::format("a click is outside the photo, which is {}x{}", photo.width, photo.height));
  if (prompt.box && !(prompt.box->clamp(image_bounds).sizes().minCoeff() >= 2))
    throw InputError(std::format("the box is empty or outside the photo, which is {}x{}", photo.width, photo.height));
  return prompt;
}

// Crops `photo` to the neighborhood of `prompt.box`, so that a small object is embedded at a higher resolution.
Eigen::AlignedBox2i compute_prompt_crop(const Prompt& prompt, const Image<Rgb>& photo) {
  if (!prompt.box) return get_image_bounds(photo);
  const double margin = 4 + (kBoxMarginFraction * prompt.box->sizes().maxCoeff());
  const Eigen::AlignedBox2d crop(prompt.box->min().array() - margin, prompt.box->max().array() + margin);
  const bool contains_all_clicks =
      std::ranges::all_of(prompt.clicks, [&](const Click& click) { return crop.contains(click.pixel); });
  const Eigen::AlignedBox2i clipped_crop = crop.cast<int>().intersection(get_image_bounds(photo));
  // The embedding of the entire photo is often cached, so a crop is used only if it covers less than half of the photo.
  return contains_all_clicks && 2 * clipped_crop.volume() < get_image_bounds(photo).volume() ? clipped_crop
                                                                                             : get_image_bounds(photo);
}

// Combines the candidate masks for a prompt into one logit image.
class MaskCombiner {
 public:
  MaskCombiner(const Segmenter::ImageEmbedding& embedding, const Prompt& prompt, int input_size)
      : embedding_(embedding), prompt_(prompt), input_size_(input_size) {}

  [[nodiscard]] cv::Mat1f compute_logits() const {
    cv::Mat1f logits = merge_candidates();
    for (const Click& click : prompt_.clicks) {
      if (satisfies_click(logits, click)) continue;
      const cv::Mat1f click_logits = compute_click_logits(click);
      logits = click.is_object ? cv::Mat1f(cv::max(logits, click_logits))
                               : cv::Mat1f(cv::min(logits, cv::Mat1f(-click_logits)));
    }
    // Low-confidence logits are noisy, so they are replaced by the local mean.
    cv::Mat1f smoothed_logits;
    cv::blur(cv::max(cv::min(logits, kConfidentLogit), -kConfidentLogit), smoothed_logits, {5, 5});
    smoothed_logits.copyTo(logits, cv::abs(logits) < kConfidentLogit);
    return logits;
  }

 private:
  [[nodiscard]] bool satisfies_click(const cv::Mat1f& logits, const Click& click) const {
    const Eigen::Array2i logit_pixel =
        ((click.pixel.array() + 0.5) * logits.cols / input_size_).cast<int>().min(logits.cols - 1).max(0);
    return (logits(logit_pixel.y(), logit_pixel.x()) > 0) == click.is_object;
  }

  // The user selects an entire object, but the segmenter often scores a part, such as a cushion, higher. This returns
  // the union of all candidates with a high `predicted_iou`.
  [[nodiscard]] cv::Mat1f merge_candidates() const {
    const std::vector<Segmenter::Candidate> candidates = embedding_.predict_masks(prompt_);
    const float max_iou = std::ranges::max_element(candidates, {}, &Segmenter::Candidate::predicted_iou)->predicted_iou;
    cv::Mat1f merged_logits = make_mat_view(candidates.front().logits, CV_32F).clone();
    for (const Segmenter::Candidate& candidate : candidates) {
      const cv::Mat1f logits = make_mat_view(candidate.logits, CV_32F);
      const bool covers_background_click = std::ranges::any_of(
          prompt_.clicks, [&](const Click& click) { return !click.is_object && !satisfies_click(logits, click); });
      if (!covers_background_click && candidate.predicted_iou >= kMinRelativeIou * max_iou)
        merged_logits = cv::max(merged_logits, logits);
    }
    return merged_logits;
  }

  // Returns the highest-scoring mask that contains `click` and no click of the opposite label, or else a small disk.
  [[nodiscard]] cv::Mat1f compute_click_logits(const Click& click) const {
    std::vector<Segmenter::Candidate> candidates = embedding_.predict_masks({.clicks = {{.pixel = click.pixel}}});
    std::ranges::sort(candidates, std::greater(), &Segmenter::Candidate::predicted_iou);
    for (const Segmenter::Candidate& candidate : candidates) {
      const cv::Mat1f logits = make_mat_view(candidate.logits, CV_32F);
      const auto contains_click = [&](const Click& other_click) {
        return satisfies_click(logits, {.pixel = other_click.pixel});
      };
      const auto is_conflicting_click = [&](const Click& other_click) {
        return other_click.is_object != click.is_object && contains_click(other_click);
      };
      // The area limit prevents a background click from removing most of the object.
      const bool has_valid_area =
          click.is_object || cv::countNonZero(logits > 0) < static_cast<int>(logits.total()) / 6;
      if (contains_click(click) && has_valid_area && std::ranges::none_of(prompt_.clicks, is_conflicting_click))
        return logits.clone();
    }
    const int logit_width = candidates.front().logits.width;
    cv::Mat1f disk_logits(logit_width, logit_width, -kSaturatedLogit);
    const Eigen::Array2i logit_pixel = (click.pixel * logit_width / input_size_).cast<int>();
    cv::circle(disk_logits, {logit_pixel.x(), logit_pixel.y()}, 2, kSaturatedLogit, cv::FILLED);
    return disk_logits;
  }

  const Segmenter::ImageEmbedding& embedding_;
  const Prompt& prompt_;
  int input_size_;
};

// Clears the components of `mask` that are much smaller than the largest, unless they contain `protected_pixels`.
void remove_small_mask_components(cv::Mat& mask, const std::vector<cv::Point>& protected_pixels) {
  cv::Mat1i labels;
  cv::Mat1i statistics;
  cv::Mat centroids;
  const int label_count = cv::connectedComponentsWithStats(mask, labels, statistics, centroids);
  int max_area = 0;
  for (int label = 1; label < label_count; ++label) max_area = std::max(max_area, statistics(label, cv::CC_STAT_AREA));
  std::vector<std::uint8_t> is_retained(label_count);
  for (int label = 1; label < label_count; ++label)
    is_retained[label] = statistics(label, cv::CC_STAT_AREA) >= kMinComponentAreaFraction * max_area ? 1 : 0;
  for (const cv::Point& point : protected_pixels) {
    if (cv::Rect({}, labels.size()).contains(point) && labels(point) > 0) is_retained[labels(point)] = 1;
  }
  std::transform(labels[0], labels[0] + labels.total(), mask.ptr(), [&](int label) { return is_retained[label]; });
}

}  // namespace

Prompt Prompt::crop_and_scale(const Eigen::Array2d& crop_origin, const Eigen::Array2d& scale_factors) const {
  Prompt prompt = *this;
  for (Click& click : prompt.clicks) click.pixel = ((click.pixel.array() + 0.5 - crop_origin) * scale_factors) - 0.5;
  if (box) {
    prompt.box = {(box->min().array() - crop_origin) * scale_factors,
                  (box->max().array() - crop_origin) * scale_factors};
  }
  return prompt;
}

void InteractiveSegmenter::update_embedding(const Eigen::AlignedBox2i& crop) {
  if (!segmenter_ || (embedding_ && crop.min() == crop_.min() && crop.max() == crop_.max())) return;
  const int input_size = segmenter_->get_input_size_px();
  cv::Mat input_image;
  cv::resize(make_mat_view(photo_, CV_8UC3)(to_cv_rect(crop)), input_image, {input_size, input_size}, 0, 0,
             crop.sizes().minCoeff() > input_size ? cv::INTER_AREA : cv::INTER_LINEAR);
  try {
    embedding_ = segmenter_->compute_embedding(copy_to_image<Rgb>(input_image));
    crop_ = crop;
  } catch (const MissingModelError& error) {
    spdlog::warn("falling back to GrabCut, which is less accurate: {}", error.what());
    segmenter_.reset();
  }
}

void InteractiveSegmenter::precompute_embedding() { update_embedding(get_image_bounds(photo_)); }

Mask InteractiveSegmenter::compute_mask(const Prompt& prompt) {
  const Prompt valid_prompt = validate_prompt(prompt, photo_);
  update_embedding(compute_prompt_crop(valid_prompt, photo_));
  if (!segmenter_) return run_grab_cut(photo_, valid_prompt);

  const int input_size = segmenter_->get_input_size_px();
  const Eigen::Array2d crop_origin = crop_.min().cast<double>();
  const Prompt input_prompt =
      valid_prompt.crop_and_scale(crop_origin, input_size / crop_.sizes().array().cast<double>());
  cv::Mat logits;
  cv::resize(MaskCombiner(*embedding_, input_prompt, input_size).compute_logits(), logits, to_cv_rect(crop_).size(), 0,
             0, cv::INTER_CUBIC);
  cv::Mat crop_mask = logits > 0;
  std::vector<cv::Point> click_pixels;
  for (const Click& click : valid_prompt.crop_and_scale(crop_origin, {1, 1}).clicks)
    click_pixels.emplace_back(cvRound(click.pixel.x()), cvRound(click.pixel.y()));
  remove_small_mask_components(crop_mask, click_pixels);
  Mask mask(photo_.width, photo_.height);
  crop_mask.copyTo(make_mat_view(mask, CV_8U)(to_cv_rect(crop_)));
  return mask;
}

}  // namespace whittle
