#pragma once

#include "core/geometry/graph.h"
#include "models/layers.h"

namespace whittle {

/// A graph adjacency stored on a device. Node feature tensors have one row per node, and are padded to one of a few
/// row counts, because oneDNN compiles a kernel per tensor size.
class GraphTensor {
 public:
  /// The neighbor indices of `graph` may refer to the nodes of another graph.
  GraphTensor(const Graph& graph, at::Device device);

  /// Returns, for each node, the mean of its neighbors' rows of `features`.
  [[nodiscard]] Tensor aggregate_neighbor_mean(const Tensor& features) const;

 private:
  Tensor row_offsets_;
  Tensor neighbor_indices_;
};

/// Returns the row count, including padding, of a feature tensor for `node_count` nodes.
[[nodiscard]] std::int64_t compute_padded_row_count(std::size_t node_count);

/// A graph convolutional network of residual blocks. Its output is zero until it is trained.
class GraphNetwork {
 public:
  struct Options {
    int in_channels;
    int hidden_channels;
    int block_count;
    int out_channels;
    bool should_broadcast_first_node = false;  ///< Every block adds a projection of node 0's features to all nodes.
  };

  GraphNetwork(ParameterStore& parameters, const std::string& name, const Options& options);

  /// `context` is optional, has `hidden_channels` columns, and is added to the features before the first block.
  [[nodiscard]] Tensor operator()(const Tensor& input, const GraphTensor& graph, const Tensor& context = {}) const;

 private:
  struct Block {
    Linear self_linear;
    Linear neighbor_linear;
    std::optional<Linear> first_node_linear;
    Linear output_linear;
  };

  Linear input_layer_;
  std::vector<Block> blocks_;
  Linear output_layer_;
};

/// Converts the first `point_count` rows of the three-column tensor `rows`. Non-finite values become zero.
[[nodiscard]] Points to_points(const Tensor& rows, std::size_t point_count);
[[nodiscard]] Tensor to_tensor(const Points& points, at::Device device);

}  // namespace whittle
