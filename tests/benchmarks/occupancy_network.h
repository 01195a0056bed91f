#pragma once

// A small Occupancy Network (Mescheder et al. 2019). It shares only the layer classes with Whittle's networks.

#include "core/base/random.h"
#include "models/layers.h"

namespace whittle::test {

/// The objects of one or more exported training sets.
struct OccupancyDataset {
  static constexpr int kImageSize = 64;
  static constexpr int kPointCount = 20'000;

  /// Appends all objects of the training set in `directory`.
  void read_training_set(const std::filesystem::path& directory);
  [[nodiscard]] int size() const { return static_cast<int>(images.size()); }

  std::vector<Tensor> images;  ///< [1, y, x, 3]
  std::vector<Tensor> points;  ///< [1, point, 4]: the position, and an occupancy of 1 inside the object.
};

class OccupancyNetwork {
 public:
  OccupancyNetwork();

  [[nodiscard]] const ParameterStore& parameters() const { return parameters_; }
  /// `learning_rate` is the peak rate, which decays linearly to zero.
  void train_on_dataset(const OccupancyDataset& dataset, int step_count, double learning_rate, Random& random) const;
  /// Returns the mean intersection over union on `dataset`.
  [[nodiscard]] double compute_mean_iou(const OccupancyDataset& dataset) const;

 private:
  [[nodiscard]] Tensor compute_logits(const Tensor& images, const Tensor& points) const;

  ParameterStore parameters_;
  std::vector<Convolution> encoder_;
  Linear latent_projection_;
  Linear input_layer_;
  std::vector<std::array<Linear, 3>> blocks_;
  Linear output_layer_;
};

}  // namespace whittle::test
