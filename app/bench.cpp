#include "app/bench.h"

#include <iostream>

#include "core/simulation/predictor_benchmark.h"

namespace whittle {

CLI::App* add_bench_command(CLI::App& app, const CommonOptions& common_options,
                            const std::function<void()>& on_finished) {
  CLI::App* command = app.add_subcommand("bench", "Benchmark each pipeline stage on procedural objects");
  const CLI::Option* object_count_option =
      command->add_option("--objects", "Number of objects")->default_val(20)->check(CLI::PositiveNumber);
  const CLI::Option* round_count_option =
      command->add_option("--rounds", "Scribble rounds per object")->default_val(5)->check(CLI::PositiveNumber);
  const CLI::Option* cpu_comparison_option =
      command->add_flag("--against-cpu", "Also report the deviation from CPU predictions");
  return command->callback(
      [&common_options, object_count_option, round_count_option, cpu_comparison_option, on_finished] {
        const std::shared_ptr<const ShapePredictor> predictor = common_options.load_shape_predictor();
        benchmark_predictor(predictor, object_count_option->as<int>(), round_count_option->as<int>(), std::cout);
        if (cpu_comparison_option->as<bool>()) {
          compare_predictors(*predictor, *common_options.load_shape_predictor(DeviceChoice::kCpu),
                             object_count_option->as<int>(), round_count_option->as<int>(), std::cout);
        }
        on_finished();
      });
}

}  // namespace whittle
