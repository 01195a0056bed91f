#include "core/annotation/tools/push_pull.h"

#include <format>

#include "core/annotation/tools/apply_tool.h"
#include "core/annotation/tools/shape_editor.h"
#include "core/annotation/tools/tool_geometry.h"
#include "core/base/errors.h"
#include "core/base/strings.h"

namespace whittle {
namespace {

// In voxels.
constexpr double kMaxFacePickDistance = 4;
constexpr double kFacePlaneTolerance = 1.25;
constexpr float kFaceEdgeMargin = 3;  // Covers the rounded edge, whose normals exclude it from the face.
constexpr float kFaceProbeHeight = 2;
constexpr float kPushSideMargin = 1.5F;  // Keeps a push from leaving slivers of an uneven side wall.

constexpr double kMinFaceNormalCosine = 0.8;
constexpr std::size_t kMinFaceVertexCount = 6;
constexpr int kFootprintImageSize = 256;

// Returns the vertices near `plane`, with normals like its own, that are connected to `seed_index` within `radius`.
std::vector<int> grow_flat_region(const SurfaceMesh& surface, int seed_index, const Plane& plane, double radius) {
  const Points& vertices = surface.mesh.vertices;
  std::vector<int> indices{seed_index};
  std::vector<bool> is_visited(vertices.size());
  is_visited[seed_index] = true;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    for (const int neighbor_index : surface.graph.get_neighbors(indices[i])) {
      if (is_visited[neighbor_index]) continue;
      is_visited[neighbor_index] = true;
      if (plane.absDistance(vertices[neighbor_index]) < kFacePlaneTolerance &&
          surface.normals[neighbor_index].dot(plane.normal()) > kMinFaceNormalCosine &&
          (vertices[neighbor_index] - vertices[seed_index]).norm() < radius)
        indices.push_back(neighbor_index);
    }
  }
  return indices;
}

Eigen::AlignedBox3f compute_swept_face_bounds(const SurfaceMesh& surface, const FlatFace& face, float distance) {
  Eigen::AlignedBox3f bounds =
      compute_bounds(gather_by_index(surface.mesh.vertices, face.vertex_indices)).cast<float>();
  return bounds.extend(bounds.translated(distance * face.plane.normal().cast<float>()));
}

void extrude_face(const SdfVolume& shape, const SurfaceMesh& surface, const FlatFace& face, float distance,
                  ShapeEditor& editor) {
  const Eigen::Hyperplane<float, 3> plane = face.plane.cast<float>();
  const Eigen::Vector3f normal = plane.normal();
  const Eigen::Vector3f tangent = normal.unitOrthogonal();
  const auto to_pixel = [&](const Eigen::Vector3f& point) -> Eigen::Vector2f {
    const Eigen::Vector3f offset = point.array() - kGridCenter;
    return Eigen::Array2f(offset.dot(tangent), offset.dot(normal.cross(tangent))) + (kFootprintImageSize / 2.0F);
  };
  constexpr float kMaxFootprintDistance = kFaceEdgeMargin + kTruncation;
  Image<float> footprint(kFootprintImageSize, kFootprintImageSize, kMaxFootprintDistance);
  for (const int index : face.vertex_indices)
    rasterize_brush_path(footprint, {to_pixel(surface.mesh.vertices[index].cast<float>())}, 0, kMaxFootprintDistance);

  // The prism's outline is the cross-section below the face, minus the walls that rise above it. Its sides are
  // therefore flush with the existing ones.
  const auto compute_prism_distance = [&](const Eigen::Vector3f& point) {
    const float height = plane.signedDistance(point);
    const Eigen::Vector3f base = point - height * normal;
    const Eigen::Vector2f pixel = to_pixel(point);
    const float lateral = sample_bilinear(footprint, pixel.x(), pixel.y(), kMaxFootprintDistance) - kFaceEdgeMargin;
    float below = kTruncation;
    for (const float depth : {0.5F, 1.0F, kFaceProbeHeight})
      below = std::min(below, sample_sdf(shape, base - depth * normal));
    const float above = sample_sdf(shape, base + kFaceProbeHeight * normal);
    if (distance > 0) return std::max({lateral, below, -above - 0.5F, height - distance, -height - 1});
    return std::max({lateral, below - kPushSideMargin, -above, distance - height, height - kFaceProbeHeight});
  };
  Eigen::AlignedBox3f bounds = compute_swept_face_bounds(surface, face, distance);
  bounds = {bounds.min().array() - kFaceEdgeMargin, bounds.max().array() + kFaceEdgeMargin};
  if (distance > 0) {
    editor.add_solid(bounds, compute_prism_distance);
  } else {
    editor.subtract_solid(bounds, compute_prism_distance);
  }
}

}  // namespace

std::optional<FlatFace> find_flat_face(const SurfaceMesh& surface, const Eigen::Vector3d& point) {
  if (surface.mesh.empty()) return std::nullopt;
  const Points& vertices = surface.mesh.vertices;
  const int seed_index = find_nearest_point_index(vertices, point);
  if ((vertices[seed_index] - point).norm() > kMaxFacePickDistance) return std::nullopt;
  FlatFace face{.plane = Plane(surface.normals[seed_index], vertices[seed_index]), .vertex_indices = {}};
  // The plane is refitted as the region grows, because a single vertex normal is noisy.
  for (const double radius : {4, 8, 16, 32, 256, 256}) {
    face.vertex_indices = grow_flat_region(surface, seed_index, face.plane, radius);
    face.plane = fit_oriented_plane(gather_by_index(vertices, face.vertex_indices), face.plane.normal());
  }
  if (face.vertex_indices.size() < kMinFaceVertexCount) return std::nullopt;
  return face;
}

ShapeState apply_tool(const ShapeState& state, const PushPull& push_pull, const std::optional<Plane>& mirror) {
  validate_tool_position("at", push_pull.at, state.grid);
  validate_tool_length("the magnitude of distance", std::abs(push_pull.distance_m), state.grid);
  const SurfaceMesh surface = extract_surface(*state.shape);
  const Eigen::Affine3d voxel_from_world = state.grid.voxel_from_world();
  const std::optional<FlatFace> picked_face = find_flat_face(surface, voxel_from_world * push_pull.at);
  if (!picked_face) {
    throw InputError(std::format("there is no flat face within {} voxels of point [{}]", kMaxFacePickDistance,
                                 join_values(push_pull.at, ", ")));
  }
  // Both faces are found in the original shape, so that one that spans the mirror plane moves only once.
  std::vector<FlatFace> faces{*picked_face};
  if (mirror) {
    const auto mirrored_face = find_flat_face(surface, voxel_from_world * (make_reflection(*mirror) * push_pull.at));
    if (mirrored_face && std::ranges::count(picked_face->vertex_indices, mirrored_face->vertex_indices.front()) == 0)
      faces.push_back(*mirrored_face);
  }
  const auto distance = static_cast<float>(push_pull.distance_m / state.grid.voxel_m);
  Eigen::AlignedBox3f required_bounds;
  for (const FlatFace& face : faces) {
    if (distance > 0) required_bounds.extend(compute_swept_face_bounds(surface, face, distance));
  }
  ShapeEditor editor(state, required_bounds);
  const SdfVolume shape = reinitialize_distances(*state.shape);
  for (const FlatFace& face : faces) extrude_face(shape, surface, face, distance, editor);
  return std::move(editor).commit();
}

}  // namespace whittle
