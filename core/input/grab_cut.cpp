#include "core/input/grab_cut.h"

#include <opencv2/imgproc.hpp>

#include "core/formats/detail/opencv_images.h"

namespace whittle {
namespace {

constexpr double kGrabCutSidePx = 280;
constexpr int kClickRadiusPx = 3;

cv::Point to_cv_point(const Eigen::Vector2d& pixel) { return {cvRound(pixel.x()), cvRound(pixel.y())}; }

cv::Mat make_initial_labels(const cv::Size& size, const Prompt& prompt) {
  cv::Mat labels(size, CV_8U, cv::Scalar(prompt.box ? cv::GC_BGD : cv::GC_PR_BGD));
  if (prompt.box)
    cv::rectangle(labels, to_cv_point(prompt.box->min()), to_cv_point(prompt.box->max()), cv::GC_PR_FGD, cv::FILLED);
  for (const Click& click : prompt.clicks) {
    if (click.is_object && !prompt.box)
      cv::circle(labels, to_cv_point(click.pixel), std::min(size.width, size.height) / 6, cv::GC_PR_FGD, cv::FILLED);
  }
  // GrabCut needs background samples, even if `prompt.box` covers the entire image.
  cv::rectangle(labels, cv::Rect({}, size), cv::GC_BGD);
  for (const Click& click : prompt.clicks)
    cv::circle(labels, to_cv_point(click.pixel), kClickRadiusPx, click.is_object ? cv::GC_FGD : cv::GC_BGD, cv::FILLED);
  return labels;
}

}  // namespace

Mask run_grab_cut(const Image<Rgb>& photo, const Prompt& prompt) {
  const Eigen::Array2d photo_size(photo.width, photo.height);
  const Eigen::Array2i working_size =
      (photo_size * kGrabCutSidePx / photo_size.maxCoeff()).max(8 * kClickRadiusPx).cast<int>();
  cv::Mat downscaled;
  cv::resize(make_mat_view(photo, CV_8UC3), downscaled, {working_size.x(), working_size.y()}, 0, 0, cv::INTER_AREA);
  cv::Mat labels =
      make_initial_labels(downscaled.size(), prompt.crop_and_scale({0, 0}, working_size.cast<double>() / photo_size));
  if (const int foreground_count = cv::countNonZero(labels & 1); foreground_count >= 5) {
    cv::Mat background_model;
    cv::Mat foreground_model;
    cv::setRNGSeed(1);
    cv::grabCut(downscaled, labels, {}, background_model, foreground_model, 3, cv::GC_INIT_WITH_MASK);
  }
  cv::Mat coverage;
  cv::resize((labels & 1) * 255, coverage, {photo.width, photo.height});
  return copy_to_image<std::uint8_t>((coverage > 127) / 255);
}

}  // namespace whittle
