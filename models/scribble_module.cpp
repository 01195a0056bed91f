#include "models/scribble_module.h"

#include <ATen/ops/cat.h>

#include "models/network_inputs.h"

namespace whittle {
namespace {

constexpr int kPooledChannelCount = 8;  // The channel count that is exchanged between the volume and the views.
constexpr int kViewFeatureWidth = 32;
constexpr int kHalfCellsPerCell = 8;

// Rearranges `subpixels`, four channels at half resolution, into one channel at full resolution.
Tensor apply_pixel_shuffle(const Tensor& subpixels) {
  constexpr int kHalfImageSize = kViewImageSize / 2;
  return subpixels.view({-1, kHalfImageSize, kHalfImageSize, 2, 2})
      .transpose(2, 3)
      .reshape({-1, kViewImageSize, kViewImageSize});
}

}  // namespace

ScribbleModule::ScribbleModule(ParameterStore& parameters, int channel_count)
    : channel_reduction_(parameters, "scribble.reduce", channel_count, kPooledChannelCount),
      image_stem_(parameters, "scribble.picture_stem",
                  {.domain = ConvolutionDomain::kImage,
                   .in_channels = kViewImageChannelCount,
                   .out_channels = kViewFeatureWidth,
                   .should_downsample = true}),
      pooled_stem_(parameters, "scribble.pooled_stem", kPooledChannelCount, kViewFeatureWidth, 0.5),
      encoder_(parameters, "scribble.encoder", ConvolutionDomain::kImage,
               {{kViewFeatureWidth, 1, 1}, {48, 1, 1}, {64, 1, 1}, {64, 1, 1}}),
      silhouette_head_(parameters, "scribble.silhouette_head", kViewFeatureWidth, 4, 0.5),
      front_head_(parameters, "scribble.front_head",
                  {.domain = ConvolutionDomain::kImage,
                   .in_channels = kViewFeatureWidth,
                   .out_channels = kPooledChannelCount + 1,
                   .should_downsample = true,
                   .gain = 0.5}),
      side_stem_(parameters, "scribble.side_stem", 3 * kPooledChannelCount, kViewFeatureWidth),
      side_network_(parameters, "scribble.side", ConvolutionDomain::kImage,
                    {{kViewFeatureWidth, 1, 0}, {48, 1, 0}, {48, 1, 0}}),
      side_head_(parameters, "scribble.side_head", kViewFeatureWidth, kPooledChannelCount + 1, 0.5),
      extrusion_(parameters, "scribble.extrusion", kPooledChannelCount + kHalfCellsPerCell, channel_count, 0.5) {}

ScribbleModule::Output ScribbleModule::operator()(const Tensor& features, const ViewBatch& view) const {
  constexpr int kDepthAxis = 1;
  constexpr int kRowAxis = 2;
  constexpr int kColumnAxis = 3;
  // Single precision up to the extrusion, because the CPU pools and scatters it faster than bfloat16.
  const Tensor view_features = gather_spatial(channel_reduction_(features).to(at::kFloat), view.grid_cell_indices)
                                   .view({-1, kLatticeSize, kLatticeSize, kLatticeSize, kPooledChannelCount});
  const auto max_pool_axis = [&](int axis) { return view_features.amax(axis); };

  const Tensor encoded = encoder_(image_stem_(view.image.to(features.dtype())) +
                                  upsample_nearest(pooled_stem_(max_pool_axis(kDepthAxis))));
  const Tensor silhouette = apply_pixel_shuffle(silhouette_head_(encoded)).to(at::kFloat);
  const Tensor front_output = front_head_(encoded).to(at::kFloat).unsqueeze(kDepthAxis);
  const Tensor front_features = front_output.narrow(-1, 0, kPooledChannelCount);
  const Tensor attention = front_output.narrow(-1, kPooledChannelCount, 1);

  // A side view's input is its max-pooled features, its attention-pooled features, and the attention-pooled front view.
  const auto make_side_input = [&](int axis) {
    const Tensor weights = attention.softmax(axis);
    const Tensor attended_front = (front_features * weights).sum(axis).expand({-1, kLatticeSize, -1, -1});
    return at::cat({max_pool_axis(axis), (view_features * weights).sum(axis), attended_front}, -1).unsqueeze(1);
  };
  const Tensor side_inputs = at::cat({make_side_input(kColumnAxis), make_side_input(kRowAxis)}, 1).flatten(0, 1);
  const Tensor side_outputs = side_head_(side_network_(side_stem_(side_inputs))).to(at::kFloat).unflatten(0, {-1, 2});
  const Tensor side_features = side_outputs.narrow(-1, 0, kPooledChannelCount);

  const Tensor combined_features = front_features + side_features.select(1, 0).unsqueeze(kColumnAxis) +
                                   side_features.select(1, 1).unsqueeze(kRowAxis);
  const Tensor lattice_features = gather_spatial(combined_features, view.view_cell_indices);
  const Tensor half_cell_silhouette =
      gather_spatial(silhouette.detach().sigmoid().unsqueeze(-1), view.half_cell_pixel_indices);
  const Tensor extruded_features = extrusion_(
      at::cat({lattice_features, half_cell_silhouette.view({-1, kLatticeCellCount, kHalfCellsPerCell})}, -1));
  return {.extruded_features = extruded_features.view_as(features),
          .silhouette = silhouette,
          .side_silhouettes = side_outputs.select(-1, kPooledChannelCount)};
}

}  // namespace whittle
