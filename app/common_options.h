#pragma once

#include <CLI/CLI.hpp>

#include "models/network_predictor.h"

namespace whittle {

/// The options of every subcommand. CLI11 stores pointers to the members, so do not move the object before parsing.
class CommonOptions {
 public:
  /// `executable_path` may be a symbolic link. The bundled weights are in `weights/` next to the resolved executable.
  CommonOptions(CLI::App& app, const std::filesystem::path& executable_path);

  /// Returns the `--device` choice. For `auto`, logs the selected device to standard error once.
  [[nodiscard]] DeviceChoice resolve_device() const;
  [[nodiscard]] std::shared_ptr<const ShapePredictor> load_shape_predictor(DeviceChoice device) const;
  [[nodiscard]] std::shared_ptr<const ShapePredictor> load_shape_predictor() const {
    return load_shape_predictor(resolve_device());
  }
  /// Empty unless `--models` or `WHITTLE_MODELS` is set.
  [[nodiscard]] const std::filesystem::path& model_directory() const { return model_directory_; }
  [[nodiscard]] bool is_offline() const { return is_offline_; }
  [[nodiscard]] const std::filesystem::path& sketch_weights_path() const { return sketch_weights_path_; }
  [[nodiscard]] std::filesystem::path get_category_directory() const {
    return bundled_weights_directory_ / "categories";
  }

 private:
  std::string device_name_ = "auto";
  std::filesystem::path bundled_weights_directory_;
  std::filesystem::path weights_path_ = bundled_weights_directory_ / "whittle.safetensors";
  std::filesystem::path sketch_weights_path_ = bundled_weights_directory_ / "sketch.safetensors";
  std::filesystem::path model_directory_;
  std::vector<CompensationStage> disabled_stages_;
  bool is_offline_ = false;
  mutable bool has_logged_device_ = false;
};

}  // namespace whittle
