#include "models/vox2mesh.h"

#include <ATen/Parallel.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>

#include "core/geometry/surface_patches.h"

namespace whittle {
namespace {

constexpr int kSurfaceFeatureCount = 32;  // Per vertex, and also per patch.
constexpr int kVertexNetworkWidth = 32;
constexpr double kMaxRefinementDisplacement = 2;

// The SDF gradient is below 1 where the prediction is uncertain, so SDF samples encode both geometry and confidence.
class SurfaceInput {
 public:
  SurfaceInput(const ShapeState& state, const SurfaceMesh& surface, const SurfacePatches& patches)
      : state_(state), surface_(surface), patches_(patches) {}

  void write_vertex_features(int vertex_index, float* output) const {
    const int patch_index = patches_.vertex_patch_indices[vertex_index];
    const Eigen::Vector3f position = surface_.mesh.vertices[vertex_index].cast<float>();
    const Eigen::Vector3f normal = surface_.normals[vertex_index].cast<float>();
    const Eigen::Vector3f laplacian =
        4 * (compute_neighbor_mean(surface_.graph, surface_.mesh.vertices, vertex_index).cast<float>() - position);
    const Eigen::Vector3f patch_offset = position - patches_.centers[patch_index].cast<float>();
    for (int axis = 0; axis < 3; ++axis) {
      *output++ = 2 * normal[axis];
      *output++ = (2 * std::abs(normal[axis])) - 1;
      *output++ = laplacian[axis];
      *output++ = patch_offset[axis];
      for (const float offset : {-2.0F, 2.0F})
        *output++ = sample_shape_distance(position + offset * Eigen::Vector3f::Unit(axis));
    }
    for (const float offset : {-3.0F, -1.6F, -0.7F, 0.8F, 2.5F})
      *output++ = sample_shape_distance(position + offset * normal);
    for (const float offset : {-1.2F, 1.2F}) {
      *output++ = sample_observed_surface(position + offset * normal);
      *output++ = sample_free_space(position + offset * normal);
    }
    *output++ = 2 * sample_free_space(position);
    *output++ = 2 * laplacian.dot(normal);
    *output++ = 4 * patch_offset.dot(patches_.normals[patch_index].cast<float>());
    *output++ = 6 * (1 - static_cast<float>(surface_.normals[vertex_index].dot(patches_.normals[patch_index])));
    *output = (kFullScale - static_cast<float>((*state_.constraints.erased_sdf)(round_to_voxel(position)))) / 64;
  }

  void write_patch_features(int patch_index, float* output) const {
    const Eigen::Vector3f position = patches_.centers[patch_index].cast<float>();
    const Eigen::Vector3f normal = patches_.normals[patch_index].cast<float>();
    const Eigen::Vector3f laplacian =
        compute_neighbor_mean(patches_.adjacency, patches_.centers, patch_index).cast<float>() - position;
    for (int axis = 0; axis < 3; ++axis) {
      *output++ = laplacian[axis];
      *output++ = (position[axis] - kGridCenter) / 32;
      for (const float offset : {-10.0F, -4.5F, 4.5F, 10.0F})
        *output++ = sample_shape_distance(position + offset * Eigen::Vector3f::Unit(axis));
    }
    for (const float offset : {-9.0F, -5.0F, 5.0F}) *output++ = sample_shape_distance(position + offset * normal);
    for (const int axis : {0, 1}) {
      Eigen::Vector3f reflected_position = position;
      reflected_position[axis] = (2 * kGridCenter) - position[axis];
      *output++ = sample_shape_distance(reflected_position);
      *output++ = sample_observed_surface(reflected_position);
    }
    for (const float offset : {-5.0F, -3.0F, 3.0F}) *output++ = sample_observed_surface(position + offset * normal);
    *output++ = sample_free_space(position - 4 * normal);
    *output++ = 2 * laplacian.dot(normal);
    *output++ = 2 * sample_fraction(*state_.constraints.add_stroke_count, position);
    *output = std::log(static_cast<float>(patches_.patch_vertices.get_neighbors(patch_index).size()) / 6);
  }

 private:
  [[nodiscard]] float sample_shape_distance(const Eigen::Vector3f& position) const {
    return sample_sdf(*state_.shape, position) / 2;
  }
  [[nodiscard]] float sample_observed_surface(const Eigen::Vector3f& position) const {
    return 2 * sample_fraction(state_.evidence->surface_density, position);
  }
  [[nodiscard]] float sample_free_space(const Eigen::Vector3f& position) const {
    return sample_fraction(state_.evidence->free_space, position);
  }

  const ShapeState& state_;
  const SurfaceMesh& surface_;
  const SurfacePatches& patches_;
};

template <typename RowWriter>
Tensor make_feature_matrix(int row_count, const RowWriter& write_row) {
  Tensor features = at::empty({compute_padded_row_count(row_count), kSurfaceFeatureCount});
  features.slice(0, row_count).zero_();
  auto* rows = features.data_ptr<float>();
  at::parallel_for(0, row_count, 1024, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) write_row(static_cast<int>(i), rows + (i * kSurfaceFeatureCount));
  });
  return features;
}

}  // namespace

Vox2Mesh::Vox2Mesh(ParameterStore& parameters)
    : options_(parameters.options()),
      patch_network_(parameters, "vox2mesh.coarse",
                     {.in_channels = 2 * kSurfaceFeatureCount,
                      .hidden_channels = 64,
                      .block_count = 5,
                      .out_channels = kVertexNetworkWidth}),
      vertex_network_(parameters, "vox2mesh.fine",
                      {.in_channels = kSurfaceFeatureCount,
                       .hidden_channels = kVertexNetworkWidth,
                       .block_count = 3,
                       .out_channels = 3}) {}

Tensor Vox2Mesh::operator()(const ShapeState& state, const SurfaceMesh& surface) const {
  const at::Device device = options_.device();
  const int vertex_count = surface.graph.size();
  SurfacePatches patches = make_patches(surface);
  const SurfaceInput input(state, surface, patches);
  const Tensor vertex_features =
      make_feature_matrix(vertex_count, std::bind_front(&SurfaceInput::write_vertex_features, &input)).to(options_);
  const Tensor patch_features =
      make_feature_matrix(patches.adjacency.size(), std::bind_front(&SurfaceInput::write_patch_features, &input))
          .to(options_);
  const Tensor pooled_features = GraphTensor(patches.patch_vertices, device).aggregate_neighbor_mean(vertex_features);
  const Tensor context =
      patch_network_(at::cat({patch_features, pooled_features}, 1), GraphTensor(patches.adjacency, device));

  patches.vertex_patch_indices.resize(compute_padded_row_count(vertex_count));
  const Tensor patch_indices = make_tensor_view(patches.vertex_patch_indices, {-1}).to(device, at::kLong);
  const Tensor output =
      vertex_network_(vertex_features, GraphTensor(surface.graph, device), context.index_select(0, patch_indices));
  return (output.narrow(0, 0, vertex_count).to(at::kFloat) / 5).tanh() * kMaxRefinementDisplacement;
}

}  // namespace whittle
