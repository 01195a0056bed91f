#include <format>

#include "core/annotation/tools/apply_tool.h"
#include "core/annotation/tools/shape_editor.h"
#include "core/annotation/tools/tool_geometry.h"
#include "core/base/errors.h"

namespace whittle {
namespace {

constexpr std::size_t kMaxBrushPointCount = 1000;
constexpr int kMinBrushBlurPassCount = 5;
constexpr int kMaxBrushBlurPassCount = 24;
constexpr double kMinFlattenNormalCosine = 0.5;  // Excludes the sides and the back of a panel from the plane fit.

// In voxels.
constexpr float kMinBrushRadius = 2;
constexpr float kMinRodRadius = 1;  // A thinner diagonal rod is not 6-connected.
constexpr int kBrushThicknessRadius = 3;
constexpr float kMinSmoothedHalfThickness = 1.5F;  // Smoothing does not erode a thinner part.
constexpr int kMaxFlattenFillDepth = 4;

// The region of one brush path, in voxels.
struct BrushRegion {
  Points path;
  float radius = 0;
  Eigen::AlignedBox3f bounds;
  VoxelGrid<kGridSize> weights;  // `kFullScale` within half of the radius, and zero beyond the radius.

  [[nodiscard]] float get_weight(const Eigen::Vector3f& point) const {
    return static_cast<float>(weights(round_to_voxel(point))) / kFullScale;
  }
};

float compute_brush_segment_distance(const Eigen::Vector3f& point, const Eigen::Vector3f& start,
                                     const Eigen::Vector3f& end) {
  const Eigen::Vector3f segment = end - start;
  const Eigen::Vector3f offset = point - start;
  return (offset - std::clamp(offset.dot(segment) / std::max(segment.squaredNorm(), 1e-6F), 0.0F, 1.0F) * segment)
      .norm();
}

// Returns `points_m` in voxels, without the closely spaced points, which cost time and barely change the result.
Points make_brush_path(const Points& points_m, const Eigen::Affine3d& voxel_from_world, float radius) {
  Points path;
  for (const Eigen::Vector3d& point_m : points_m) {
    const Eigen::Vector3d point = voxel_from_world * point_m;
    if (path.empty() || &point_m == &points_m.back() || (point - path.back()).norm() >= radius / 4)
      path.push_back(point);
  }
  return path;
}

// Calls `visit(start, end)` for each segment of `path`, after a zero-length segment at its first point.
void for_each_brush_segment(const Points& path, const auto& visit) {
  for (std::size_t i = 0; i < path.size(); ++i)
    visit(Eigen::Vector3f(path[i == 0 ? 0 : i - 1].cast<float>()), Eigen::Vector3f(path[i].cast<float>()));
}

void rasterize_brush_segment(const Eigen::Vector3f& start, const Eigen::Vector3f& end, float radius,
                             BrushRegion& region) {
  const Eigen::AlignedBox3i voxels = get_padded_voxel_bounds(Eigen::AlignedBox3f(start).extend(end), radius);
  if (!voxels.isEmpty()) region.bounds.extend(voxels.cast<float>());
  for_each_voxel(voxels, [&](const Eigen::Vector3i& voxel) {
    const float distance = compute_brush_segment_distance(voxel.cast<float>(), start, end);
    const float ramp = std::clamp(2 * (1 - (distance / radius)), 0.0F, 1.0F);
    const auto weight = static_cast<std::int8_t>(kFullScale * ramp * ramp * (3 - (2 * ramp)));
    region.weights(voxel) = std::max(region.weights(voxel), weight);
  });
}

BrushRegion make_brush_region(const Points& points_m, const Eigen::Affine3d& voxel_from_world, float radius) {
  BrushRegion region;
  region.radius = radius;
  region.path = make_brush_path(points_m, voxel_from_world, radius);
  for_each_brush_segment(region.path, [&](const Eigen::Vector3f& start, const Eigen::Vector3f& end) {
    rasterize_brush_segment(start, end, radius, region);
  });
  return region;
}

// Returns `shape` after `pass_count` passes of the three-tap filter `combine` along each axis, valid near `bounds`.
template <typename Combine>
SdfVolume filter_shape_separably(SdfVolume shape, const Eigen::AlignedBox3f& bounds, int pass_count,
                                 const Combine& combine) {
  const Eigen::AlignedBox3i voxels = get_padded_voxel_bounds(bounds, static_cast<float>(pass_count));
  for (int pass = 0; pass < 3 * pass_count; ++pass) {
    const SdfVolume source = shape;
    const Eigen::Vector3i step = Eigen::Vector3i::Unit(pass % 3);
    for_each_voxel(voxels, [&](const Eigen::Vector3i& voxel) {
      shape(voxel) = encode_distance(combine(decode_distance(source(voxel - step)), decode_distance(source(voxel)),
                                             decode_distance(source(voxel + step))));
    });
  }
  return shape;
}

void smooth_brush_region(const SdfVolume& shape, const BrushRegion& region, ShapeEditor& editor) {
  // Each pass adds a variance of 1/2, so that the blur's standard deviation is proportional to the radius.
  const auto pass_count = static_cast<int>(
      std::clamp<float>(region.radius * region.radius / 3, kMinBrushBlurPassCount, kMaxBrushBlurPassCount));
  const SdfVolume blurred = filter_shape_separably(shape, region.bounds, pass_count,
                                                   [](float a, float b, float c) { return (a + (2 * b) + c) / 4; });
  const SdfVolume local_minimum = filter_shape_separably(shape, region.bounds, kBrushThicknessRadius,
                                                         [](float a, float b, float c) { return std::min({a, b, c}); });
  editor.update_distances(region.bounds, [&](const Eigen::Vector3f& point, float distance) {
    const Eigen::Vector3i voxel = round_to_voxel(point);
    const float max_erosion = std::max(-decode_distance(local_minimum(voxel)) - kMinSmoothedHalfThickness, 0.0F);
    const float target = std::min(decode_distance(blurred(voxel)), decode_distance(shape(voxel)) + max_erosion);
    return std::lerp(distance, target, region.get_weight(point));
  });
}

// Returns the plane of the surface in `region` that faces the same way as the surface nearest to its path.
std::optional<Plane> fit_brush_plane(const SurfaceMesh& surface, const BrushRegion& region) {
  Points points;
  Points normals;
  for (std::size_t i = 0; i < surface.mesh.vertices.size(); ++i) {
    if (region.get_weight(surface.mesh.vertices[i].cast<float>()) == 0) continue;
    points.push_back(surface.mesh.vertices[i]);
    normals.push_back(surface.normals[i]);
  }
  if (points.empty()) return std::nullopt;
  Eigen::Vector3d normal = Eigen::Vector3d::Zero();
  for (const Eigen::Vector3d& point : region.path) normal += normals[find_nearest_point_index(points, point)];
  std::optional<Plane> plane;
  for (int iteration = 0; iteration < 3; ++iteration) {
    normal.normalize();
    Points front_points;
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (normals[i].dot(normal) > kMinFlattenNormalCosine) front_points.push_back(points[i]);
    }
    if (front_points.empty()) break;
    plane = fit_oriented_plane(front_points, normal);
    normal = plane->normal();
  }
  return plane;
}

void flatten_brush_region(const SdfVolume& shape, const Plane& plane, const BrushRegion& region, ShapeEditor& editor) {
  const Eigen::Vector3f normal = plane.normal().cast<float>();
  editor.update_distances(region.bounds, [&](const Eigen::Vector3f& point, float distance) {
    const float weight = region.get_weight(point);
    if (weight == 0) return distance;
    // Sweeping the shape along the normal fills dents, but changes neither its back face nor its outline.
    float swept_distance = distance;
    for (int depth = 1; depth <= kMaxFlattenFillDepth; ++depth)
      swept_distance = std::min(swept_distance, sample_sdf(shape, point - static_cast<float>(depth) * normal));
    const auto height = static_cast<float>(plane.signedDistance(point.cast<double>()));
    return std::lerp(distance, std::max(swept_distance, height), weight);
  });
}

// Returns false, and changes nothing, if `region` contains no surface to which `mode` applies.
bool apply_brush_mode(BrushMode mode, const SdfVolume& shape, const SurfaceMesh& surface, const BrushRegion& region,
                      ShapeEditor& editor) {
  const auto is_in_region = [&](const Eigen::Vector3d& vertex) { return region.get_weight(vertex.cast<float>()) > 0; };
  if (std::ranges::none_of(surface.mesh.vertices, is_in_region)) return false;
  if (mode == BrushMode::kSmooth) smooth_brush_region(shape, region, editor);
  if (mode == BrushMode::kFlatten) {
    const std::optional<Plane> plane = fit_brush_plane(surface, region);
    if (!plane) return false;
    flatten_brush_region(shape, *plane, region, editor);
  }
  editor.lock_voxels(region.bounds,
                     [&](const Eigen::Vector3f& point, float /*distance*/) { return region.get_weight(point) > 0; });
  return true;
}

// Calls `visit(start, end, radius, bounds)` for each capsule of `rod` and its reflection, in the voxels of `grid`.
void for_each_rod_capsule(const SurfaceBrush& rod, const GridTransform& grid, const std::optional<Plane>& mirror,
                          const auto& visit) {
  const float radius = std::max(static_cast<float>(rod.radius_m / grid.voxel_m), kMinRodRadius);
  for (const Eigen::Affine3d& voxel_from_world : make_mirrored_transforms(grid, mirror)) {
    for_each_brush_segment(make_brush_path(rod.points, voxel_from_world, radius), [&](const Eigen::Vector3f& start,
                                                                                      const Eigen::Vector3f& end) {
      visit(start, end, radius,
            Eigen::AlignedBox3f(start.cwiseMin(end).array() - radius, start.cwiseMax(end).array() + radius));
    });
  }
}

ShapeState add_rod(const ShapeState& state, const SurfaceBrush& rod, const std::optional<Plane>& mirror) {
  Eigen::AlignedBox3f required_bounds;
  for_each_rod_capsule(rod, state.grid, mirror,
                       [&](const Eigen::Vector3f& /*start*/, const Eigen::Vector3f& /*end*/, float /*radius*/,
                           const Eigen::AlignedBox3f& bounds) { required_bounds.extend(bounds); });
  // The grid grows first, because the minimum radius depends on the final voxel size.
  const ShapeState grown_state = grow_grid_for_tool(state, required_bounds);
  ShapeEditor editor(grown_state);
  for_each_rod_capsule(
      rod, grown_state.grid, mirror,
      [&](const Eigen::Vector3f& start, const Eigen::Vector3f& end, float radius, const Eigen::AlignedBox3f& bounds) {
        editor.add_solid(bounds, [&](const Eigen::Vector3f& point) {
          return compute_brush_segment_distance(point, start, end) - radius;
        });
      });
  return std::move(editor).commit();
}

}  // namespace

