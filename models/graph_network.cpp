#include "models/graph_network.h"

#include <ATen/ops/embedding_bag.h>
#include <ATen/ops/from_blob.h>

#include <bit>
#include <format>

namespace whittle {

std::int64_t compute_padded_row_count(std::size_t node_count) {
  const std::size_t granularity = std::max<std::size_t>(256, std::bit_floor(node_count) / 8);
  return static_cast<std::int64_t>((node_count + granularity - 1) / granularity * granularity);
}

GraphTensor::GraphTensor(const Graph& graph, at::Device device) {
  std::vector<int> row_offsets = graph.offsets;
  row_offsets.resize(compute_padded_row_count(graph.size()) + 1, graph.offsets.back());
  row_offsets_ = copy_to_tensor(row_offsets, {-1}, device);
  neighbor_indices_ = copy_to_tensor(graph.neighbors, {std::ssize(graph.neighbors)}, device);
}

Tensor GraphTensor::aggregate_neighbor_mean(const Tensor& features) const {
  constexpr int kSumMode = 0;  // Unlike the mean mode, the sum mode has a vectorized kernel.
  const Tensor sums =
      std::get<0>(at::embedding_bag(features, neighbor_indices_, row_offsets_, false, kSumMode, false, {}, true));
  return sums.mul_(row_offsets_.diff().clamp_min_(1).reciprocal().to(features.dtype()).unsqueeze(1));
}

GraphNetwork::GraphNetwork(ParameterStore& parameters, const std::string& name, const Options& options)
    : input_layer_(parameters, name + ".inlet", options.in_channels, options.hidden_channels, 1.4),
      output_layer_(parameters, name + ".outlet", options.hidden_channels, options.out_channels, 0) {
  for (int i = 0; i < options.block_count; ++i) {
    const auto make_linear = [&](const char* layer_name, double gain) {
      return Linear(parameters, std::format("{}.block{}.{}", name, i, layer_name), options.hidden_channels,
                    options.hidden_channels, gain);
    };
    blocks_.push_back({.self_linear = make_linear("own", 1),
                       .neighbor_linear = make_linear("neighbours", 1),
                       .first_node_linear = options.should_broadcast_first_node
                                                ? std::optional(make_linear("first", 0.3))
                                                : std::nullopt,
                       .output_linear = make_linear("mix", 0.4)});
  }
}

Tensor GraphNetwork::operator()(const Tensor& input, const GraphTensor& graph, const Tensor& context) const {
  Tensor features = input_layer_(input);
  if (context.defined()) features.add_(context);
  features = relu_inplace(features);
  for (const Block& block : blocks_) {
    const Tensor hidden =
        block.self_linear(features).add_(block.neighbor_linear(graph.aggregate_neighbor_mean(features)));
    if (block.first_node_linear) hidden.add_((*block.first_node_linear)(features.narrow(0, 0, 1)));
    features = block.output_linear(relu_inplace(hidden)).add_(features);
  }
  return output_layer_(features);
}

Points to_points(const Tensor& rows, std::size_t point_count) {
  Points points(point_count);
  const std::int64_t row_count = std::ssize(points);
  at::from_blob(points.data(), {row_count, 3}, at::kDouble)
      .copy_(rows.detach().narrow(0, 0, row_count).nan_to_num(0, 0, 0));
  return points;
}

Tensor to_tensor(const Points& points, at::Device device) {
  return at::from_blob(const_cast<Eigen::Vector3d*>(points.data()), {std::ssize(points), 3}, at::kDouble)
      .to(device, at::kFloat);
}

}  // namespace whittle
