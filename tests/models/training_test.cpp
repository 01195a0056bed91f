#include "core/base/file_system.h"
#include "models/network_predictor.h"
#include "models/safetensors.h"
#include "models/training/checkpoint.h"
#include "models/training/losses.h"
#include "models/training/optimizer.h"
#include "models/training/trainer.h"
#include "models/training/training_task.h"
#include "models/winograd.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

// Overfits a new network to `episode`, and expects each final-to-initial loss ratio to be below `max_loss_ratios`.
void expect_loss_reduction(const Episode& episode, const std::map<std::string, double>& max_loss_ratios) {
  const ShapeNetwork network(make_tensor_options(DeviceChoice::kAuto));
  Optimizer optimizer(network.parameters());
  Random random(1);
  const TrainingSample sample =
      make_training_sample(episode, network.make_input({episode.state}), *episode.state.shape, random);
  LossValues initial_losses;
  LossValues final_losses;
  constexpr int kStepCount = 50;
  for (int step = 0; step < kStepCount; ++step) {
    final_losses = backpropagate(compute_losses(network, sample));
    if (step == 0) initial_losses = final_losses;
    optimizer.step(0.012 * (kStepCount - step) / kStepCount);
  }
  for (const auto& [name, max_ratio] : max_loss_ratios)
    EXPECT_LT(final_losses.at(name), max_ratio * initial_losses.at(name)) << name;
}

Episode make_random_episode(std::uint64_t seed) {
  Random random(seed);
  return EpisodeSource({}, 1).sample_episode(false, random);
}

TEST(Training, SphericalAndVolumeNetworksOverfitOneShape) {
  expect_loss_reduction(make_random_episode(1), {{"sphere", 0.4}, {"guess", 0.25}});
}

TEST(Training, ScribbleAndVolumeNetworksOverfitOneRound) {
  Episode episode = make_random_episode(2);
  Random random(2);
  add_simulated_scribble(episode, random);
  expect_loss_reduction(episode, {{"silhouette", 0.2}, {"sides", 0.3}, {"shape", 0.25}});
}

TEST(ShapeNetwork, BatchedOutputMatchesUnbatchedSinglePrecisionOutput) {
  const NamedTensors weights = read_safetensors(WHITTLE_WEIGHTS);
  const ShapeNetwork native_network(make_tensor_options(DeviceChoice::kAuto));
  const ShapeNetwork float_network{at::TensorOptions(at::kFloat)};
  native_network.parameters().assign_values(weights);
  float_network.parameters().assign_values(weights);
  std::array episodes{make_random_episode(3), make_random_episode(4)};
  Random random(3);
  for (int round_index = 0; round_index < 2; ++round_index) {
    const Tensor batched_features =
        native_network.forward(native_network.make_input({episodes[0].state, episodes[1].state}))
            .features[1]
            .cpu()
            .to(at::kFloat);
    const Tensor single_features = float_network.forward(float_network.make_input({episodes[1].state})).features[0];
    EXPECT_LT((batched_features - single_features).norm().item<double>(), 0.03 * single_features.norm().item<double>());
    for (Episode& episode : episodes) add_simulated_scribble(episode, random);
  }
}

TEST(ShapeNetwork, WinogradConvolutionMatchesDirectConvolution) {
  ParameterStore parameters(at::kFloat, 1);
  const Convolution convolution(parameters, "layer",
                                {.domain = ConvolutionDomain::kVolume, .in_channels = 5, .out_channels = 7});
  parameters.named_tensors().at("layer.bias").fill_(0.5);
  const Tensor batched_input = parameters.add_parameter("volumes", {2, 12, 19, 17, 5}, 1);
  const Tensor single_input = batched_input.narrow(0, 1, 1);
  const Tensor& weight = parameters.named_tensors().at("layer.weight");
  ASSERT_TRUE(should_use_winograd(single_input, weight));
  ASSERT_FALSE(should_use_winograd(batched_input, weight));
  EXPECT_LT((convolution(single_input)[0] - convolution(batched_input)[1]).abs().max().item<double>(), 1e-4);
}

TEST(Training, SymmetryAugmentationApproximatelyPreservesLoss) {
  const ShapeNetwork network(make_tensor_options(DeviceChoice::kAuto));
  network.parameters().assign_values(read_safetensors(WHITTLE_WEIGHTS));
  Episode episode = make_random_episode(5);
  Random random(5);
  for (const char* loss_name : {"guess", "shape"}) {
    const ShapeNetwork::Input input = network.make_input({episode.state});
    const SdfVolume prediction = network.decode_prediction(network.forward(input), 0, episode.state).sdf;
    const TrainingSample sample = make_training_sample(episode, input, prediction, random);
    const auto baseline_loss = compute_losses(network, sample).at(loss_name).item<double>();
    for (int symmetry_index = 1; symmetry_index < SymmetryAugmentation::kSymmetryCount; ++symmetry_index) {
      EXPECT_LT(compute_losses(network, SymmetryAugmentation(symmetry_index, input.volume.device())(sample))
                    .at(loss_name)
                    .item<double>(),
                1.6 * baseline_loss)
          << symmetry_index;
    }
    episode.state =
        apply_volume_constraints(episode.state, {.sdf = prediction}, {}, make_pipeline_options(episode.state));
    add_simulated_scribble(episode, random);
  }
}

TEST(Trainer, ResumesFromCheckpointAndWritesLoadableWeights) {
  const TestDirectory directory;
  TrainingOptions options{.run_directory = directory / "run",
                          .initial_weights_path = {},
                          .step_count = 2,
                          .batches_per_step = 1,
                          .batch_size = 2,
                          .validation_shape_count = 1};
  std::vector<std::string> lines;
  const auto record_line = [&](const std::string& line) { lines.push_back(line); };
  train_networks({}, options, record_line);
  const Checkpoint first_checkpoint = read_checkpoint(options.run_directory).value();
  lines.clear();
  options.step_count = 3;
  train_networks({}, options, record_line);
  const Checkpoint second_checkpoint = read_checkpoint(options.run_directory).value();

  EXPECT_TRUE(lines.front().starts_with("step 2/3")) << lines.front();
  EXPECT_TRUE(lines.back().contains("validation"));
  EXPECT_EQ(second_checkpoint.step, 3);
  EXPECT_FALSE(second_checkpoint.state.at("stem.weight").equal(first_checkpoint.state.at("stem.weight")));
  EXPECT_NE(load_predictor(options.run_directory / "whittle.safetensors", DeviceChoice::kCpu), nullptr);
  for (const auto& file : std::filesystem::directory_iterator(options.run_directory / "checkpoint-3"))
    EXPECT_LT(file.file_size(), 15'000'000);
}

TEST(Weights, TruncatedOrMismatchedFilesAreRejected) {
  const TestDirectory directory;
  const std::string bytes = read_file(WHITTLE_WEIGHTS, 1 << 26);
  const auto make_loader = [](const std::filesystem::path& path) {
    return [path] { (void)load_predictor(path, DeviceChoice::kCpu); };
  };
  for (const std::size_t truncated_size : {std::size_t{3}, std::size_t{200}, bytes.size() - 1}) {
    EXPECT_TRUE(throws_input_error(make_loader(directory.create_file("partial", bytes.substr(0, truncated_size))),
                                   "is truncated"));
  }
  NamedTensors weights = read_safetensors(WHITTLE_WEIGHTS);
  weights["stem.weight"] = weights["stem.bias"];
  write_safetensors(weights, at::kHalf, directory / "other");
  EXPECT_TRUE(throws_input_error(make_loader(directory / "other"), "another network"));
}

}  // namespace
}  // namespace whittle::test
