#include "tests/support.h"

#include <fstream>
#include <random>

#include "core/base/errors.h"
#include "core/geometry/disjoint_sets.h"
#include "core/geometry/self_intersections.h"

namespace whittle::test {
namespace {

double compute_sphere_distance(const Eigen::Vector3d& point) { return point.norm() - 0.3; }

// Returns a grid of points that covers `straight_stroke`, up to `margin` from its boundary.
std::vector<Eigen::Vector2d> sample_stroke_points(const Stroke& straight_stroke, double margin) {
  const Eigen::Vector2d segment = straight_stroke.points.back() - straight_stroke.points.front();
  const Eigen::Vector2d lateral_offset = segment.unitOrthogonal() * std::max((straight_stroke.width / 2) - margin, 0.0);
  std::vector<Eigen::Vector2d> points;
  for (int i = 0; i <= 12; ++i) {
    for (int j = -4; j <= 4; ++j)
      points.emplace_back(straight_stroke.points.front() + segment * i / 12 + lateral_offset * j / 4);
  }
  return points;
}

}  // namespace

ShapePrediction ConstantPredictor::predict_volume(const ShapeState& state) const {
  SdfVolume volume(kFarOutside);
  const Eigen::Affine3d world_from_voxel = state.grid.world_from_voxel();
  for_each_voxel(get_padded_voxel_bounds(get_grid_interior(2), 0), [&](const Eigen::Vector3i& voxel) {
    volume(voxel) = encode_distance(
        static_cast<float>(compute_distance_m_(world_from_voxel * voxel.cast<double>()) / state.grid.voxel_m));
  });
  return {.sdf = std::move(volume)};
}

std::shared_ptr<const ShapePredictor> make_sphere_predictor() {
  return std::make_shared<ConstantPredictor>(compute_sphere_distance);
}

Annotation make_sphere_annotation() { return make_sdf_annotation(compute_sphere_distance); }

Annotation make_sdf_annotation(const std::function<double(const Eigen::Vector3d&)>& compute_distance_m) {
  Observation observation = make_blank_observation(Eigen::Vector3d::Zero(), kGridSize * kVoxelSizeM);
  observation.surface.points = {{0.3, 0, 0}};
  return {observation, std::make_shared<ConstantPredictor>(compute_distance_m)};
}

View make_orbit_view(double azimuth, double elevation) {
  return {.world_from_camera = make_orbit_pose(Eigen::Vector3d::Zero(), azimuth, elevation)};
}

Scribble make_scribble(const View& view, StrokeMode mode, double width, std::vector<Eigen::Vector2d> points) {
  return {.view = view, .strokes = {{.mode = mode, .width = width, .points = std::move(points)}}};
}

std::vector<bool> compute_point_coverage(const Mesh& mesh, const View& view,
                                         const std::vector<Eigen::Vector2d>& points) {
  std::vector<Eigen::Vector2d> projected_vertices;
  const Mesh camera_mesh = transform_mesh(mesh, view.world_from_camera.inverse());
  for (const Eigen::Vector3d& vertex : camera_mesh.vertices) {
    projected_vertices.push_back(view.intrinsics ? view.intrinsics->project(vertex)
                                                 : Eigen::Vector2d(vertex.x(), -vertex.y()));
  }
  Eigen::AlignedBox2d query_bounds;
  for (const Eigen::Vector2d& point : points) query_bounds.extend(point);
  std::vector<bool> is_covered(points.size());
  for (const Eigen::Vector3i& face : mesh.faces) {
    const Eigen::AlignedBox2d face_bounds = Eigen::AlignedBox2d(projected_vertices[face[0]])
                                                .extend(projected_vertices[face[1]])
                                                .extend(projected_vertices[face[2]]);
    if (!face_bounds.intersects(query_bounds)) continue;
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (is_covered[i] || !face_bounds.contains(points[i])) continue;
      const auto compute_signed_area = [&](int a, int b) {
        const Eigen::Vector2d from = projected_vertices[face[a]] - points[i];
        const Eigen::Vector2d to = projected_vertices[face[b]] - points[i];
        return (from.x() * to.y()) - (from.y() * to.x());
      };
      const Eigen::Array3d edge_values(compute_signed_area(0, 1), compute_signed_area(1, 2), compute_signed_area(2, 0));
      is_covered[i] = (edge_values >= 0).all() || (edge_values <= 0).all();
    }
  }
  return is_covered;
}

bool covers_point(const Mesh& mesh, const View& view, const Eigen::Vector2d& point) {
  return compute_point_coverage(mesh, view, {point})[0];
}

