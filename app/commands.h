#pragma once

#include "app/bench.h"

namespace whittle {

// Each function adds a subcommand that runs when it is parsed. `common_options` must outlive the parsing.
void add_batch_command(CLI::App& app, const CommonOptions& common_options);
void add_category_command(CLI::App& app);
void add_complete_command(CLI::App& app, const CommonOptions& common_options);
void add_demo_command(CLI::App& app, const CommonOptions& common_options);
void add_eval_command(CLI::App& app, const CommonOptions& common_options);
void add_export_command(CLI::App& app, const CommonOptions& common_options);
void add_fetch_command(CLI::App& app, const CommonOptions& common_options);
void add_full_bench_command(CLI::App& app, const CommonOptions& common_options);
void add_info_command(CLI::App& app);
void add_merge_command(CLI::App& app);
void add_open_command(CLI::App& app, const CommonOptions& common_options);
void add_pack_command(CLI::App& app);
void add_score_command(CLI::App& app);
void add_script_command(CLI::App& app, const CommonOptions& common_options);
void add_train_command(CLI::App& app, const CommonOptions& common_options);
void add_gui_bench_command(CLI::App& app, const CommonOptions& common_options);

/// Annotates the sample and writes the results to `output_directory`, or to a new directory if that path is empty.
void run_demo(std::filesystem::path output_directory, const CommonOptions& common_options);

}  // namespace whittle
