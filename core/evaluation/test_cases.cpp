#include "core/evaluation/test_cases.h"

#include <spdlog/spdlog.h>

#include <format>
#include <map>

#include "core/base/errors.h"
#include "core/base/file_system.h"
#include "core/base/regex.h"
#include "core/formats/mesh_files.h"
#include "core/input/photo_source.h"
#include "core/synthesis/photo_capture.h"

namespace whittle {
namespace {

namespace fs = std::filesystem;

bool is_synset(const fs::path& directory) {
  static const std::regex kSynsetPattern = compile_regex(R"(\d{8})");
  return std::regex_match(directory.filename().string(), kSynsetPattern);
}

bool is_shapenet(const fs::path& directory) {
  std::error_code error;
  return is_synset(fs::canonical(directory, error)) || std::ranges::any_of(list_directory(directory), is_synset);
}

// Returns the class name for the 13 synsets of the single-view reconstruction benchmark, or else `directory_name`.
std::string get_class_label(const std::string& directory_name) {
  static const std::map<std::string, std::string> kSynsetLabels{
      {"02691156", "airplane"}, {"02828884", "bench"},   {"02933112", "cabinet"}, {"02958343", "car"},
      {"03001627", "chair"},    {"03211117", "display"}, {"03636649", "lamp"},    {"03691459", "speaker"},
      {"04090263", "rifle"},    {"04256520", "sofa"},    {"04379243", "table"},   {"04401088", "phone"},
      {"04530566", "vessel"}};
  return kSynsetLabels.contains(directory_name) ? kSynsetLabels.at(directory_name) : directory_name;
}

TestCaseData make_test_case_data(const Mesh& mesh, const Eigen::Matrix3d& axes,
                                 std::optional<Observation> dataset_input) {
  if (mesh.empty()) throw InputError("the test case has no ground truth mesh");
  TestCaseData case_data{.ground_truth = {mesh, axes}, .dataset_input = std::move(dataset_input)};
  if (case_data.ground_truth.sample().points.empty()) throw InputError("the ground truth mesh has no surface");
  return case_data;
}

std::vector<TestCase> list_mesh_test_cases(const TestCaseOptions& options) {
  const fs::path directory = fs::weakly_canonical(options.source.path);
  std::vector<TestCase> test_cases;
  for (const fs::path& path : list_mesh_files(directory, kMaxMeshCount)) {
    const fs::path name = path.lexically_relative(directory);
    const fs::path class_directory =
        name.has_parent_path() && !is_synset(directory) ? *name.begin() : directory.filename();
    const auto load_data = [path, up = options.mesh_up.value_or(UpAxis::kY)](Random& random) {
      const GroundTruthScene scene =
          make_ground_truth_scene(read_z_up_mesh(path, up), random.sample_uniform(0, 2 * kPi));
      return make_test_case_data(scene.mesh, scene.grid.axes, std::nullopt);
    };
    TestCase test_case{
        .name = name.generic_string(), .label = get_class_label(class_directory.string()), .load = load_data};
    if (options.filter.accepts_item({.key = test_case.name, .label = test_case.label}))
      test_cases.push_back(std::move(test_case));
  }
  return test_cases;
}

std::vector<TestCase> list_dataset_test_cases(const std::shared_ptr<const Dataset>& dataset, const ItemFilter& filter) {
  std::vector<TestCase> test_cases;
  for (const DatasetItem& item : dataset->items()) {
    if (!filter.accepts_item(item)) continue;
    const auto load_data = [dataset, key = item.key](Random& /*random*/) {
      const Observation dataset_input = dataset->observe_item(key);
      return make_test_case_data(dataset->load_ground_truth(key, dataset_input), dataset_input.grid.axes,
                                 dataset_input);
    };
    test_cases.push_back({.name = dataset->room() != nullptr ? dataset->name() + "/" + item.key : item.key,
                          .label = item.label,
                          .load = load_data});
  }
  return test_cases;
}

// Visits evenly spaced `test_cases`, up to `max_per_class` per class. `visited_counts` accumulates across scenes.
void visit_class_subsets(const std::vector<TestCase>& test_cases, int max_per_class,
                         std::map<std::string, int>& visited_counts,
                         const std::function<void(const TestCase&)>& visit) {
  std::map<std::string, std::vector<const TestCase*>> cases_by_class;
  for (const TestCase& test_case : test_cases) cases_by_class[test_case.label].push_back(&test_case);
  for (const auto& [label, class_cases] : cases_by_class) {
    const std::size_t selected_count = std::min<std::size_t>(class_cases.size(), max_per_class - visited_counts[label]);
    for (std::size_t i = 0; i < selected_count; ++i) visit(*class_cases[i * class_cases.size() / selected_count]);
    visited_counts[label] += static_cast<int>(selected_count);
  }
}

Observation observe_noise_free_frame(const GroundTruthScene& scene, Random& random) {
  const double azimuth = random.sample_uniform(0, 2 * kPi);
  const double elevation = random.sample_uniform(10, 40) * kDegree;
  const VirtualCamera camera{.world_from_camera =
                                 make_orbit_pose(scene.grid.center, azimuth, elevation, random.sample_uniform(2.4, 3))};
  return observe_frame(render_depth_frame(scene, camera), SelectionKind::kMask, Eigen::Vector3d::UnitZ());
}

}  // namespace

bool is_mesh_source(const TestCaseOptions& options) { return options.mesh_up || is_shapenet(options.source.path); }

void for_each_test_case(const TestCaseOptions& options, const std::function<void(const TestCase&)>& visit) {
  std::map<std::string, int> visited_counts;
  if (is_mesh_source(options)) {
    visit_class_subsets(list_mesh_test_cases(options), options.max_per_class, visited_counts, visit);
    return;
  }
  std::vector<fs::path> paths;
  try {
    paths = find_datasets(options.source.path);
  } catch (const InputError& error) {
    throw InputError(std::format("{}; for a directory of meshes, give --mesh-up", error.what()));
  }
  for (DatasetSource source = options.source; const fs::path& path : paths) {
    source.path = path;
    std::shared_ptr<const Dataset> dataset;
    try {
      dataset = open_dataset(source);
    } catch (const InputError& error) {
      if (paths.size() == 1) throw;
      spdlog::warn("skipped {}: {}", path.string(), error.what());
      continue;
    }
    if (dataset->room() != nullptr && source.scan2cad.empty()) {
      throw InputError(
          std::format("the scan {} has no ground truth meshes; give --scan2cad and --shapenet, or for meshes --mesh-up",
                      path.string()));
    }
    visit_class_subsets(list_dataset_test_cases(dataset, options.filter), options.max_per_class, visited_counts, visit);
  }
}

Observation observe_test_case(const TestCaseData& case_data, InputModality modality,
                              const SketchPredictor& sketch_predictor, const ShapePredictor& predictor,
                              Random& random) {
  const GroundTruthScene& scene = case_data.ground_truth.scene();
  switch (modality) {
    case InputModality::kDepth:
      return observe_noise_free_frame(scene, random);
    case InputModality::kSensor:
      return simulate_depth_capture(scene, random);
    case InputModality::kScan:
      return simulate_scan_capture(scene, random);
    case InputModality::kPhoto:
      return observe_photo(synthesize_photo(scene, random), sketch_predictor);
    case InputModality::kDatasetInput:
      return case_data.dataset_input.value().modality() == Modality::kSilhouette
                 ? observe_posed_photo(case_data.dataset_input.value(), sketch_predictor, predictor)
                 : case_data.dataset_input.value();
    case InputModality::kBlank:
      break;
  }
  Observation blank_observation =
      make_blank_observation(scene.grid.center, 1.5 * case_data.ground_truth.longest_side_m());
  blank_observation.grid.axes = make_upright_axes(scene.grid.axes.col(2));
  return blank_observation;
}

}  // namespace whittle
