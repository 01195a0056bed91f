#include <format>

#include "core/annotation/tools/apply_tool.h"
#include "core/annotation/tools/shape_editor.h"
#include "core/annotation/tools/tool_geometry.h"
#include "core/base/errors.h"
#include "core/geometry/occupancy.h"

namespace whittle {
namespace {

constexpr float kMinPrimitiveHalfExtent = 0.75F;  // In voxels. A thinner solid can fall between the voxel centers.
constexpr double kMaxPrimitiveAxisCosine = 0.01;

// Returns the orthonormal axes of `primitive` in world coordinates, as columns.
Eigen::Matrix3d compute_primitive_axes(const Primitive& primitive, const GridTransform& grid) {
  if (primitive.up) validate_tool_direction("up", *primitive.up);
  const Eigen::Vector3d up = primitive.up.value_or(grid.axes.col(2)).normalized();
  Eigen::Vector3d right = grid.axes.col(std::abs(up.dot(grid.axes.col(0))) < 0.9 ? 0 : 1);
  if (primitive.right) {
    validate_tool_direction("right", *primitive.right);
    right = primitive.right->normalized();
    if (std::abs(right.dot(up)) > kMaxPrimitiveAxisCosine)
      throw InputError(std::format("right must be perpendicular to up, got a cosine of {:.3g}", right.dot(up)));
  }
  Eigen::Matrix3d axes;
  axes.col(1) = up.cross(right).normalized();
  axes.col(0) = axes.col(1).cross(up);
  axes.col(2) = up;
  return axes;
}

// Returns the signed distance from `offset` to the centered, axis-aligned primitive with `half_extents`.
float compute_primitive_distance(PrimitiveKind kind, const Eigen::Array3f& offset, const Eigen::Array3f& half_extents) {
  Eigen::Array3f face_distances = offset.abs() - half_extents;
  if (kind == PrimitiveKind::kCylinder) {
    // The first-order distance to an ellipse, which is exact for a circle.
    const Eigen::Array2f normalized_offset = offset.head<2>() / half_extents.head<2>();
    const float level = normalized_offset.matrix().norm();
    face_distances.x() = level < 1e-4F
                             ? -half_extents.head<2>().minCoeff()
                             : level * (level - 1) / (normalized_offset / half_extents.head<2>()).matrix().norm();
    face_distances.y() = -kTruncation;
  }
  return face_distances.max(0.0F).matrix().norm() + std::min(face_distances.maxCoeff(), 0.0F);
}

// A primitive in the voxels of one grid.
struct VoxelPrimitive {
  Eigen::Vector3f center;
  Eigen::Matrix3f axes;
  Eigen::Vector3f half_extents;

  [[nodiscard]] Eigen::AlignedBox3f compute_bounds() const {
    const Eigen::Vector3f half_size = axes.cwiseAbs() * half_extents;
    return {center - half_size, center + half_size};
  }
};

std::vector<VoxelPrimitive> make_voxel_primitives(const Primitive& primitive, const GridTransform& grid,
                                                  const std::optional<Plane>& mirror) {
  const Eigen::Matrix3d axes = compute_primitive_axes(primitive, grid);
  std::vector<VoxelPrimitive> instances;
  for (const Eigen::Affine3d& voxel_from_world : make_mirrored_transforms(grid, mirror)) {
    instances.push_back(
        {.center = (voxel_from_world * primitive.center).cast<float>(),
         .axes = (voxel_from_world.linear() * axes * grid.voxel_m).cast<float>(),
         .half_extents = (primitive.size_m / (2 * grid.voxel_m)).cast<float>().cwiseMax(kMinPrimitiveHalfExtent)});
  }
  return instances;
}

}  // namespace

ShapeState apply_tool(const ShapeState& state, const Primitive& primitive, const std::optional<Plane>& mirror) {
  validate_tool_position("center", primitive.center, state.grid);
  for (const double length_m : primitive.size_m) validate_tool_length("each element of size", length_m, state.grid);
  Eigen::AlignedBox3f required_bounds;
  for (const VoxelPrimitive& instance : make_voxel_primitives(primitive, state.grid, mirror))
    required_bounds.extend(instance.compute_bounds());
  // The grid grows first, because the minimum thickness depends on the final voxel size.
  const ShapeState grown_state = primitive.is_subtracted ? state : grow_grid_for_tool(state, required_bounds);
  ShapeEditor editor(grown_state);
  for (const VoxelPrimitive& instance : make_voxel_primitives(primitive, grown_state.grid, mirror)) {
    const auto compute_distance = [&](const Eigen::Vector3f& point) {
      const Eigen::Vector3f offset = instance.axes.transpose() * (point - instance.center);
      return compute_primitive_distance(primitive.kind, offset.array(), instance.half_extents.array());
    };
    if (primitive.is_subtracted) {
      editor.subtract_solid(instance.compute_bounds(), compute_distance);
    } else {
      editor.add_solid(instance.compute_bounds(), compute_distance);
    }
  }
  ShapeState edited_state = std::move(editor).commit();
  if (primitive.is_subtracted && !has_removed_voxel(*state.shape, *edited_state.shape))
    throw InputError("the subtracted primitive must intersect the surface of the shape; enclosed cavities are filled");
  return edited_state;
}

ShapeState apply_tool(const ShapeState& state, const PlaneCut& cut, const std::optional<Plane>& mirror) {
  validate_tool_position("point", cut.point, state.grid);
  validate_tool_direction("normal", cut.normal);
  ShapeEditor editor(state);
  for (const Eigen::Affine3d& voxel_from_world : make_mirrored_transforms(state.grid, mirror)) {
    const Eigen::Vector3f origin = (voxel_from_world * cut.point).cast<float>();
    const Eigen::Vector3f normal = (voxel_from_world.linear() * cut.normal.normalized()).normalized().cast<float>();
    editor.update_distances(compute_focus_bounds(state), [&](const Eigen::Vector3f& point, float distance) {
      return std::max(distance, normal.dot(point - origin));
    });
  }
  ShapeState edited_state = std::move(editor).commit();
  if (!has_removed_voxel(*state.shape, *edited_state.shape))
    throw InputError("the cut removes nothing: the plane must intersect the shape");
  if (OccupancyBitmap(*edited_state.shape).compute_bounds().isEmpty())
    throw InputError("the cut would remove the whole shape: normal must point to the part to remove");
  return edited_state;
}

}  // namespace whittle
