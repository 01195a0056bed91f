#pragma once

// Test cases with known ground truth, and the input modalities that are generated from them.

#include <array>
#include <functional>

#include "core/annotation/predictor.h"
#include "core/datasets/dataset.h"
#include "core/formats/mesh_directory.h"
#include "core/observation/sketch.h"
#include "core/simulation/ground_truth.h"

namespace whittle {

enum class InputModality : std::uint8_t {
  kDepth,   ///< One noise-free depth frame.
  kSensor,  ///< A depth frame with a random combination of sensor artifacts.
  kScan,
  kPhoto,
  kDatasetInput,  ///< The dataset's photo or scan.
  kBlank,
};
inline constexpr std::array<std::string_view, 6> kInputModalityNames{"depth", "sensor", "scan",
                                                                     "photo", "own",    "blank"};

[[nodiscard]] inline std::string_view get_modality_name(InputModality modality) {
  return kInputModalityNames.at(static_cast<std::size_t>(modality));
}

struct TestCaseData {
  GroundTruthMesh ground_truth;
  std::optional<Observation> dataset_input;
};

struct TestCase {
  std::string name;
  std::string label;
  /// Loads the test case. Throws `InputError` if its files are invalid or it has no ground truth mesh.
  std::function<TestCaseData(Random&)> load;
};

struct TestCaseOptions {
  DatasetSource source;           ///< Its path may also be a directory of scenes, of meshes, or ShapeNet.
  std::optional<UpAxis> mesh_up;  ///< Set only for meshes. ShapeNet does not require it.
  ItemFilter filter = {};
  int max_per_class = 100;  ///< A larger class is subsampled at even intervals.
};

/// Returns whether `options` select plain meshes, which have no dataset input.
[[nodiscard]] bool is_mesh_source(const TestCaseOptions& options);

/// Calls `visit` for each test case. Only one scene is open at a time, so a test case is valid only during its call. An
/// invalid scene among several is logged and skipped. Throws `InputError` if the source path contains no supported
/// data.
void for_each_test_case(const TestCaseOptions& options, const std::function<void(const TestCase&)>& visit);

/// Returns an observation of `case_data` in `modality`. Throws `InputError` if the capture misses the object, and
/// `MissingModelError` if `sketch_predictor` lacks a required model.
[[nodiscard]] Observation observe_test_case(const TestCaseData& case_data, InputModality modality,
                                            const SketchPredictor& sketch_predictor, const ShapePredictor& predictor,
                                            Random& random);

}  // namespace whittle
