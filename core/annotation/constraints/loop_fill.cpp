#include "core/annotation/constraints/loop_fill.h"

#include "core/annotation/constraints/add_stroke_solver.h"
#include "core/geometry/morphology.h"

namespace whittle {
namespace {

constexpr float kMaxLoopGapRadius = 2;  // In pixels.

}  // namespace

std::optional<Image<float>> find_enclosed_regions(const Image<float>& stroke_distance) {
  if (std::ranges::min(stroke_distance.pixels) > 0) return std::nullopt;
  Mask background_mask(stroke_distance.width, stroke_distance.height);
  std::ranges::transform(stroke_distance.pixels, background_mask.pixels.begin(),
                         [](float distance) { return distance > kMaxLoopGapRadius ? 1 : 0; });
  const auto is_on_border = [&](const Eigen::Vector2i& p) {
    return p.minCoeff() == 0 || p.x() == stroke_distance.width - 1 || p.y() == stroke_distance.height - 1;
  };
  std::optional<Image<float>> distance;
  for (const PixelComponent& component : find_pixel_components(background_mask)) {
    if (std::ranges::any_of(component.pixels, is_on_border)) continue;
    if (!distance)
      distance = Image<float>(stroke_distance.width, stroke_distance.height, StrokeDistanceMaps::kMaxDistance);
    for (const Eigen::Vector2i& pixel : component.pixels) {
      const bool is_near_stroke = stroke_distance(pixel.x(), pixel.y()) < kMaxLoopGapRadius + 1;
      rasterize_brush_path(*distance, {pixel.cast<float>()}, kMaxLoopGapRadius + 1,
                           is_near_stroke ? StrokeDistanceMaps::kMaxDistance : -kMaxLoopGapRadius);
    }
  }
  return distance;
}

StrokeDistanceMaps fill_enclosed_regions(StrokeDistanceMaps stroke_distances) {
  for (Image<float>* stroke_distance : {&stroke_distances.add, &stroke_distances.erase}) {
    if (const std::optional<Image<float>> enclosed_distance = find_enclosed_regions(*stroke_distance)) {
      std::ranges::transform(stroke_distance->pixels, enclosed_distance->pixels, stroke_distance->pixels.begin(),
                             std::ranges::min);
    }
  }
  return stroke_distances;
}

void fill_stroke_loops(const ShapeState& state, const ViewFrustum& frustum, const Mask& silhouette,
                       SdfVolume& prediction) {
  const std::optional<Image<float>> enclosed_distance =
      find_enclosed_regions(rasterize_strokes(state.scribbles.back()->strokes, frustum).add);
  if (!enclosed_distance) return;
  AddStrokeConstraint constraint{.frustum = frustum,
                                 .stroke_distance = std::make_shared<Image<float>>(*enclosed_distance),
                                 .pixels = find_stroke_pixels(*enclosed_distance)};
  std::erase_if(constraint.pixels, [&](const Eigen::Vector2i& pixel) { return silhouette(pixel.x(), pixel.y()) == 0; });
  satisfy_add_constraint(constraint, SdfVolume(prediction), state.evidence->free_space, *state.constraints.erased_sdf,
                         prediction);
}

}  // namespace whittle
