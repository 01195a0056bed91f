#include "core/evaluation/experiment.h"

#include <spdlog/spdlog.h>

#include <bit>
#include <format>

#include "core/base/errors.h"
#include "core/base/escaping.h"
#include "core/base/file_system.h"
#include "core/evaluation/html_report.h"
#include "core/formats/mesh_writers.h"
#include "core/input/model_store.h"

namespace whittle {
namespace {

namespace fs = std::filesystem;

std::vector<InputModality> resolve_input_modalities(const ExperimentOptions& options) {
  const bool has_mesh_source = is_mesh_source(options.test_cases);
  const std::set modalities(options.modalities.begin(), options.modalities.end());
  if (modalities.empty()) {
    return has_mesh_source ? std::vector{InputModality::kDepth, InputModality::kPhoto, InputModality::kBlank}
                           : std::vector{InputModality::kDatasetInput};
  }
  for (const InputModality modality : modalities) {
    if (modality == InputModality::kBlank || has_mesh_source != (modality == InputModality::kDatasetInput)) continue;
    throw InputError(std::format(
        "input for {}, got {}",
        has_mesh_source ? "meshes must be depth, sensor, scan, photo or blank" : "a dataset must be own or blank",
        get_modality_name(modality)));
  }
  return {modalities.begin(), modalities.end()};
}

Random make_keyed_random(const std::string& key, std::uint64_t seed) {
  std::seed_seq seed_sequence(key.begin(), key.end());
  return Random(std::mt19937_64(seed_sequence)() + seed);
}

class ExperimentRunner {
 public:
  ExperimentRunner(const ExperimentOptions& options, std::shared_ptr<const ShapePredictor> predictor,
                   std::shared_ptr<const SketchPredictor> sketch_predictor)
      : options_(options),
        predictor_(std::move(predictor)),
        sketch_predictor_(std::move(sketch_predictor)),
        modalities_(resolve_input_modalities(options)) {
    write_directory(options.output_directory, [](const fs::path& /*empty*/) {});
    if (!options.library_directory.empty()) library_.emplace(options.library_directory, std::nullopt, ignore_progress);
  }

  void evaluate_test_case(const TestCase& test_case) {
    std::optional<TestCaseData> case_data;
    for (const InputModality modality : modalities_) {
      std::optional<TrialResult> result;
      try {
        Random pose_random = make_keyed_random(test_case.name, options_.seed);
        if (!case_data) case_data = test_case.load(pose_random);
        result = evaluate_modality(test_case, *case_data, modality);
      } catch (const MissingModelError&) {
        throw;
      } catch (const InputError& error) {
        spdlog::warn("skipped {} of {}: {}", get_modality_name(modality), test_case.name, error.what());
        ++skipped_count_;
      }
      if (result) record_result(*std::move(result));
    }
  }

  [[nodiscard]] std::string finish_experiment() const {
    if (results_.empty())
      throw InputError(std::format("no test case in {} could be evaluated", options_.test_cases.source.path.string()));
    write_summaries();
    return format_result_summary(results_);
  }

 private:
  TrialResult evaluate_modality(const TestCase& test_case, const TestCaseData& case_data, InputModality modality) {
    Random random = make_keyed_random(std::format("{} {}", get_modality_name(modality), test_case.name), options_.seed);
    const TrialOptions trial_options{.round_count = (modality == InputModality::kBlank ? 2 : 1) * options_.round_count,
                                     .drag_count = options_.drag_count,
                                     .library = library_ ? &*library_ : nullptr};
    Observation observation;
    auto [scores, meshes] = run_trial(
        case_data.ground_truth,
        [&] { return observation = observe_test_case(case_data, modality, *sketch_predictor_, *predictor_, random); },
        predictor_, trial_options, random);
    const TrialResult result{
        .modality = modality, .label = test_case.label, .name = test_case.name, .scores = std::move(scores)};
    galleries_[modality].add_candidate(result, observation, meshes, case_data.ground_truth);
    if (options_.should_keep_meshes && !meshes.result.empty()) {
      const std::string file_name =
          std::format("{}-{}-{}.ply", results_.size() + 1, get_modality_name(modality), sanitize_name(test_case.name));
      for (const auto& [subdirectory, mesh] :
           {std::pair{"results", &std::as_const(meshes.result)}, {"truths", &case_data.ground_truth.mesh()}}) {
        fs::create_directory(options_.output_directory / subdirectory);
        write_mesh(*mesh, options_.output_directory / subdirectory / file_name);
      }
    }
    return result;
  }

  void record_result(TrialResult result) {
    spdlog::info("{} of {}: Chamfer {:.4f} to {:.4f}", get_modality_name(result.modality), result.name,
                 result.scores.round_scores.front().chamfer_distance,
                 result.scores.round_scores.back().chamfer_distance);
    const fs::path path = options_.output_directory / "steps.csv";
    std::ofstream steps_stream(path, std::ios::binary | std::ios::app);
    if (!(steps_stream << (results_.empty() ? format_step_header() : "") << format_step_rows(result) << std::flush))
      throw InputError("cannot write " + path.string());
    results_.push_back(std::move(result));
    // An interrupted run still leaves a report. Writing at powers of two keeps the total cost linear.
    if (std::has_single_bit(results_.size())) write_summaries();
  }

  void write_summaries() const {
    const std::string title = "Whittle on " + fs::weakly_canonical(options_.test_cases.source.path).filename().string();
    write_file(options_.output_directory / "classes.csv", format_class_table(results_));
    write_file(options_.output_directory / "report.html",
               format_html_report(title, results_, galleries_, skipped_count_));
  }

  const ExperimentOptions& options_;
  std::shared_ptr<const ShapePredictor> predictor_;
  std::shared_ptr<const SketchPredictor> sketch_predictor_;
  std::vector<InputModality> modalities_;
  std::optional<ModelLibrary> library_;
  std::vector<TrialResult> results_;
  std::map<InputModality, Gallery> galleries_;
  int skipped_count_ = 0;
};

}  // namespace

std::string run_experiment(const ExperimentOptions& options, const std::shared_ptr<const ShapePredictor>& predictor,
                           const PhotoKit& photo_models) {
  ExperimentRunner runner(options, predictor, get_sketch_predictor(photo_models));
  for_each_test_case(options.test_cases, [&](const TestCase& test_case) { runner.evaluate_test_case(test_case); });
  return runner.finish_experiment();
}

}  // namespace whittle
