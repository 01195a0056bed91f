// `train` and `bench` for a host that has LibTorch but none of the application's other libraries.

#include <iostream>

#include "app/bench.h"
#include "app/runtime_tuning.h"
#include "app/training_options.h"

int main(int argc, char** argv) try {
  using namespace whittle;
  configure_heap_retention();
  CLI::App app("Trains and benchmarks Whittle's networks");
  CommonOptions common_options(app, *argv);
  add_bench_command(*app.require_subcommand(1), common_options);

  CLI::App* command = app.add_subcommand("train", "Train the networks on a shape pack and procedural shapes");
  TrainingOptions options;
  std::filesystem::path pack_path;
  add_training_options(*command, options);
  command->add_option("--pack", pack_path, "Shape pack written by `whittle pack`");
  command->add_option("--dinov2", options.dinov2_path,
                      "Path of DINOv2's model.safetensors; required for photo captures");
  command->get_option("--sketch")->needs("--dinov2");
  command->callback([&] {
    options.sketch_weights_path = common_options.sketch_weights_path();
    options.device = common_options.resolve_device();
    train_networks(pack_path.empty() ? ShapePack() : read_shape_pack(pack_path), options,
                   [](const std::string& line) { std::cerr << line << '\n'; });
  });
  CLI11_PARSE(app, argc, argv);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
