#include <iostream>

#include "app/commands.h"
#include "app/model_bundle.h"
#include "app/source_options.h"
#include "core/evaluation/experiment.h"
#include "core/evaluation/mesh_scoring.h"

namespace whittle {

void add_eval_command(CLI::App& app, const CommonOptions& common_options) {
  CLI::App* command = app.add_subcommand("eval", "Evaluate Whittle with a simulated annotator, and write a report");
  const auto source_options = std::make_shared<SourceOptions>(*command, SourceOptions::AcceptedInputs::kOnlyDataset);
  command->get_option("dataset")->description(
      "Mesh directory, ShapeNet root, Pix3D root, ScanNet scene, or directory of ScanNet scenes");
  const auto experiment_options = std::make_shared<ExperimentOptions>();
  TestCaseOptions& test_case_options = experiment_options->test_cases;
  command->add_option("-o,--output", experiment_options->output_directory, "Output directory; must be new or empty")
      ->required();
  const CLI::Option* mesh_up_option = command->add_option("--mesh-up", "Up axis of the meshes in a mesh directory")
                                          ->transform(CLI::IsMember({"y", "z"}, CLI::ignore_case));
  const CLI::Option* modalities_option =
      command->add_option("--inputs", "Input modalities to evaluate")
          ->delimiter(',')
          ->take_all()
          ->transform(CLI::IsMember(std::vector<std::string>(kInputModalityNames.begin(), kInputModalityNames.end()),
                                    CLI::ignore_case));
  add_filter_options(*command, test_case_options.filter);
  command->add_option("--library", experiment_options->library_directory, "Mesh directory for the retrieval baseline");
  command->add_flag("--keep-meshes", experiment_options->should_keep_meshes,
                    "Also write each predicted and ground-truth mesh");
  command->option_defaults()->always_capture_default();
  command->add_option("--per-class", test_case_options.max_per_class, "Maximum number of objects per class")
      ->check(CLI::Range(1, 1'000'000));
  command
      ->add_option("--rounds", experiment_options->round_count, "Number of scribble rounds; doubled for a blank canvas")
      ->check(CLI::Range(1, 100));
  command->add_option("--drags", experiment_options->drag_count, "Number of drags after the scribble rounds")
      ->check(CLI::Range(0, 100));
  command->add_option("--seed", experiment_options->seed, "Random seed for the captures and the simulated annotator");
  command->callback([&common_options, source_options, experiment_options, mesh_up_option, modalities_option] {
    experiment_options->test_cases.source = source_options->make_dataset_source();
    if (!mesh_up_option->empty())
      experiment_options->test_cases.mesh_up = mesh_up_option->as<std::string>() == "y" ? UpAxis::kY : UpAxis::kZ;
    for (const std::string& name : modalities_option->results()) {
      experiment_options->modalities.push_back(
          static_cast<InputModality>(std::ranges::find(kInputModalityNames, name) - kInputModalityNames.begin()));
    }
    const ModelBundle models(common_options);
    std::cout << run_experiment(*experiment_options, models.predictor, models.photo_models)
              << (experiment_options->output_directory / "report.html").string() << '\n';
  });
}

void add_score_command(CLI::App& app) {
  CLI::App* command = app.add_subcommand("score", "Score meshes against ground truth, with the metrics of `eval`");
  const CLI::Option* predictions_option =
      command->add_option("shapes", "Mesh file, or directory of meshes")->required();
  const CLI::Option* ground_truth_option =
      command->add_option("truths", "Ground-truth mesh, or directory of meshes with matching file names")->required();
  const auto up_direction = std::make_shared<std::vector<double>>();
  command
      ->add_option("--up", *up_direction,
                   "Up direction as x,y,z; defaults to z for PLY and STL, and to y for other formats")
      ->expected(3)
      ->delimiter(',');
  command->callback([predictions_option, ground_truth_option, up_direction] {
    std::cout << score_mesh_files(
        predictions_option->as<std::string>(), ground_truth_option->as<std::string>(),
        up_direction->empty() ? std::nullopt : normalize_up_vector(Eigen::Vector3d(up_direction->data())));
  });
}

}  // namespace whittle
