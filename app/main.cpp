#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <QFileInfo>
#include <QStandardPaths>

#include "app/commands.h"
#include "app/model_bundle.h"
#include "app/runtime_tuning.h"
#include "core/base/input_recorder.h"
#include "ui/application.h"

namespace whittle {

namespace {

// An `invoked_path` without a directory was resolved by the shell through PATH.
std::filesystem::path resolve_executable_path(const std::filesystem::path& invoked_path) {
  if (invoked_path.has_parent_path()) return invoked_path;
  return QFileInfo(QStandardPaths::findExecutable(QFileInfo(invoked_path).filePath())).filesystemFilePath();
}

int run_command_line(int argc, char** argv) {
  CLI::App app(
      "Reconstructs a complete mesh from a photo, a depth frame or a scan, which you correct with scribbles.\n"
      "With no subcommand, opens the GUI; with no display, runs `demo`.",
      "whittle");
  CommonOptions common_options(app, resolve_executable_path(*argv));
  app.set_version_flag("-V,--version", "whittle " WHITTLE_VERSION);
  app.require_subcommand(0, 1);
  add_open_command(app, common_options);
  add_complete_command(app, common_options);
  add_batch_command(app, common_options);
  add_merge_command(app);
  add_export_command(app, common_options);
  add_info_command(app);
  add_script_command(app, common_options);
  add_demo_command(app, common_options);
  add_fetch_command(app, common_options);
  add_category_command(app);
  add_train_command(app, common_options);
  add_pack_command(app);
  add_eval_command(app, common_options);
  add_score_command(app);
  add_full_bench_command(app, common_options);
  add_gui_bench_command(app, common_options);
  const InputRecorder recorder;  // Records the camera, pose and mask files that options and script requests read.
  CLI11_PARSE(app, argc, argv);
  if (!app.get_subcommands().empty()) return 0;
  if (ui::has_display()) {
    const ModelBundle models(common_options, DownloadPolicy::kOnRequest);
    ui::run_window(models.predictor, models.photo_models, {});
  } else {
    spdlog::info("no display; annotating the sample with the simulated annotator");
    run_demo({}, common_options);
  }
  return 0;
}

}  // namespace
}  // namespace whittle

int main(int argc, char** argv) try {
  whittle::configure_heap_retention();
  whittle::reduce_openmp_spin_time();
  spdlog::set_default_logger(spdlog::stderr_color_mt("whittle"));
  spdlog::set_pattern("whittle: %^%l%$: %v");
  return whittle::run_command_line(argc, argv);
} catch (const std::exception& error) {
  spdlog::error(error.what());
  return 1;
}
