#include "core/evaluation/session_benchmark.h"

#include <iostream>

#include "app/commands.h"
#include "app/model_bundle.h"

namespace whittle {

void add_full_bench_command(CLI::App& app, const CommonOptions& common_options) {
  const auto input_sizes = std::make_shared<std::string>("both");
  const auto run_session_benchmarks = [&common_options, input_sizes] {
    if (*input_sizes == "none") return;
    const ModelBundle models(common_options, DownloadPolicy::kNever);
    benchmark_session(models.predictor, models.photo_models, kSmallInputs, std::cout);
    if (*input_sizes == "both") benchmark_session(models.predictor, models.photo_models, kLargeInputs, std::cout);
  };
  add_bench_command(app, common_options, run_session_benchmarks)
      ->add_option("--inputs", *input_sizes, "Input sizes on which to also benchmark all other features")
      ->capture_default_str()
      ->transform(CLI::IsMember({"none", "small", "both"}, CLI::ignore_case));
}

}  // namespace whittle