ShapeState apply_tool(const ShapeState& state, const SurfaceBrush& brush, const std::optional<Plane>& mirror) {
  if (brush.points.empty() || brush.points.size() > kMaxBrushPointCount)
    throw InputError(std::format("a brush must have 1 to {} points, got {}", kMaxBrushPointCount, brush.points.size()));
  for (const Eigen::Vector3d& point : brush.points) validate_tool_position("each brush point", point, state.grid);
  validate_tool_length("radius", brush.radius_m, state.grid);
  if (brush.mode == BrushMode::kRod) return add_rod(state, brush, mirror);
  const float radius = std::max(static_cast<float>(brush.radius_m / state.grid.voxel_m), kMinBrushRadius);
  const SurfaceMesh surface = extract_surface(*state.shape);
  const SdfVolume shape = reinitialize_distances(*state.shape);
  ShapeEditor editor(state);
  bool is_applied = false;  // Refers to the last path, which is the unreflected one.
  for (const Eigen::Affine3d& voxel_from_world : make_mirrored_transforms(state.grid, mirror)) {
    is_applied =
        apply_brush_mode(brush.mode, shape, surface, make_brush_region(brush.points, voxel_from_world, radius), editor);
  }
  if (!is_applied) {
    throw InputError(
        std::format("the brush covers no suitable surface: its points must be within radius ({} m) of one side of the "
                    "shape",
                    brush.radius_m));
  }
  return std::move(editor).commit();
}

}  // namespace whittle
