#include "core/annotation/tools/section_plane.h"
#include "core/geometry/morphology.h"

namespace whittle {
namespace {

// In pixels, which have the size of a voxel.
constexpr float kMinGrownRadius = 1.5F;
constexpr float kGrowthOffset = 0.5F;
constexpr float kGrownWallThickness = 2.5F;
constexpr std::size_t kMaxGrownPointCount = 500;  // Bounds the time; such a long stroke fills its region anyway.
constexpr float kGrowthFactor = 1.3F;

// Returns the rotation from pixel offsets to the projection of the grid axis that is most nearly in `plane`.
Eigen::Matrix2f compute_section_axes(const SectionPlane& plane) {
  int axis = 0;
  plane.normal().cwiseAbs().minCoeff(&axis);
  const Eigen::Vector2f x =
      (plane.project(Eigen::Vector3f::Unit(axis)) - plane.project(Eigen::Vector3f::Zero())).head<2>().normalized();
  return Eigen::Matrix2f{{x.x(), x.y()}, {-x.y(), x.x()}};
}

// Sets `distance` to its minimum with the signed distance to `stroke`, drawn with a larger, square brush along `axes`.
void rasterize_square_brush(const Stroke& stroke, const ViewFrustum& frustum, const Eigen::Matrix2f& axes,
                            Image<float>& distance) {
  const auto radius = static_cast<float>(stroke.width * frustum.pixels_per_plane_unit() / 2);
  if (stroke.is_lasso || !stroke.pressures.empty() || radius < kMinGrownRadius ||
      stroke.points.size() > kMaxGrownPointCount)
    return;
  const float half_side = (kGrowthFactor * radius) + kGrowthOffset;
  // A nearly straight stroke becomes one rectangle, and any other one rectangle for each segment.
  std::vector<Eigen::AlignedBox2f> boxes;
  Eigen::AlignedBox2f path_bounds;
  Eigen::Vector2f position = axes * frustum.to_pixel(stroke.points.front());
  for (const Eigen::Vector2d& point : stroke.points) {
    const Eigen::Vector2f target = axes * frustum.to_pixel(point);
    boxes.push_back(Eigen::AlignedBox2f(position).extend(target));
    path_bounds.extend(position = target);
  }
  if (path_bounds.sizes().minCoeff() < radius) boxes = {path_bounds};
  for (int y = 0; y < distance.height; ++y) {
    for (int x = 0; x < distance.width; ++x) {
      const Eigen::Vector2f point = axes * Eigen::Vector2i(x, y).cast<float>();
      if (path_bounds.exteriorDistance(point) > (2 * half_side) + kTruncation) continue;
      for (const Eigen::AlignedBox2f& box : boxes) {
        distance(x, y) =
            std::min(distance(x, y), (box.min() - point).cwiseMax(point - box.max()).maxCoeff() - half_side);
      }
    }
  }
}

}  // namespace

Image<float> grow_erase_strokes(const SdfVolume& shape, const SectionPlane& plane, const StrokeDistanceMaps& maps,
                                const std::vector<Stroke>& strokes) {
  const int size = plane.frustum().size();
  Image<float> distance(size, size, StrokeDistanceMaps::kMaxDistance);
  const Eigen::Matrix2f axes = compute_section_axes(plane);
  for (const Stroke& stroke : strokes) {
    if (stroke.mode == StrokeMode::kErase) rasterize_square_brush(stroke, plane.frustum(), axes, distance);
  }
  // An outer wall remains, except near the openings: the exterior pixels that a stroke nearly reaches.
  Mask solid_mask(size, size);
  Mask closed_mask(size, size);
  for (int y = 0; y < size; ++y) {
    for (int x = 0; x < size; ++x) {
      solid_mask(x, y) = sample_sdf(shape, plane.get_point({x, y})) < 0 ? 1 : 0;
      closed_mask(x, y) = solid_mask(x, y) != 0 || maps.erase(x, y) >= kGrownWallThickness ? 1 : 0;
    }
  }
  const Image<float> exterior_distance = compute_distance_transform(solid_mask);
  const Image<float> opening_distance = compute_distance_transform(closed_mask);
  for (std::size_t i = 0; i < distance.pixels.size(); ++i) {
    const float stroke_distance = maps.erase.pixels[i];
    const float wall_depth = std::min(kGrownWallThickness + 0.5F, opening_distance.pixels[i] - stroke_distance - 1) -
                             exterior_distance.pixels[i];
    distance.pixels[i] = std::min(stroke_distance, std::max({distance.pixels[i], wall_depth, 1 - maps.add.pixels[i]}));
  }
  return distance;
}

}  // namespace whittle
