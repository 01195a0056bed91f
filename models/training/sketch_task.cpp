#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/rand.h>
#include <ATen/ops/randn.h>
#include <c10/core/GradMode.h>

#include <iomanip>
#include <sstream>

#include "core/base/errors.h"
#include "core/synthesis/photo_capture.h"
#include "models/sketch_network.h"
#include "models/training/replay_buffer.h"
#include "models/training/training_task.h"

namespace whittle {
namespace {

constexpr double kUnknownFocalLengthFraction = 0.25;

struct SketchSample {
  SketchNetwork::Input input;
  Tensor relative_depth;
  Tensor normals;
  Tensor silhouette;
  Tensor global_targets;  // Up direction, yaw and angular size, in the network's output encoding.

  [[nodiscard]] static bool get_batch_key() { return true; }
  [[nodiscard]] std::array<Tensor*, 6> get_tensors() {
    return {&input.pixels, &input.camera_features, &relative_depth, &normals, &silhouette, &global_targets};
  }
};

SketchSample make_sketch_sample(const SketchNetwork& network, const EpisodeSource& source, Random& random) {
  const at::Device device = network.parameters().options().device();
  for (int attempt_index = 0;; ++attempt_index) {
    try {
      const GroundTruthScene ground_truth = source.sample_ground_truth(random);
      const MaskedPhoto photo = synthesize_photo(ground_truth, random);
      const MaskedCrop masked_crop = make_masked_crop(photo.image, photo.mask, photo.intrinsics);
      Sketch target_sketch = render_ground_truth_sketch(ground_truth, photo, masked_crop.crop);
      Eigen::Vector<double, 6> global_targets;
      global_targets << target_sketch.up, std::cos(4 * target_sketch.yaw), std::sin(4 * target_sketch.yaw),
          std::log(target_sketch.angular_size);
      return {
          .input = network.make_input(masked_crop),
          .relative_depth = copy_to_tensor(target_sketch.relative_depth.pixels, {1, kSketchSize, kSketchSize}, device),
          .normals = at::from_blob(target_sketch.normals.pixels.data(), {1, kSketchSize, kSketchSize, 3})
                         .to(device, at::kFloat, false, true),
          .silhouette = copy_to_tensor(target_sketch.silhouette.pixels, {1, kSketchSize, kSketchSize}, device),
          .global_targets = at::from_blob(global_targets.data(), {1, 6}, at::kDouble).to(at::kFloat).to(device)};
    } catch (const InputError&) {
      // A single photo can fail to contain its object. Repeated failures mean that the shapes are invalid.
      if (attempt_index == 100) throw;
    }
  }
}

void flip_sketch_sample(SketchSample& sample) {
  for (Tensor* image : {&sample.input.pixels, &sample.relative_depth, &sample.normals, &sample.silhouette})
    *image = image->flip(2);
  sample.input.camera_features = sample.input.camera_features.clone();
  sample.global_targets = sample.global_targets.clone();
  for (const Tensor& x_component : {sample.input.camera_features.select(1, 2), sample.normals.select(3, 0),
                                    sample.global_targets.select(1, 0), sample.global_targets.select(1, 4)}) {
    x_component.neg_();
  }
}

// Randomizes the exposure and white balance of each image in `input`, and randomly drops the focal length.
void augment_sketch_input(SketchNetwork::Input& input) {
  const at::TensorOptions options = input.camera_features.options();
  const std::int64_t batch_size = input.camera_features.size(0);
  input.camera_features = input.camera_features * (at::rand({batch_size, 1}, options) > kUnknownFocalLengthFraction);
  const Tensor gain =
      (at::randn({batch_size, 1, 1, 3}, options) * 0.08 + at::randn({batch_size, 1, 1, 1}, options) * 0.15).exp() - 1;
  const Tensor color = input.pixels.narrow(3, 0, 3) * (input.pixels.narrow(3, 3, 1) * (gain / 255) + 1);
  input.pixels = at::cat({color.clamp_max(255).to(at::kByte), input.pixels.narrow(3, 3, 2)}, 3);
}

// Returns the unweighted losses by name.
NamedTensors compute_sketch_losses(const SketchNetwork::Output& output, const SketchSample& sample) {
  const Tensor valid_mask = (sample.normals.square().sum(3) > 0.5).to(at::kFloat);
  const Tensor visible_mask = sample.input.pixels.select(3, 3).slice(1, 0, {}, 2).slice(2, 0, {}, 2) / 255.0;
  const Tensor weights = valid_mask * (visible_mask * 0.85 + 0.15);
  const auto compute_weighted_mean = [](const Tensor& values, const Tensor& pixel_weights) {
    return (values * pixel_weights).sum({1, 2}, true) / (pixel_weights.sum({1, 2}, true) + 1);
  };
  const auto compute_norm = [](const Tensor& vectors) { return (vectors.square().sum(-1) + 1e-5).sqrt(); };
  const Tensor depth_error = output.relative_depth - sample.relative_depth;
  Tensor gradient_loss = compute_weighted_mean(output.relative_depth, weights)
                             .square()
                             .mean();  // Regularizes the unconstrained depth offset toward zero.
  for (const int stride : {1, 4}) {
    for (const int axis : {1, 2}) {
      const auto slice_tail = [&](const Tensor& image) { return image.slice(axis, stride); };
      const auto slice_head = [&](const Tensor& image) { return image.slice(axis, 0, -stride); };
      gradient_loss = gradient_loss + compute_weighted_mean((slice_tail(depth_error) - slice_head(depth_error)).abs(),
                                                            slice_tail(weights) * slice_head(weights))
                                          .mean();
    }
  }
  return {{"relief",
           compute_weighted_mean((depth_error - compute_weighted_mean(depth_error, weights)).abs(), weights).mean()},
          {"slopes", gradient_loss},
          {"normals", compute_weighted_mean(compute_norm(output.normals - sample.normals), weights).mean()},
          {"silhouette", at::binary_cross_entropy_with_logits(output.silhouette, sample.silhouette)},
          {"up", compute_norm(output.up - sample.global_targets.narrow(1, 0, 3)).mean()},
          {"yaw", compute_norm(output.yaw - sample.global_targets.narrow(1, 3, 2)).mean()},
          {"span", (output.log_angular_size - sample.global_targets.select(1, 5)).abs().mean()}};
}

class SketchWorker final : public TrainingWorker {
 public:
  SketchWorker(const SketchNetwork& network, ReplayBuffer<SketchSample>& replay_buffer, int batch_size,
               std::uint64_t seed)
      : network_(network), replay_buffer_(replay_buffer), batch_size_(batch_size), random_(seed) {}

