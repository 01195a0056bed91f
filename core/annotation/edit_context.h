#pragma once

#include <concepts>

#include "core/annotation/predictor.h"
#include "core/observation/sketch.h"

namespace whittle {

/// What the edits of one object depend on besides its own state.
struct EditContext {
  template <std::derived_from<ShapePredictor> Predictor>
  EditContext(std::shared_ptr<Predictor> shape_predictor, Obstacles room_obstacles = {})
      : predictor(std::move(shape_predictor)), obstacles(std::move(room_obstacles)) {}

  std::shared_ptr<const ShapePredictor> predictor;
  Obstacles obstacles;
  std::shared_ptr<const SketchPredictor> sketch_predictor;  ///< Required only to replace the mask or camera of a photo.
};

}  // namespace whittle
