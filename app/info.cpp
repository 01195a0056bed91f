#include <iostream>

#include "app/commands.h"
#include "app/source_options.h"
#include "core/datasets/summary.h"

namespace whittle {

void add_info_command(CLI::App& app) {
  CLI::App* command = app.add_subcommand("info", "Print a summary of a dataset or a file");
  const auto source_options = std::make_shared<SourceOptions>(*command, SourceOptions::AcceptedInputs::kOnlyDataset);
  command->callback([source_options] { std::cout << summarize_source(source_options->make_dataset_source()); });
}

}  // namespace whittle
