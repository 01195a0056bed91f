#pragma once

// The scribble paper's experiments. docs/evaluation.md describes them and their files.

#include "core/evaluation/test_cases.h"
#include "core/input/photo_models.h"

namespace whittle {

struct ExperimentOptions {
  TestCaseOptions test_cases;
  std::filesystem::path output_directory;  ///< Must be empty or not exist.
  std::vector<InputModality> modalities =
      {};               ///< Defaults to depth, photo and blank for meshes, and else to the dataset's input.
  int round_count = 5;  ///< Doubled for the blank input.
  int drag_count = 5;
  std::filesystem::path library_directory = {};  ///< The model library for retrieval; empty for none.
  bool should_keep_meshes = false;
  std::uint64_t seed = 0;  ///< A trial depends only on this seed and the test case's name.
};

/// Runs all trials, and returns a table of the mean metrics. Writes each trial's rows as soon as it ends, and logs
/// progress and skipped trials. Throws `InputError` if `options` do not match the data, or if no trial succeeds.
std::string run_experiment(const ExperimentOptions& options, const std::shared_ptr<const ShapePredictor>& predictor,
                           const PhotoKit& photo_models = {});

}  // namespace whittle
