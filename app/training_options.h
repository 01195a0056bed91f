#pragma once

// The options that `whittle train` shares with `whittle-bare train`.

#include <CLI/CLI.hpp>

#include "models/training/trainer.h"

namespace whittle {

inline void add_training_options(CLI::App& command, TrainingOptions& options) {
  command.option_defaults()->always_capture_default();
  command
      .add_option("--run", options.run_directory, "Directory for checkpoints and weights; an existing run is resumed")
      ->required();
  command.add_option("--start", options.initial_weights_path, "Initial weights for a new run");
  command
      .add_flag_callback(
          "--surface", [&options] { options.target = TrainingTarget::kSurface; },
          "Train Vox2Mesh and the point module, instead of the volume networks")
      ->needs("--start");
  command
      .add_flag_callback(
          "--sketch", [&options] { options.target = TrainingTarget::kSketch; }, "Train the 2.5D sketch network instead")
      ->excludes("--surface");
  const std::map<std::string, std::string> ablation_layers{
      {"sphere", "sphere.inlet"}, {"side-views", "scribble.side_head"}, {"views", "scribble.extrusion"}};
  command
      .add_option("--without", options.ablated_layer, "Disable a branch of the volume networks, for an ablation study")
      ->transform(CLI::CheckedTransformer(ablation_layers, CLI::ignore_case).description("sphere|side-views|views"));
  const auto add_positive_option = [&](const std::string& name, auto& value, const std::string& help_text) {
    command.add_option(name, value, help_text)->check(CLI::PositiveNumber.description(""));
  };
  add_positive_option("--steps", options.step_count, "Total number of optimizer steps");
  add_positive_option("--rate", options.learning_rate, "Peak learning rate");
  add_positive_option("--decay-share", options.decay_fraction,
                      "Final fraction of the steps, over which the learning rate decays to zero");
  add_positive_option("--threads", options.thread_count, "Number of training threads");
  add_positive_option("--batches", options.batches_per_step, "Batches per step, distributed over the threads");
  add_positive_option("--batch", options.batch_size, "Batch size");
  add_positive_option("--simulators", options.simulator_count, "Number of threads that generate samples");
  add_positive_option("--pool", options.replay_capacity, "Replay buffer capacity, in samples of 5 MB on the device");
  command.add_option("--reuse", options.max_sample_reuse, "Maximum mean number of uses per sample")
      ->check(CLI::Range(1.0, 100.0));
  add_positive_option("--finish-minutes", options.schedule_minutes,
                      "Compress the schedule to end within this many minutes");
  add_positive_option("--minutes", options.time_limit_minutes, "Save a checkpoint and stop after this many minutes");
  add_positive_option("--save-every", options.checkpoint_interval, "Steps between checkpoints and progress lines");
  add_positive_option("--validate-every", options.validation_interval, "Steps between validations");
  add_positive_option("--validation-shapes", options.validation_shape_count, "Number of validation captures");
  command.add_option("--procedural", options.procedural_fraction, "Fraction of shapes that are procedural")
      ->check(CLI::Range(0.0, 1.0));
  command.add_option("--photos", options.photo_fraction, "Fraction of captures that are photos")
      ->check(CLI::Range(0.0, 1.0));
  command.add_option("--seed", options.seed, "Random seed for weight initialization and the episodes");
}

}  // namespace whittle