  LossValues train_batch() override {
    static const LossValues kLossWeights{{"relief", 10}, {"slopes", 4}, {"normals", 0.7}, {"silhouette", 1.5},
                                         {"up", 1.2},    {"yaw", 0.3},  {"span", 0.25}};
    const ReplayBuffer<SketchSample>::SampleList samples = replay_buffer_.sample_batch(batch_size_, random_);
    SketchSample sample = collate_samples(samples);
    if (random_.sample_bernoulli(0.5)) flip_sketch_sample(sample);
    augment_sketch_input(sample.input);
    NamedTensors losses = compute_sketch_losses(network_.forward(sample.input), sample);
    for (auto& [name, loss] : losses) loss = loss * kLossWeights.at(name);
    return backpropagate(losses);
  }

 private:
  const SketchNetwork& network_;
  ReplayBuffer<SketchSample>& replay_buffer_;
  int batch_size_;
  Random random_;
};

class SketchTrainingTask final : public TrainingTask {
 public:
  SketchTrainingTask(DatasetSplit datasets, const TrainingOptions& options)
      : datasets_(std::move(datasets)),
        options_(options),
        network_(options.dinov2_path, make_tensor_options(options.device), options.seed) {}

  [[nodiscard]] const ParameterStore& parameters() const override { return network_.parameters(); }

  TrainingWorkerList create_workers(Random& seed_generator) override {
    ReplayBuffer<SketchSample>& replay_buffer =
        replay_buffer_.emplace(ReplayBufferOptions{.simulator_count = options_.simulator_count,
                                                   .capacity = options_.replay_capacity,
                                                   .max_reuse = options_.max_sample_reuse},
                               parameters().options().device(), [&] {
                                 return [this, random = Random(seed_generator.engine()())]() mutable {
                                   return make_sketch_sample(network_, datasets_.training, random);
                                 };
                               });
    TrainingWorkerList workers;
    for (int i = 0; i < options_.thread_count; ++i) {
      workers.push_back(
          std::make_unique<SketchWorker>(network_, replay_buffer, options_.batch_size, seed_generator.engine()()));
    }
    return workers;
  }

  [[nodiscard]] std::int64_t get_produced_sample_count() const override {
    return replay_buffer_ ? replay_buffer_->produced_count() : 0;
  }

  [[nodiscard]] std::string run_validation() const override {
    const c10::NoGradGuard no_gradients;
    LossValues mean_losses;
    for (int i = 0; i < options_.validation_shape_count; ++i) {
      Random random(i);
      const SketchSample sample = make_sketch_sample(network_, datasets_.validation, random);
      for (const auto& [name, error] : compute_sketch_losses(network_.forward(sample.input), sample)) {
        mean_losses[name] += error.item<double>() / options_.validation_shape_count;
      }
    }
    std::ostringstream line;
    line << std::fixed << std::setprecision(4) << "errors:";
    for (const auto& [name, mean] : mean_losses) line << ' ' << name << ' ' << mean;
    return line.str();
  }

 private:
  DatasetSplit datasets_;
  TrainingOptions options_;
  SketchNetwork network_;
  std::optional<ReplayBuffer<SketchSample>> replay_buffer_;
};

}  // namespace

std::unique_ptr<TrainingTask> make_sketch_training_task(DatasetSplit datasets, const TrainingOptions& options) {
  return std::make_unique<SketchTrainingTask>(std::move(datasets), options);
}

}  // namespace whittle
