#include "core/annotation/tools/section_plane.h"

#include "core/geometry/morphology.h"

namespace whittle {
namespace {

constexpr float kMinSectionFreeSpace = 0.3F;  // About one voxel in front of an observed surface.
constexpr float kPrismDomainMargin = 3;       // In pixels.

// Visits the pixels that are 4-connected to `pixels` in breadth-first order, and appends those for which
// `try_visit(pixel, parent)` returns true.
template <typename TryVisit>
void flood_section_pixels(SectionPixels& pixels, const TryVisit& try_visit) {
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    for (int direction = 0; direction < 4; ++direction) {
      const Eigen::Vector2i neighbor = pixels[i] + Eigen::Vector2i::Unit(direction / 2) * (direction % 2 == 0 ? 1 : -1);
      if (try_visit(neighbor, pixels[i])) pixels.push_back(neighbor);
    }
  }
}

}  // namespace

SectionPlane::SectionPlane(const View& view, const GridTransform& grid) : frustum_(make_stroke_frustum(view, grid)) {
  const Ray ray = frustum_.cast_ray({0, 0});
  normal_ = -ray.step;
  // The camera's x and y axes are the directions of increasing column and row.
  pixel_axes_ = (grid.axes.transpose() * view.world_from_camera.linear().leftCols<2>()).cast<float>();
  const Eigen::Vector3f center = (grid.voxel_from_world() * view.world_from_camera.translation()).cast<float>();
  origin_ = ray.get_point((center - ray.origin).dot(ray.step));
}

std::vector<SectionPixels> find_stroke_regions(const Image<float>& stroke_distance) {
  Mask mask(stroke_distance.width, stroke_distance.height);
  std::ranges::transform(stroke_distance.pixels, mask.pixels.begin(),
                         [](float distance) { return static_cast<std::uint8_t>(distance < 0); });
  std::vector<SectionPixels> regions;
  for (PixelComponent& component : find_pixel_components(std::move(mask)))
    regions.push_back(std::move(component.pixels));
  return regions;
}

SectionPixels find_region_border(const SectionPixels& region, const Image<float>& stroke_distance, float max_distance) {
  Mask is_visited(stroke_distance.width, stroke_distance.height);
  SectionPixels pixels = region;
  flood_section_pixels(pixels, [&](const Eigen::Vector2i& pixel, const Eigen::Vector2i& parent) {
    const float distance = stroke_distance.get_pixel_or(pixel.x(), pixel.y(), -1);
    // The distance must increase, so that the border does not continue around a nearby region.
    if (distance < 0 || distance > max_distance || distance <= stroke_distance(parent.x(), parent.y())) return false;
    return std::exchange(is_visited(pixel.x(), pixel.y()), 1) == 0;
  });
  return {pixels.begin() + std::ssize(region), pixels.end()};
}

float find_crossing_depth(const SdfVolume& shape, const SectionPlane& plane, const Eigen::Vector2i& pixel, int side) {
  float previous_distance = sample_sdf(shape, plane.get_point(pixel));
  for (int step = 1; step < kMaxSectionDepth; ++step) {
    const auto depth = static_cast<float>(step);
    const float distance = sample_sdf(shape, plane.get_point(pixel, kSectionSideSigns[side] * depth));
    if ((distance < 0) != (previous_distance < 0)) return depth - (distance / (distance - previous_distance));
    previous_distance = distance;
  }
  return kMaxSectionDepth;
}

float sample_free_space_distance(const EvidenceVolumes& evidence, const Eigen::Vector3f& point) {
  return 3 * (kMinSectionFreeSpace - sample_fraction(evidence.free_space, point));
}

SectionPrism::SectionPrism(const SectionPlane& plane, const Image<float>& stroke_distance, const SectionPixels& region,
                           const std::vector<PixelExtents>& seeds)
    : plane_(plane), stroke_distance_(stroke_distance), domain_(stroke_distance.width, stroke_distance.height) {
  for (const SectionPixels& pixels : {region, find_region_border(region, stroke_distance, kPrismDomainMargin)}) {
    for (const Eigen::Vector2i& pixel : pixels) domain_(pixel.x(), pixel.y()) = 1;
  }
  extents_.fill(Image<float>(domain_.width, domain_.height));
  Mask is_unassigned = domain_;
  SectionPixels pixels;
  for (const auto& [pixel, extents] : seeds) {
    for (const int side : {0, 1}) extents_[side](pixel.x(), pixel.y()) = extents[side];
    is_unassigned(pixel.x(), pixel.y()) = 0;
    pixels.push_back(pixel);
  }
  flood_section_pixels(pixels, [&](const Eigen::Vector2i& pixel, const Eigen::Vector2i& parent) {
    if (is_unassigned.get_pixel_or(pixel.x(), pixel.y(), 0) == 0) return false;
    is_unassigned(pixel.x(), pixel.y()) = 0;
    for (Image<float>& extents : extents_) extents(pixel.x(), pixel.y()) = extents(parent.x(), parent.y());
    return true;
  });
  for (const Eigen::Vector2i& pixel : region) {
    for (const int side : {0, 1})
      bounds_.extend(plane.get_point(pixel, kSectionSideSigns[side] * extents_[side](pixel.x(), pixel.y())));
  }
}

float SectionPrism::compute_distance(const Eigen::Vector3f& point) const {
  const Eigen::Vector3f projected = plane_.project(point);
  const Eigen::Vector3i pixel = round_to_voxel(projected);
  if (domain_.get_pixel_or(pixel.x(), pixel.y(), 0) == 0) return kTruncation;
  return std::max({sample_bilinear(stroke_distance_, projected.x(), projected.y(), kTruncation),
                   projected.z() - sample_bilinear(extents_[0], projected.x(), projected.y(), 0),
                   -projected.z() - sample_bilinear(extents_[1], projected.x(), projected.y(), 0)});
}

}  // namespace whittle
