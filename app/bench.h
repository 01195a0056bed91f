#pragma once

#include "app/common_options.h"

namespace whittle {

/// Adds the `bench` subcommand, which calls `on_finished` after it has timed the pipeline stages.
CLI::App* add_bench_command(
    CLI::App& app, const CommonOptions& common_options, const std::function<void()>& on_finished = [] {});

}  // namespace whittle
