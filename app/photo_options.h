#pragma once

#include <CLI/CLI.hpp>

#include <format>

#include "core/input/photo_source.h"

namespace whittle {

/// The options for a photo without depth. CLI11 stores pointers to the members, so do not move the object before
/// parsing.
class PhotoOptions {
 public:
  /// Precondition: `command` already has the options `--image`, `--depth` and `--mask`.
  void add_options(CLI::App& command) {
    const auto restrict_to_photo = [](CLI::Option* option) { return option->needs("--image")->excludes("--depth"); };
    restrict_to_photo(
        command.add_option("--click", foreground_clicks_, "Foreground pixel of the photo as x,y; may be repeated"))
        ->delimiter(',')
        ->excludes("--mask");
    restrict_to_photo(
        command.add_option("--not", background_clicks_, "Background pixel of the photo as x,y; may be repeated"))
        ->delimiter(',')
        ->excludes("--mask");
    std::vector scale_options{restrict_to_photo(
        command.add_option("--distance", distance_m_, "Distance from the camera to the object in meters"))};
    for (std::size_t dimension_index = 0; dimension_index < kSideNames.size(); ++dimension_index) {
      const std::string name = kSideNames[dimension_index];
      CLI::Option* option = command.add_option_function<double>(
          "--" + name,
          [this, dimension_index](double length_m) {
            known_dimension_ = {.side = static_cast<Side>(dimension_index), .length_m = length_m};
          },
          std::format("Object {} in meters, as an alternative to --distance", name));
      for (CLI::Option* scale_option : scale_options) option->excludes(scale_option);
      scale_options.push_back(restrict_to_photo(option));
    }
  }

  /// Returns the source for `image_path`. Clicks and `box` take precedence over `mask_path`.
  [[nodiscard]] PhotoSource make_source(const std::filesystem::path& image_path, const std::filesystem::path& mask_path,
                                        const std::optional<Eigen::AlignedBox2d>& box) const {
    PhotoSource source{.image = image_path, .distance_m = distance_m_, .measure = known_dimension_};
    Prompt prompt{.box = box};
    for (const auto& [x, y] : foreground_clicks_) prompt.clicks.push_back({.pixel = {x, y}, .is_object = true});
    for (const auto& [x, y] : background_clicks_) prompt.clicks.push_back({.pixel = {x, y}, .is_object = false});
    if (!mask_path.empty()) source.selection = mask_path;
    if (!prompt.empty()) source.selection = prompt;
    return source;
  }

 private:
  std::vector<std::pair<double, double>> foreground_clicks_;
  std::vector<std::pair<double, double>> background_clicks_;
  std::optional<double> distance_m_;
  std::optional<Measure> known_dimension_;
};

}  // namespace whittle
