#pragma once

// Mesh primitives and transforms from which procedural shapes are built. Primitives may intersect each other.

#include "core/geometry/mesh.h"

namespace whittle {

[[nodiscard]] Mesh make_box_mesh(const Eigen::Vector3d& min_corner, const Eigen::Vector3d& max_corner);

/// Returns a box whose edges are rounded with `radius`, clamped to half of its shortest side.
[[nodiscard]] Mesh make_rounded_box(const Eigen::Vector3d& min_corner, const Eigen::Vector3d& max_corner,
                                    double radius);

/// Revolves `profile`, a list of (radius, height) pairs, about z. A `side_count` of 4 gives a square whose half-width
/// is the radius.
[[nodiscard]] Mesh make_lathe_mesh(const std::vector<Eigen::Vector2d>& profile, int side_count = 20);

/// Revolves `profile` about z into a shell of `thickness`, closed at the first point and open at the last.
[[nodiscard]] Mesh make_hollow_lathe(std::vector<Eigen::Vector2d> profile, double thickness, int side_count);

struct CrossSection {
  double radius = 0.02;
  int side_count = 4;
  double taper = 1;  ///< The ratio of the start radius to the end radius.
};

[[nodiscard]] Mesh make_rod(const Eigen::Vector3d& start, const Eigen::Vector3d& end, const CrossSection& section);

/// Returns `mesh` together with its reflection in the plane where coordinate `axis` is zero.
[[nodiscard]] Mesh add_mirrored_copy(Mesh mesh, int axis);

/// Returns `mesh` together with its reflections in x, in y and in both.
[[nodiscard]] Mesh mirror_into_quadrants(Mesh mesh);

/// Returns `copy_count` copies of `element`, rotated about z in equal steps.
[[nodiscard]] Mesh make_radial_array(const Mesh& element, int copy_count);

[[nodiscard]] Mesh translate_mesh(Mesh mesh, const Eigen::Vector3d& offset);

/// Rotates `mesh` by `angle` radians about the line through `pivot` along coordinate `axis`.
[[nodiscard]] Mesh rotate_about_axis(Mesh mesh, const Eigen::Vector3d& pivot, int axis, double angle);

}  // namespace whittle
