#include "ui/shape_change.h"

namespace whittle::ui {
namespace {

constexpr double kMinChangeVoxels = 0.75;
constexpr float kMinDistanceBeyondNeighbors = 1.25F;  // In voxels.

// Returns the signed distance at the voxel-space `point`. A network outputs small values wherever it is uncertain, so
// the magnitude is raised if no surface crosses the neighboring voxels.
float sample_surface_distance(const SdfVolume& shape, const Eigen::Vector3f& point) {
  const float distance = sample_sdf(shape, point);
  if (std::abs(distance) >= kMinDistanceBeyondNeighbors || !get_grid_interior(1).contains(point)) return distance;
  const Eigen::Vector3i center = round_to_voxel(point);
  for (int index = 0; index < 27; ++index) {
    const std::int8_t code =
        shape(center.x() + (index % 3) - 1, center.y() + (index / 3 % 3) - 1, center.z() + (index / 9) - 1);
    if ((code < 0) != (distance < 0)) return distance;
  }
  return std::copysign(kMinDistanceBeyondNeighbors, distance);
}

// Returns how far the surface moved outward from `before` to `after` at each of the world `points`, in meters.
std::vector<double> compute_surface_offsets(const Points& points, const ShapeState& before, const ShapeState& after) {
  std::vector<double> offsets_m(points.size());
  for (const auto& [state, sign] : {std::pair(&before, 1.0), std::pair(&after, -1.0)}) {
    const Eigen::Affine3d voxel_from_world = state->grid.voxel_from_world();
    for (std::size_t i = 0; i < points.size(); ++i) {
      offsets_m[i] += sign * state->grid.voxel_m *
                      sample_surface_distance(*state->shape, (voxel_from_world * points[i]).cast<float>());
    }
  }
  return offsets_m;
}

// Returns the displacement of each vertex along its normal, in meters. The scenes must have the same faces.
std::vector<double> compute_normal_displacements(const RenderScene& before, const RenderScene& after) {
  std::vector<double> offsets_m(after.surface.vertices.size());
  for (std::size_t i = 0; i < offsets_m.size(); ++i) {
    const VertexData::Vertex& vertex = after.surface.vertices[i];
    offsets_m[i] =
        after.observation().grid.side_m() * vertex.normal.dot(vertex.position - before.surface.vertices[i].position);
  }
  return offsets_m;
}

// Appends to `target` the faces of `surface` whose mean offset, divided by the signed `threshold_m`, exceeds 1.
void append_changed_faces(const VertexData& surface, const std::vector<double>& offsets_m, double threshold_m,
                          VertexData& target) {
  for (const Eigen::Vector3i& face : surface.faces) {
    if ((offsets_m[face[0]] + offsets_m[face[1]] + offsets_m[face[2]]) / threshold_m <= 3) continue;
    target.faces.emplace_back(Eigen::Array3i(0, 1, 2) + static_cast<int>(target.vertices.size()));
    for (const int vertex_index : face) target.vertices.push_back(surface.vertices[vertex_index]);
  }
}

}  // namespace

std::shared_ptr<const ShapeChange> compute_shape_change(const RenderScene& before, const RenderScene& after) {
  if (&before.observation() != &after.observation()) return nullptr;
  const double threshold_m = kMinChangeVoxels * after.snapshot.state.grid.voxel_m;
  auto change = std::make_shared<ShapeChange>();
  std::vector<double> offsets_m;
  // A drag moves vertices, and changes neither the faces nor the volume.
  if (before.surface.faces == after.surface.faces) {
    offsets_m = compute_normal_displacements(before, after);
  } else {
    const ShapeState state_before = bake_drags(before.snapshot);
    const ShapeState state_after = bake_drags(after.snapshot);
    append_changed_faces(before.surface,
                         compute_surface_offsets(before.snapshot.mesh->vertices, state_before, state_after),
                         -threshold_m, change->removed);
    offsets_m = compute_surface_offsets(after.snapshot.mesh->vertices, state_before, state_after);
  }
  append_changed_faces(after.surface, offsets_m, threshold_m, change->added);
  append_changed_faces(after.surface, offsets_m, -threshold_m, change->removed);
  return change->added.faces.empty() && change->removed.faces.empty() ? nullptr : change;
}

}  // namespace whittle::ui
