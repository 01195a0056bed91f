#include "core/annotation/constraints/hysteresis.h"

#include <cstring>

#include "core/annotation/constraints/loop_fill.h"
#include "core/base/parallel.h"

namespace whittle {
namespace {

constexpr int kHysteresisBlockWidth = 16;
constexpr float kHysteresisPixelPitch = 2;
constexpr float kHysteresisFalloffRadius = 32;  // Voxels from the new strokes over which suppression rises from zero.

// Returns the weight in [0, 1] that scales the thresholds at each pixel of `frustum`.
Image<float> compute_hysteresis_weights(const Scribble& scribble, const ViewFrustum& frustum) {
  StrokeDistanceMaps stroke_distances = fill_enclosed_regions(rasterize_strokes(scribble.strokes, frustum));
  std::ranges::transform(
      stroke_distances.add.pixels, stroke_distances.erase.pixels, stroke_distances.add.pixels.begin(),
      [&](float add_distance, float erase_distance) {
        return std::clamp(kHysteresisPixelPitch * std::min(add_distance, erase_distance) / kHysteresisFalloffRadius,
                          0.0F, 1.0F);
      });
  return std::move(stroke_distances.add);
}

// Processes `kHysteresisBlockWidth` voxels in each of the four rows that share the half-resolution row of `first_cell`.
void apply_hysteresis_to_block(const Eigen::Vector3i& first_cell, const ViewFrustum& frustum,
                               const Image<float>& weights, const HysteresisOptions& options, const SdfVolume& shape,
                               SdfVolume& prediction) {
  const auto get_row = [&](auto& volume, int row_index) {
    return &volume(2 * first_cell + Eigen::Vector3i(0, row_index % 2, row_index / 2));
  };
  const auto is_unchanged = [&](int row_index) {
    return std::memcmp(get_row(prediction, row_index), get_row(shape, row_index), kHysteresisBlockWidth) == 0;
  };
  if (std::ranges::all_of(std::array{0, 1, 2, 3}, is_unchanged)) return;  // Most blocks are empty in both volumes.
  using FloatRow = Eigen::Array<float, kHysteresisBlockWidth, 1>;
  using QuantizedRow = Eigen::Array<std::int8_t, kHysteresisBlockWidth, 1>;
  FloatRow threshold_scales;
  for (int x = 0; x < kHysteresisBlockWidth; x += 2) {
    const Eigen::Vector3f projected = frustum.project(get_half_cell_center(first_cell + Eigen::Vector3i(x / 2, 0, 0)));
    threshold_scales[x] = threshold_scales[x + 1] =
        kStepsPerVoxel * sample_bilinear(weights, projected.x(), projected.y(), 1);
  }
  for (int row_index = 0; row_index < 4; ++row_index) {
    auto quantized_distances = QuantizedRow::Map(get_row(prediction, row_index));
    const FloatRow change =
        quantized_distances.cast<float>() - QuantizedRow::Map(get_row(shape, row_index)).cast<float>();
    const FloatRow suppressed_change =
        change.min(options.removal_threshold * threshold_scales).max(-options.addition_threshold * threshold_scales);
    quantized_distances =
        (quantized_distances.cast<float>() - (options.strength * suppressed_change).rint()).cast<std::int8_t>();
  }
}

}  // namespace

void apply_hysteresis(const ShapeState& state, const HysteresisOptions& options, SdfVolume& prediction) {
  const ViewFrustum frustum(state.scribbles.back()->view, state.grid, kGridSize, kHysteresisPixelPitch);
  const Image<float> weights = compute_hysteresis_weights(*state.scribbles.back(), frustum);
  parallel_for(HalfResolutionVolume::kSize, 1, [&](std::size_t z, std::size_t /*end*/) {
    for (int y = 0; y < HalfResolutionVolume::kSize; ++y) {
      for (int x = 0; x < HalfResolutionVolume::kSize; x += kHysteresisBlockWidth / 2)
        apply_hysteresis_to_block({x, y, static_cast<int>(z)}, frustum, weights, options, *state.shape, prediction);
    }
  });
}

}  // namespace whittle
