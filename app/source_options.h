#pragma once

#include <CLI/CLI.hpp>

#include "app/photo_options.h"
#include "core/datasets/dataset.h"
#include "core/io/requests.h"

namespace whittle {

/// The options that specify an input. CLI11 stores pointers to the members, so do not move the object before parsing.
class SourceOptions {
 public:
  enum class AcceptedInputs : std::uint8_t { kAnyInput, kOnlyDataset };

  /// If `accepted_inputs` is `kOnlyDataset`, the dataset is the first positional argument of `command`.
  explicit SourceOptions(CLI::App& command, AcceptedInputs accepted_inputs = AcceptedInputs::kAnyInput);

  /// Returns the request that opens the input, or `std::nullopt` if no input option is set.
  [[nodiscard]] std::optional<Request> make_request() const;
  [[nodiscard]] DatasetSource make_dataset_source() const;

 private:
  void add_object_options(CLI::App& command, CLI::Option* dataset_option);
  [[nodiscard]] FrameSource make_frame_source() const;
  [[nodiscard]] PhotoSource make_photo_source() const;
  [[nodiscard]] std::optional<Eigen::AlignedBox2d> parse_box() const;
  [[nodiscard]] std::optional<Eigen::Matrix4d> parse_pose() const;

  DatasetSource dataset_;  // Also stores the intrinsics, units and up direction of the other input types.
  FrameSource frame_;
  PhotoOptions photo_options_;
  std::filesystem::path point_cloud_path_;
  std::filesystem::path mesh_path_;
  std::optional<std::string> item_key_;
  std::optional<double> blank_size_m_;
  std::vector<std::string> intrinsics_tokens_;
  std::vector<int> intrinsics_size_;
  std::vector<std::string> pose_tokens_;
  std::vector<double> box_coordinates_;
  int box_frame_index_ = 0;
  std::vector<double> up_direction_;
  std::string unit_name_;
};

/// Adds the options that filter the items of a dataset.
void add_filter_options(CLI::App& command, ItemFilter& filter);

}  // namespace whittle
