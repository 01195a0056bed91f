#include "core/synthesis/primitives.h"
#include "core/synthesis/shape_generator.h"

namespace whittle {
namespace {

// Maps the circular sections of `mesh` to superellipses with `exponent`, and scales y by `aspect_ratio`.
Mesh make_superelliptic(Mesh mesh, double exponent, double aspect_ratio) {
  for (Eigen::Vector3d& vertex : mesh.vertices) {
    const double norm = std::pow(vertex.head<2>().array().abs().pow(exponent).sum(), 1 / exponent);
    if (norm > 0) vertex.head<2>() *= vertex.head<2>().norm() / norm;
    vertex.y() *= aspect_ratio;
  }
  return mesh;
}

// Returns the profile of a wall from `base_radius` to `radius`: straight if `curve_exponent` is 1, convex if larger.
std::vector<Eigen::Vector2d> make_basin_profile(double base_radius, double radius, double height,
                                                double curve_exponent) {
  std::vector<Eigen::Vector2d> profile;
  for (const double t : {0.0, 0.06, 0.16, 0.32, 0.55, 0.78, 1.0}) {
    profile.emplace_back(std::lerp(radius, base_radius, std::pow(1 - t, curve_exponent)), t * height);
  }
  return profile;
}

Mesh make_mug_handle(Random& random, double radius, double height) {
  constexpr int kSegmentCount = 8;
  const double handle_depth = height * random.sample_uniform(0.25, 0.4);
  const double half_height = height * random.sample_uniform(0.22, 0.36);
  const CrossSection section{.radius = random.sample_uniform(0.004, 0.007), .side_count = 8};
  const auto compute_point = [&](double segment) {
    const double angle = kPi * segment / kSegmentCount;
    return Eigen::Vector3d(radius - 0.002 + (handle_depth * std::sin(angle)), 0,
                           (0.55 * height) - (half_height * std::cos(angle)));
  };
  Mesh mesh;
  for (int i = 0; i < kSegmentCount; ++i)
    append_mesh(mesh, make_rod(compute_point(i - 0.15), compute_point(i + 1.15), section));
  return mesh;
}

}  // namespace

Mesh make_bin(Random& random) {
  const double radius = random.sample_uniform(0.1, 0.22);
  const double height = radius * random.sample_uniform(1.4, 3.8);
  const std::vector<Eigen::Vector2d> profile{{radius * random.sample_uniform(0.72, 1), 0}, {radius, height}};
  Mesh mesh = make_hollow_lathe(profile, random.sample_uniform(0.004, 0.012), 32);
  if (random.sample_bernoulli(0.2))
    append_mesh(mesh, make_lathe_mesh({{radius * 1.04, height - 0.02}, {radius * 1.04, height + 0.015}}, 32));
  if (random.sample_bernoulli(0.45)) return mesh;
  return make_superelliptic(std::move(mesh), random.sample_uniform(4, 20), random.sample_uniform(0.6, 1));
}

Mesh make_mug(Random& random) {
  const double radius = random.sample_uniform(0.035, 0.05);
  const double height = random.sample_uniform(0.07, 0.12);
  const double base_radius = radius * (random.sample_bernoulli(0.5) ? 1 : random.sample_uniform(0.6, 1));
  Mesh mesh = make_hollow_lathe(make_basin_profile(base_radius, radius, height, random.sample_uniform(2, 5)),
                                random.sample_uniform(0.003, 0.005), 28);
  if (random.sample_bernoulli(0.85)) append_mesh(mesh, make_mug_handle(random, radius, height));
  return mesh;
}

Mesh make_bowl(Random& random) {
  const double radius = random.sample_uniform(0.07, 0.15);
  return make_hollow_lathe(make_basin_profile(radius * random.sample_uniform(0.35, 0.7), radius,
                                              radius * random.sample_uniform(0.2, 1.1), random.sample_uniform(1, 3)),
                           random.sample_uniform(0.003, 0.007), 32);
}

Mesh make_sink(Random& random) {
  const double radius = random.sample_uniform(0.2, 0.32);
  const double depth = random.sample_uniform(0.12, 0.2);
  const double aspect_ratio = random.sample_uniform(0.65, 0.9);
  const Mesh basin = make_hollow_lathe(make_basin_profile(0.5 * radius, radius, depth, random.sample_uniform(2, 6)),
                                       random.sample_uniform(0.02, 0.045), 28);
  Mesh mesh = make_superelliptic(basin, random.sample_uniform(2, 8), aspect_ratio);
  const double rear_y = radius * aspect_ratio;
  append_mesh(mesh, make_rounded_box({-0.85 * radius, rear_y - 0.05, 0.4 * depth},
                                     {0.85 * radius, rear_y + 0.06, depth}, 0.015));
  append_mesh(mesh, make_rod({0, rear_y + 0.01, depth - 0.01}, {0, rear_y + 0.01, depth + 0.12},
                             {.radius = 0.018, .side_count = 8}));
  append_mesh(mesh, make_rod({0, rear_y + 0.01, depth + 0.1}, {0, rear_y - 0.12, depth + 0.09},
                             {.radius = 0.013, .side_count = 8}));
  if (random.sample_bernoulli(0.4)) return mesh;
  const double height = random.sample_uniform(0.62, 0.72);
  mesh = translate_mesh(std::move(mesh), {0, 0, height});
  append_mesh(mesh, translate_mesh(make_lathe_mesh({{0.12, 0}, {0.08, 0.4 * height}, {0.1, height + 0.01}}, 16),
                                   {0, 0.4 * rear_y, 0}));
  return mesh;
}

Mesh make_toilet(Random& random) {
  const double radius = random.sample_uniform(0.17, 0.2);
  const double aspect_ratio = random.sample_uniform(1.15, 1.4);
  const double rim_height = random.sample_uniform(0.38, 0.44);
  Mesh bowl = translate_mesh(make_hollow_lathe(make_basin_profile(0.5 * radius, radius, 0.22, 2.5), 0.045, 24),
                             {0, 0, rim_height - 0.22});
  append_mesh(bowl,
              make_lathe_mesh({{radius * random.sample_uniform(0.55, 0.8), 0}, {0.55 * radius, rim_height - 0.2}}, 24));
  const bool is_lid_closed = random.sample_bernoulli(0.55);
  if (is_lid_closed)
    append_mesh(bowl, make_lathe_mesh({{radius, rim_height - 0.005}, {radius, rim_height + 0.03}}, 24));
  Mesh mesh = make_superelliptic(std::move(bowl), random.sample_uniform(2, 3), aspect_ratio);
  const double rear_y = radius * aspect_ratio;
  append_mesh(mesh, make_rounded_box({-0.11, 0.5 * rear_y, 0}, {0.11, rear_y + 0.12, rim_height - 0.15}, 0.03));
  append_mesh(mesh,
              make_rounded_box({-0.14, rear_y - 0.04, rim_height - 0.18}, {0.14, rear_y + 0.15, rim_height}, 0.03));
  if (!is_lid_closed) {
    append_mesh(
        mesh, make_rounded_box({-radius, rear_y - 0.04, rim_height - 0.01}, {radius, rear_y, rim_height + 0.42}, 0.02));
  }
  const double half_width = random.sample_uniform(0.18, 0.25);
  const Eigen::Vector3d tank_max_corner(half_width, rear_y + random.sample_uniform(0.16, 0.22),
                                        rim_height + random.sample_uniform(0.3, 0.42));
  if (random.sample_bernoulli(0.85)) {
    append_mesh(mesh, make_rounded_box({-half_width, rear_y, rim_height - 0.02}, tank_max_corner,
                                       random.sample_uniform(0.01, 0.05)));
  }
  return mesh;
}

Mesh make_bathtub(Random& random) {
  const double radius = random.sample_uniform(0.35, 0.42);
  const double height = random.sample_uniform(0.42, 0.6);
  const double exponent = random.sample_uniform(2.5, 8);
  const double aspect_ratio = random.sample_uniform(1.9, 2.4);
  const std::vector<Eigen::Vector2d> profile =
      make_basin_profile(0.65 * radius, radius, height, random.sample_uniform(2, 5));
  Mesh mesh =
      make_superelliptic(make_hollow_lathe(profile, random.sample_uniform(0.03, 0.07), 32), exponent, aspect_ratio);
  if (random.sample_bernoulli(0.45)) return mesh;
  // A built-in bathtub has flat side panels.
  const Mesh apron = make_hollow_lathe({{radius + 0.02, 0}, {radius + 0.02, height}}, 0.06, 32);
  append_mesh(mesh, make_superelliptic(apron, exponent + 3, aspect_ratio));
  return mesh;
}

}  // namespace whittle
