#pragma once

// The requests for photos: segmentation, alternative initial shapes, and compositing.

#include <variant>

#include "core/datasets/dataset_source.h"
#include "core/input/prompt_segmentation.h"

namespace whittle {

/// Segments `image` with `prompt` and writes the mask to `path`. Neither needs nor modifies an object.
struct Segment {
  std::filesystem::path image;
  Prompt prompt;
  std::filesystem::path path;  ///< If empty, only the mask's pixel count is returned.
};

/// Replaces the current object's shape with the prediction of the PCA shape model of `category`.
struct StartFromCategory {
  std::string category;
  std::vector<double> coefficients = {};  ///< Overrides the predicted coefficients of the leading modes.
};

/// Ranks the models in the directory `folder` by their similarity to the current object.
struct Retrieve {
  static constexpr std::size_t kMostMatches = 100;

  std::filesystem::path folder;
  std::optional<Eigen::Vector3d> up = std::nullopt;
  std::size_t count = 8;
  std::optional<std::size_t> take = 0;  ///< The zero-based rank of the match that replaces the object's shape.
};

/// Composites the current object onto the floor of `setting`, a photo or a room, and writes the image to `path`.
struct PlaceObject {
  std::variant<std::filesystem::path, DatasetSource> setting;
  std::filesystem::path path;
  std::optional<Eigen::Vector2d> pixel = std::nullopt;  ///< Near the bottom center by default.
  double turn_degrees = 0;
  int view = 0;                                          ///< The view index, if `setting` is a room.
  std::optional<double> camera_height_m = std::nullopt;  ///< Like `tilt_degrees`, applies only to a photo.
  std::optional<double> tilt_degrees = std::nullopt;
};

}  // namespace whittle
