#pragma once

// Dialogs for choosing another initial shape. Each returns a mesh in world coordinates, or null if the user cancels.

#include <QWidget>

#include "core/input/model_retrieval.h"
#include "core/priors/category_predictor.h"

namespace whittle::ui {

/// Shows the PCA shape model's prediction for a category that the user selects, with a slider for each principal
/// component. The category that matches `label`, if any, is preselected.
[[nodiscard]] std::shared_ptr<const Mesh> prompt_category_shape(QWidget& parent,
                                                                const CategoryPredictor& category_predictor,
                                                                const Observation& observation, const QString& label);

[[nodiscard]] std::shared_ptr<const Mesh> prompt_retrieved_model(QWidget& parent, const std::vector<Retrieved>& matches,
                                                                 const Observation& observation);

}  // namespace whittle::ui
