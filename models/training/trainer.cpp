#include "models/training/trainer.h"

#include <ATen/Parallel.h>

#include <atomic>
#include <chrono>
#include <format>
#include <iomanip>
#include <mutex>
#include <numeric>
#include <sstream>

#include "core/base/errors.h"
#include "models/network_predictor.h"
#include "models/safetensors.h"
#include "models/training/checkpoint.h"
#include "models/training/optimizer.h"
#include "models/training/thread_pool.h"
#include "models/training/training_task.h"

namespace whittle {
namespace {

using Clock = std::chrono::steady_clock;
constexpr int kWarmupStepCount = 100;
constexpr int kHoldoutInterval = 20;

double compute_elapsed_seconds(Clock::time_point start_time) {
  return std::chrono::duration<double>(Clock::now() - start_time).count();
}

ShapePack select_split(const ShapePack& shapes, bool is_validation) {
  ShapePack split;
  for (int i = 0; i < std::ssize(shapes); ++i) {
    if ((i % kHoldoutInterval == kHoldoutInterval - 1) == is_validation) split.push_back(shapes[i]);
  }
  return split;
}

// Accumulates the mean losses and the throughput since the last report.
class LossAccumulator {
 public:
  void add_batch(const LossValues& losses, int shape_count) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [name, loss] : losses) losses_[name].push_back(loss);
    shape_count_ += shape_count;
  }

  std::string flush_report(std::int64_t produced_count) {
    std::ostringstream line;
    line << std::fixed << std::setprecision(4);
    for (const auto& [name, values] : std::exchange(losses_, {})) {
      line << "  " << name << ' ' << std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
    }
    const double seconds = compute_elapsed_seconds(std::exchange(last_report_time_, Clock::now()));
    line << std::setprecision(1) << "  " << std::exchange(shape_count_, 0) / seconds << " shapes/s";
    if (produced_count > 0) {
      line << ", " << static_cast<double>(produced_count - std::exchange(produced_count_, produced_count)) / seconds
           << " new shapes/s";
    }
    return line.str();
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::vector<double>> losses_;
  int shape_count_ = 0;
  std::int64_t produced_count_ = 0;
  Clock::time_point last_report_time_ = Clock::now();
};

// Returns the latest checkpoint in `options.run_directory`, or else `options.initial_weights_path` at step 0.
Checkpoint read_initial_state(const TrainingOptions& options) {
  std::filesystem::create_directories(options.run_directory);
  if (std::optional<Checkpoint> checkpoint = read_checkpoint(options.run_directory)) return *std::move(checkpoint);
  if (std::filesystem::exists(get_output_weights_path(options))) {
    throw InputError(std::format("{} would be overwritten; pass a new directory as --run",
                                 get_output_weights_path(options).string()));
  }
  return {
      .step = 0,
      .state = options.initial_weights_path.empty() ? NamedTensors() : read_safetensors(options.initial_weights_path)};
}

std::unique_ptr<TrainingTask> make_training_task(const ShapePack& shapes, const TrainingOptions& options,
                                                 const NamedTensors& initial_weights) {
  std::shared_ptr<const SketchPredictor> sketch_predictor;
  if (options.target != TrainingTarget::kSketch && !options.dinov2_path.empty()) {
    sketch_predictor =
        load_sketch_predictor(options.sketch_weights_path, [&] { return options.dinov2_path; }, options.device);
  }
  DatasetSplit datasets{
      .training = {select_split(shapes, false), options.procedural_fraction, sketch_predictor, options.photo_fraction},
      .validation = {select_split(shapes, true), 0, sketch_predictor, options.photo_fraction}};
  return options.target == TrainingTarget::kSketch
             ? make_sketch_training_task(std::move(datasets), options)
             : make_shape_training_task(std::move(datasets), options, initial_weights);
}

class Trainer {
 public:
  Trainer(const ShapePack& shapes, const TrainingOptions& options, Checkpoint initial_checkpoint)
      : options_(options),
        task_(make_training_task(shapes, options, initial_checkpoint.state)),
        optimizer_(task_->parameters()),
        step_(initial_checkpoint.step),
        thread_pool_(options.thread_count) {
    if (step_ == 0) initial_checkpoint.state.merge(optimizer_.get_weights());
    optimizer_.restore_state(initial_checkpoint.state);
    if (!options.ablated_layer.empty()) optimizer_.freeze_at_zero(options.ablated_layer);
    // The seed includes the step, so that a resumed run does not repeat its first episodes.
    Random seed_generator(((options.seed + 1) << 32) + step_);
    workers_ = task_->create_workers(seed_generator);
  }

  void run_training(const std::function<void(const std::string&)>& report_progress) {
    const auto should_stop = [&] {
      return compute_progress_fraction() >= 1 ||
             (options_.time_limit_minutes > 0 &&
              compute_elapsed_seconds(start_time_) > 60 * options_.time_limit_minutes);
    };
    const auto format_step_label = [&] { return std::format("step {}/{}", step_, options_.step_count); };
    report_progress(format_step_label() + ", on " + task_->parameters().options().device().str());
    for (bool is_finished = should_stop(); !is_finished;) {
      run_step();
      is_finished = should_stop();
      if (is_finished || step_ % options_.checkpoint_interval == 0) {
        save_checkpoint();
        report_progress(format_step_label() + loss_accumulator_.flush_report(task_->get_produced_sample_count()));
      }
      if (is_finished || step_ % options_.validation_interval == 0)
        report_progress(format_step_label() + "  validation " + task_->run_validation());
    }
  }

 private:
  [[nodiscard]] double compute_progress_fraction() const {
    const double time_fraction =
        options_.schedule_minutes > 0 ? compute_elapsed_seconds(start_time_) / (60 * options_.schedule_minutes) : 0;
    return std::max(static_cast<double>(step_) / options_.step_count, time_fraction);
  }

  // Each thread processes complete batches, which scales better on a few cores than intra-op parallelism.
  void run_step() {
    const double remaining_fraction = std::max(1 - compute_progress_fraction(), 0.0);
    const double learning_rate = options_.learning_rate * std::min({1.0, (step_ + 1.0) / kWarmupStepCount,
                                                                    remaining_fraction / options_.decay_fraction});
    std::atomic<int> remaining_batch_count = options_.batches_per_step;
    thread_pool_.run_on_all_threads([&](int thread_index) {
      if (at::get_num_threads() != 1) at::set_num_threads(1);  // Each call clears oneDNN's kernel cache.
      while (remaining_batch_count-- > 0)
        loss_accumulator_.add_batch(workers_[thread_index]->train_batch(), options_.batch_size);
    });
    thread_pool_.run_on_all_threads(
        [&](int thread_index) { optimizer_.step_shard(learning_rate, thread_index, options_.thread_count); });
    task_->on_step_finished(++step_);
  }

  void save_checkpoint() const {
    write_checkpoint({.step = step_, .state = optimizer_.get_state()}, options_.run_directory);
    write_safetensors(optimizer_.get_weights(), at::kHalf, get_output_weights_path(options_));
  }

  TrainingOptions options_;
  std::unique_ptr<TrainingTask> task_;
  Optimizer optimizer_;
  TrainingWorkerList workers_;
  LossAccumulator loss_accumulator_;
  int step_ = 0;
  Clock::time_point start_time_ = Clock::now();
  ThreadPool thread_pool_;
};

}  // namespace

void train_networks(const ShapePack& shapes, const TrainingOptions& options,
                    const std::function<void(const std::string&)>& report_progress) {
  Trainer(shapes, options, read_initial_state(options)).run_training(report_progress);
}

}  // namespace whittle
