#pragma once

#include <filesystem>

#include "core/priors/category_predictor.h"
#include "models/layers.h"

namespace whittle {

/// The input of `CategoryNetwork`: a low-resolution image of the 3D coordinates of an object's observed surface.
struct CategoryInput {
  static constexpr int kImageSize = 32;
  static constexpr int kChannelCount = 4;

  /// `axes` are the object's axes, with z up. Throws `InputError` if too few object pixels of `frame` have depth.
  CategoryInput(const DepthFrame& frame, const Eigen::Matrix3d& axes);

  /// The observed frame is centered on the observed surface, its unit is the bounding box diagonal, and its x axis is
  /// the object axis that points most directly at the camera.
  Eigen::Affine3d world_from_observed;
  std::vector<float> pixels;  ///< Per pixel: the object's coverage, and the mean position in the observed frame.
};

/// Predicts a shape's PCA coefficients, yaw, position and scale.
class CategoryNetwork {
 public:
  struct Output {
    Tensor coefficients;
    Tensor yaw_logits;  ///< Logits of the four 90-degree rotations from the shape frame to the observed frame.
    Tensor placement;   ///< The shape's center and the logarithm of its diagonal, in the observed frame.
  };

  /// Creates an untrained network on the CPU, where inference takes less than a millisecond.
  explicit CategoryNetwork(std::shared_ptr<const PcaShapeModel> shape_model);
  /// Throws `InputError` if `path` is not a category file.
  [[nodiscard]] static CategoryNetwork read_weights(const std::filesystem::path& path);
  void write_weights(const std::filesystem::path& path) const;

  [[nodiscard]] Output forward(const Tensor& images) const;
  [[nodiscard]] CategoryPrediction predict_category_shape(const CategoryInput& input) const;
  [[nodiscard]] const ParameterStore& parameters() const { return parameters_; }

 private:
  std::shared_ptr<const PcaShapeModel> shape_model_;
  ParameterStore parameters_;
  std::vector<Convolution> layers_;
  Linear hidden_;
  Linear head_;
};

}  // namespace whittle