double compute_stroke_compliance(const Mesh& mesh, const Scribble& scribble, double margin, double max_gap) {
  const bool is_add_stroke = scribble.strokes[0].mode == StrokeMode::kAdd;
  const std::vector<Eigen::Vector2d> points = sample_stroke_points(scribble.strokes[0], margin);
  std::vector<bool> is_covered = compute_point_coverage(mesh, scribble.view, points);
  for (std::size_t i = 0; is_add_stroke && max_gap > 0 && i < points.size(); ++i) {
    for (const int axis : {0, 1}) {
      const Eigen::Vector2d gap_offset = Eigen::Vector2d::Unit(axis) * max_gap / 2;
      is_covered[i] = is_covered[i] || (covers_point(mesh, scribble.view, points[i] - gap_offset) &&
                                        covers_point(mesh, scribble.view, points[i] + gap_offset));
    }
  }
  return static_cast<double>(std::ranges::count(is_covered, is_add_stroke)) / static_cast<double>(is_covered.size());
}

std::vector<double> compute_component_volumes(const Mesh& mesh) {
  DisjointSets sets(mesh.vertices.size());
  for (const Eigen::Vector3i& face : mesh.faces) {
    sets.merge_sets(face[0], face[1]);
    sets.merge_sets(face[0], face[2]);
  }
  const std::vector<int> labels = sets.compute_labels();
  std::vector<double> volumes(labels.empty() ? 0 : std::ranges::max(labels) + 1);
  for (const Eigen::Vector3i& face : mesh.faces) {
    volumes[labels[face[0]]] += (mesh.vertices[face[0]] - mesh.vertices[0]).dot(compute_area_normal(mesh, face)) / 6;
  }
  return volumes;
}

testing::AssertionResult is_closed_and_outward_facing(const Mesh& mesh) {
  if (mesh.empty()) return testing::AssertionFailure() << "the mesh is empty";
  std::vector<std::pair<int, int>> forward_edges;
  std::vector<std::pair<int, int>> reversed_edges;
  for (const Eigen::Vector3i& face : mesh.faces) {
    for (int i = 0; i < 3; ++i) {
      forward_edges.emplace_back(face[i], face[(i + 1) % 3]);
      reversed_edges.emplace_back(face[(i + 1) % 3], face[i]);
    }
  }
  std::ranges::sort(forward_edges);
  std::ranges::sort(reversed_edges);
  if (forward_edges != reversed_edges) return testing::AssertionFailure() << "the mesh has a hole";
  if (std::ranges::adjacent_find(forward_edges) != forward_edges.end())
    return testing::AssertionFailure() << "an edge is used twice";
  if (std::ranges::min(compute_component_volumes(mesh)) <= 0)
    return testing::AssertionFailure() << "a component faces inward";
  return testing::AssertionSuccess();
}

testing::AssertionResult has_no_self_intersection(const Mesh& mesh, const GridTransform& grid) {
  const Mesh voxel_mesh = transform_mesh(mesh, grid.voxel_from_world());
  const std::vector<int> face_indices = find_intersecting_faces(voxel_mesh, std::vector(mesh.vertices.size(), true));
  if (face_indices.empty()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << face_indices.size() / 2 << " pairs of faces intersect, the first at voxel "
                                     << voxel_mesh.vertices[mesh.faces[face_indices[0]][0]].transpose();
}

testing::AssertionResult has_no_flipped_face(const Mesh& before, const Mesh& after) {
  const auto flipped_count = std::ranges::count_if(before.faces, [&](const Eigen::Vector3i& face) {
    const Eigen::Vector3d normal = compute_area_normal(before, face);
    const auto compute_squared_edge_length = [&](int corner_index) {
      return (before.vertices[face[corner_index]] - before.vertices[face[0]]).squaredNorm();
    };
    return normal.norm() > 0.011 * std::max(compute_squared_edge_length(1), compute_squared_edge_length(2)) &&
           normal.dot(compute_area_normal(after, face)) <= 0;
  });
  return flipped_count == 0 ? testing::AssertionSuccess()
                            : testing::AssertionFailure() << flipped_count << " faces flipped";
}

testing::AssertionResult throws_input_error(const std::function<void()>& action,
                                            const std::string& expected_substring) {
  try {
    action();
  } catch (const InputError& error) {
    if (std::string(error.what()).contains(expected_substring)) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "expected an error containing \"" << expected_substring
                                       << "\", got: " << error.what();
  }
  return testing::AssertionFailure() << "no InputError was thrown";
}

std::filesystem::path TestDirectory::create_file(const std::string& name, const std::string& bytes) const {
  std::ofstream(*this / name, std::ios::binary) << bytes;
  return *this / name;
}

}  // namespace whittle::test
