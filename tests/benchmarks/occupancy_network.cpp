#include "tests/benchmarks/occupancy_network.h"

#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/from_blob.h>
#include <c10/core/GradMode.h>
#include <zip.h>

#include <format>

#include "core/base/errors.h"
#include "core/base/file_system.h"
#include "core/formats/image_files.h"
#include "models/training/optimizer.h"

namespace whittle::test {
namespace {

constexpr int kHiddenWidth = 96;
constexpr int kOctaveCount = 4;
constexpr int kBatchSize = 16;
constexpr int kPointsPerSample = 1000;
constexpr double kOccupancyThreshold = 0.2;  // The value of the original paper.
constexpr std::array kEncoderWidths{3, 24, 48, 64, 64};

// Returns the first `value_count` values of the array `name`. In Whittle's exports, the data starts at byte 128.
template <typename Value>
std::vector<Value> read_npz_prefix(const std::filesystem::path& npz_path, const char* name, std::size_t value_count) {
  const std::unique_ptr<zip_t, decltype(&zip_discard)> archive(zip_open(npz_path.string().c_str(), ZIP_RDONLY, nullptr),
                                                               zip_discard);
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(archive ? zip_fopen(archive.get(), name, 0) : nullptr,
                                                                zip_fclose);
  std::vector<Value> values(value_count);
  if (!file || zip_fseek(file.get(), 128, SEEK_SET) < 0 ||
      std::cmp_less(zip_fread(file.get(), values.data(), value_count * sizeof(Value)), value_count * sizeof(Value)))
    throw InputError(std::format("cannot read {} values of {} from {}", value_count, name, npz_path.string()));
  return values;
}

}  // namespace

void OccupancyDataset::read_training_set(const std::filesystem::path& directory) {
  for (const std::filesystem::path& object_directory : list_directory(directory / "object")) {
    if (!std::filesystem::is_directory(object_directory)) continue;
    Image<Rgb> image =
        resize_image(read_photo(object_directory / "img_choy2016" / "000.jpg"), {kImageSize, kImageSize});
    images.push_back(1 - at::from_blob(image.pixels.data(), {1, kImageSize, kImageSize, 3}, at::kByte) / 255.0);
    const std::vector positions =
        read_npz_prefix<float>(object_directory / "points.npz", "points.npy", 3UL * kPointCount);
    const std::vector packed_occupancy =
        read_npz_prefix<std::uint8_t>(object_directory / "points.npz", "occupancies.npy", kPointCount / 8);
    std::vector<float> occupancy(kPointCount);
    for (int i = 0; i < kPointCount; ++i)
      occupancy[i] = static_cast<float>((packed_occupancy[i / 8] >> (7 - (i % 8))) % 2);
    points.push_back(at::cat({make_tensor_view(positions, {1, -1, 3}), make_tensor_view(occupancy, {1, -1, 1})}, 2));
  }
}

OccupancyNetwork::OccupancyNetwork()
    : parameters_(make_tensor_options(DeviceChoice::kAuto), 0),
      latent_projection_(parameters_, "code", 16 * kEncoderWidths.back(), kHiddenWidth),
      input_layer_(parameters_, "inlet", 3 + (6 * kOctaveCount), kHiddenWidth),
      output_layer_(parameters_, "outlet", kHiddenWidth, 1, 0.3) {
  for (std::size_t i = 1; i < kEncoderWidths.size(); ++i) {
    Convolution::Options layer_options{.domain = ConvolutionDomain::kImage,
                                       .in_channels = kEncoderWidths[i - 1],
                                       .out_channels = kEncoderWidths[i],
                                       .should_downsample = true,
                                       .gain = 1.4};
    encoder_.emplace_back(parameters_, std::format("shrink{}", i), layer_options);
    layer_options.in_channels = layer_options.out_channels;
    layer_options.should_downsample = false;
    encoder_.emplace_back(parameters_, std::format("mix{}", i), layer_options);
  }
  for (const std::string block_name : {"a", "b", "c"}) {
    blocks_.push_back({Linear(parameters_, block_name + ".code", kHiddenWidth, kHiddenWidth),
                       Linear(parameters_, block_name + ".first", kHiddenWidth, kHiddenWidth, 1.4),
                       Linear(parameters_, block_name + ".second", kHiddenWidth, kHiddenWidth, 0.4)});
  }
}

Tensor OccupancyNetwork::compute_logits(const Tensor& images, const Tensor& points) const {
  Tensor image_features = images.to(parameters_.options());
  for (const Convolution& layer : encoder_) image_features = layer(image_features).relu();
  const Tensor latent_code = latent_projection_(image_features.flatten(1)).unsqueeze(1);
  std::vector<Tensor> positional_encoding{points.narrow(2, 0, 3) * 2};
  for (int octave = 0; octave < kOctaveCount; ++octave) {
    const Tensor phase = positional_encoding.front() * std::ldexp(kPi / 2, octave);
    positional_encoding.insert(positional_encoding.end(), {phase.sin(), phase.cos()});
  }
  Tensor features = input_layer_(at::cat(positional_encoding, 2).to(image_features.device()));
  for (const auto& [conditioning_layer, first_layer, second_layer] : blocks_)
    features = features + second_layer((first_layer(features) + conditioning_layer(latent_code)).relu());
  return output_layer_(features.relu()).squeeze(2).to(at::kCPU, at::kFloat) - 2;
}

void OccupancyNetwork::train_on_dataset(const OccupancyDataset& dataset, int step_count, double learning_rate,
                                        Random& random) const {
  Optimizer optimizer(parameters_);
  for (int step = 0; step < step_count; ++step) {
    std::vector<Tensor> images;
    std::vector<Tensor> points;
    for (int i = 0; i < kBatchSize; ++i) {
      const int object_index = random.sample_integer(0, dataset.size() - 1);
      images.push_back(dataset.images[object_index]);
      points.push_back(dataset.points[object_index].narrow(
          1, random.sample_integer(0, OccupancyDataset::kPointCount - kPointsPerSample), kPointsPerSample));
      if (random.sample_bernoulli(0.5)) continue;
      images.back() = images.back().flip(2);
      points.back() = points.back().clone();
      points.back().select(2, 0).neg_();
    }
    const Tensor samples = concatenate_batch(points);
    at::binary_cross_entropy_with_logits(compute_logits(concatenate_batch(images), samples), samples.select(2, 3))
        .backward();
    optimizer.step(learning_rate * std::min((step + 1) / 30.0, 1 - (static_cast<double>(step) / step_count)));
  }
}

double OccupancyNetwork::compute_mean_iou(const OccupancyDataset& dataset) const {
  const c10::NoGradGuard no_gradients;
  double iou_sum = 0;
  for (int i = 0; i < dataset.size(); ++i) {
    const Tensor predicted_occupancy =
        compute_logits(dataset.images[i], dataset.points[i]).sigmoid() > kOccupancyThreshold;
    const Tensor target_occupancy = dataset.points[i].select(2, 3) > 0;
    iou_sum += predicted_occupancy.logical_and(target_occupancy).sum().item<double>() /
               std::max(predicted_occupancy.logical_or(target_occupancy).sum().item<double>(), 1.0);
  }
  return iou_sum / dataset.size();
}

}  // namespace whittle::test
