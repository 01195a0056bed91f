#include "core/synthesis/primitives.h"

#include "core/base/random.h"
#include "core/geometry/rotation.h"

namespace whittle {
namespace {

// Connects consecutive rings of `side_count` vertices into a tube, and caps both ends.
Mesh loft_rings(Points ring_vertices, int side_count) {
  Mesh mesh{.vertices = std::move(ring_vertices), .faces = {}};
  const int last_ring_start = static_cast<int>(mesh.vertices.size()) - side_count;
  for (int ring_start = 0; ring_start < last_ring_start; ring_start += side_count) {
    for (int i = 0; i < side_count; ++i) {
      const int a = ring_start + i;
      const int b = ring_start + ((i + 1) % side_count);
      mesh.faces.insert(mesh.faces.end(), {{a, b, b + side_count}, {a, b + side_count, a + side_count}});
    }
  }
  // The caps are triangle strips, because fans have long triangles whose bounding boxes overlap.
  for (int low_index = 0, high_index = side_count - 1; high_index - low_index > 1;) {
    const bool should_advance_low = (high_index - low_index) % 2 == 0;
    const int next_index = should_advance_low ? low_index + 1 : high_index - 1;
    mesh.faces.insert(mesh.faces.end(),
                      {{low_index, high_index, next_index},
                       {last_ring_start + low_index, last_ring_start + next_index, last_ring_start + high_index}});
    (should_advance_low ? low_index : high_index) = next_index;
  }
  return mesh;
}

}  // namespace

Mesh make_box_mesh(const Eigen::Vector3d& min_corner, const Eigen::Vector3d& max_corner) {
  Points ring_vertices;
  for (const double z : {min_corner.z(), max_corner.z()}) {
    ring_vertices.insert(ring_vertices.end(), {{min_corner.x(), min_corner.y(), z},
                                               {max_corner.x(), min_corner.y(), z},
                                               {max_corner.x(), max_corner.y(), z},
                                               {min_corner.x(), max_corner.y(), z}});
  }
  return loft_rings(std::move(ring_vertices), 4);
}

Mesh make_rounded_box(const Eigen::Vector3d& min_corner, const Eigen::Vector3d& max_corner, double radius) {
  if (radius <= 0) return make_box_mesh(min_corner, max_corner);
  constexpr int kArcVertexCount = 4;  // Per quarter circle.
  const Eigen::Vector3d half_size = (max_corner - min_corner).cwiseAbs() / 2;
  radius = std::min(radius, half_size.minCoeff());
  const auto compute_arc_angle = [](int step) {
    return kPi / 2 * (step - static_cast<int>(step / kArcVertexCount)) / (kArcVertexCount - 1);
  };
  Points ring_vertices;
  for (int ring_index = 0; ring_index < 2 * kArcVertexCount; ++ring_index) {
    for (int i = 0; i < 4 * kArcVertexCount; ++i) {
      const int quadrant = i / kArcVertexCount;
      const Eigen::Array3d corner_sign(quadrant % 3 == 0 ? 1 : -1, quadrant < 2 ? 1 : -1,
                                       ring_index < kArcVertexCount ? -1 : 1);
      const double ring_radius = std::sin(compute_arc_angle(ring_index));
      const Eigen::Array3d normal(ring_radius * std::cos(compute_arc_angle(i)),
                                  ring_radius * std::sin(compute_arc_angle(i)),
                                  -std::cos(compute_arc_angle(ring_index)));
      ring_vertices.emplace_back((min_corner + max_corner).array() / 2 + corner_sign * (half_size.array() - radius) +
                                 radius * normal);
    }
  }
  return loft_rings(std::move(ring_vertices), 4 * kArcVertexCount);
}

Mesh make_lathe_mesh(const std::vector<Eigen::Vector2d>& profile, int side_count) {
  Points ring_vertices;
  for (const Eigen::Vector2d& point : profile) {
    const double radius = point.x() / std::cos(kPi / side_count);
    for (int i = 0; i < side_count; ++i) {
      const double angle = 2 * kPi * (i + 0.5) / side_count;
      ring_vertices.emplace_back(radius * std::cos(angle), radius * std::sin(angle), point.y());
    }
  }
  return loft_rings(std::move(ring_vertices), side_count);
}

Mesh make_hollow_lathe(std::vector<Eigen::Vector2d> profile, double thickness, int side_count) {
  const double signed_thickness = profile.back().y() > profile.front().y() ? thickness : -thickness;
  const double inner_base_z = profile.front().y() + signed_thickness;
  for (int i = static_cast<int>(profile.size()) - 1; i >= 0; --i) {
    const double height =
        signed_thickness > 0 ? std::max(profile[i].y(), inner_base_z) : std::min(profile[i].y(), inner_base_z);
    profile.emplace_back(std::max(profile[i].x() - thickness, 0.0), height);
  }
  return make_lathe_mesh(profile, side_count);
}

Mesh make_rod(const Eigen::Vector3d& start, const Eigen::Vector3d& end, const CrossSection& section) {
  const Mesh vertical_rod = make_lathe_mesh(
      {{section.radius * section.taper, 0}, {section.radius, (end - start).norm()}}, section.side_count);
  const Eigen::Quaterniond rotation = compute_rotation_from_z(end - start);
  return transform_mesh(vertical_rod, Eigen::Affine3d(Eigen::Translation3d(start) * rotation));
}

Mesh add_mirrored_copy(Mesh mesh, int axis) {
  Mesh reflection = mesh;
  for (Eigen::Vector3d& vertex : reflection.vertices) vertex[axis] = -vertex[axis];
  for (Eigen::Vector3i& face : reflection.faces) face.reverseInPlace();
  append_mesh(mesh, reflection);
  return mesh;
}

Mesh mirror_into_quadrants(Mesh mesh) { return add_mirrored_copy(add_mirrored_copy(std::move(mesh), 0), 1); }

Mesh make_radial_array(const Mesh& element, int copy_count) {
  Mesh mesh;
  for (int i = 0; i < copy_count; ++i)
    append_mesh(mesh, rotate_about_axis(element, Eigen::Vector3d::Zero(), 2, 2 * kPi * i / copy_count));
  return mesh;
}

Mesh translate_mesh(Mesh mesh, const Eigen::Vector3d& offset) {
  return transform_mesh(std::move(mesh), Eigen::Affine3d(Eigen::Translation3d(offset)));
}

Mesh rotate_about_axis(Mesh mesh, const Eigen::Vector3d& pivot, int axis, double angle) {
  const Eigen::AngleAxisd rotation(angle, Eigen::Vector3d::Unit(axis));
  return transform_mesh(std::move(mesh),
                        Eigen::Affine3d(Eigen::Translation3d(pivot) * rotation * Eigen::Translation3d(-pivot)));
}

}  // namespace whittle
