#include <iostream>

#include "app/commands.h"
#include "app/model_bundle.h"
#include "app/source_options.h"
#include "core/base/errors.h"
#include "ui/application.h"
#include "ui/benchmark.h"

namespace whittle {
namespace {

void require_display() {
  if (!ui::has_display())
    throw InputError("no display is available for the GUI; `complete` and `script` run without a display");
}

}  // namespace

void add_open_command(CLI::App& app, const CommonOptions& common_options) {
  CLI::App* command = app.add_subcommand(
      "open", "Open a project or an input in the GUI; without --mask or --box, select the object interactively");
  const auto source_options = std::make_shared<SourceOptions>(*command);
  const CLI::Option* path_option =
      command->add_option("path", "Project, dataset or file; the GUI prompts for missing parameters")
          ->type_name("PATH")
          ->excludes("--image", "--depth", "--points", "--mesh", "--blank", "--dataset", "--intrinsics",
                     "--depth-scale", "--units", "--up");
  command->callback([&common_options, source_options, path_option] {
    require_display();
    ui::StartupInput startup_input;
    if (const std::optional<Request> request = source_options->make_request()) startup_input = *request;
    if (!path_option->empty()) startup_input = std::filesystem::path(path_option->as<std::string>());
    const ModelBundle models(common_options, DownloadPolicy::kOnRequest);
    ui::run_window(models.predictor, models.photo_models, startup_input);
  });
}

void add_gui_bench_command(CLI::App& app, const CommonOptions& common_options) {
  CLI::App* command = app.add_subcommand("bench-window", "Benchmark GUI latency and memory usage on a large project");
  const CLI::Option* object_count_option = command->add_option("--objects", "Number of objects in the project")
                                               ->default_val(500)
                                               ->check(CLI::PositiveNumber);
  const CLI::Option* edit_count_option =
      command->add_option("--edits", "Number of edits on one object")->default_val(500)->check(CLI::PositiveNumber);
  command->callback([&common_options, object_count_option, edit_count_option] {
    require_display();
    ui::benchmark_window(common_options.load_shape_predictor(), object_count_option->as<int>(),
                         edit_count_option->as<int>(), std::cout);
  });
}

}  // namespace whittle
