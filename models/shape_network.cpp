#include "models/shape_network.h"

#include <ATen/Parallel.h>

#include <format>

#include "core/base/errors.h"

namespace whittle {
namespace {

constexpr int kVolumeWidth = 32;
constexpr std::size_t kMaxLevelCount = 5;  // Each level halves the 32-cell lattice.

std::vector<UResNet::Level> get_body_levels(const NamedTensors& weights) {
  std::vector<UResNet::Level> levels = UResNet::read_levels(weights, "body");
  if (levels.empty()) return {{kVolumeWidth, 1, 1}, {64, 1, 2}, {96, 1, 1}, {96, 1, 1}};
  if (levels.size() > kMaxLevelCount || levels.front().channel_count != kVolumeWidth) {
    throw InputError(std::format(
        "the weights are for another network: body must have 1 to {} levels and begin with {} channels, got {} and {}",
        kMaxLevelCount, kVolumeWidth, levels.size(), levels.front().channel_count));
  }
  return levels;
}

// Returns the results of `get_values` for all `items`, stacked into one tensor on `device`.
template <typename Item, typename ValueGetter>
Tensor make_batch_tensor(const std::vector<Item>& items, const ValueGetter& get_values, at::IntArrayRef shape,
                         at::Device device) {
  std::vector<Tensor> tensors;
  tensors.reserve(items.size());
  for (const Item& item : items)
    tensors.push_back(copy_to_tensor(std::invoke(get_values, item), shape, device).unsqueeze(0));
  return concatenate_batch(tensors);
}

ViewBatch make_view_batch(const std::vector<ShapeState>& states, at::Device device) {
  std::vector<ViewInput> inputs(states.size());
  std::ranges::transform(states, inputs.begin(), make_view_input);
  return {.image = make_batch_tensor(inputs, &ViewInput::image,
                                     {kViewImageSize, kViewImageSize, kViewImageChannelCount}, device),
          .grid_cell_indices = make_batch_tensor(inputs, &ViewInput::grid_cell_indices, {-1}, device),
          .view_cell_indices = make_batch_tensor(inputs, &ViewInput::view_cell_indices, {-1}, device),
          .half_cell_pixel_indices = make_batch_tensor(inputs, &ViewInput::half_cell_pixel_indices, {-1}, device)};
}

}  // namespace

ShapeNetwork::ShapeNetwork(const at::TensorOptions& options, std::uint64_t seed, const NamedTensors& reference_weights)
    : parameters_(options, seed),
      stem_(parameters_, "stem", kVolumeChannelCount, kVolumeWidth),
      spherical_network_(parameters_),
      sphere_projection_(parameters_, "sphere.inlet", SphericalNetwork::kOutputChannelCount, kVolumeWidth, 0.3),
      scribble_module_(parameters_, kVolumeWidth),
      body_(parameters_, "body", ConvolutionDomain::kVolume, get_body_levels(reference_weights)),
      head_(parameters_, "head", kVolumeWidth, SdfDecoder::kChannelCount, 0.3),
      decoder_(parameters_),
      vox2mesh_(parameters_),
      point_module_(parameters_) {}

ShapeNetwork::Input ShapeNetwork::make_input(const std::vector<ShapeState>& states) const {
  const at::Device device = parameters_.options().device();
  const bool is_initial_prediction = states.front().scribbles.empty();
  Input input;
  at::parallel_for(0, is_initial_prediction ? 1 : 2, 1, [&](std::int64_t begin, std::int64_t end) {
    if (begin == 0) {
      input.volume = make_batch_tensor(states, make_volume_input,
                                       {kLatticeSize, kLatticeSize, kLatticeSize, kVolumeChannelCount}, device);
    }
    if (end == 2) input.views = make_view_batch(states, device);
  });
  if (is_initial_prediction) {
    input.sphere = make_batch_tensor(states, make_sphere_input,
                                     {kSphericalMapSize, kSphericalMapSize, kSphereChannelCount}, device);
  }
  return input;
}

ShapeNetwork::Output ShapeNetwork::forward(const Input& input) const {
  Tensor features = stem_(input.volume.to(parameters_.options()).mul_(1.0 / 64));
  Output output;
  if (input.sphere.defined()) {
    output.sphere = spherical_network_.inpaint_map(input.sphere);
    features = features + sphere_projection_(spherical_network_.back_project_map(output.sphere.detach()));
  } else {
    output.views = scribble_module_(features, input.views);
    features = features + output.views->extruded_features;
  }
  output.features = head_(body_(features));
  return output;
}

ShapePrediction ShapeNetwork::decode_prediction(const Output& output, int batch_index, const ShapeState& state) const {
  ShapePrediction prediction{.sdf = decoder_.decode_volume(output.features.detach()[batch_index])};
  if (output.views) {
    Mask mask(kViewImageSize, kViewImageSize);
    make_tensor_view(mask.pixels, {kViewImageSize, kViewImageSize})
        .copy_(output.views->silhouette.detach()[batch_index] > 0);
    prediction.silhouette = {.mask = std::move(mask), .frustum = make_scribble_frustum(state)};
  }
  return prediction;
}

}  // namespace whittle
