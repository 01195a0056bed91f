#pragma once

// The model-based initial prediction: a category's PCA shape model, and a network that predicts its coefficients.

#include <memory>
#include <string>

#include "core/observation/observation.h"
#include "core/priors/pca_shape_model.h"

namespace whittle {

struct CategoryPrediction {
  std::shared_ptr<const PcaShapeModel> shape_model;
  PcaShapeModel::Coefficients coefficients = PcaShapeModel::Coefficients::Zero();
  Eigen::Affine3d world_from_shape = Eigen::Affine3d::Identity();

  /// Returns the predicted mesh in world coordinates. It may self-intersect.
  [[nodiscard]] Mesh reconstruct_mesh() const {
    return transform_mesh(shape_model->reconstruct_mesh(coefficients), world_from_shape);
  }
};

/// Implementations are thread-safe.
class CategoryPredictor {
 public:
  virtual ~CategoryPredictor() = default;

  /// Returns the names of the bundled categories.
  [[nodiscard]] virtual std::vector<std::string> list_categories() const = 0;
  /// `category` is a bundled category or the path of a category file. Throws `InputError` if it is neither, or if
  /// `observation` has neither a sketch nor a depth frame.
  [[nodiscard]] virtual CategoryPrediction predict_shape(const std::string& category,
                                                         const Observation& observation) const = 0;
};

}  // namespace whittle
