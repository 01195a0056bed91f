#include "core/synthesis/legs_and_bases.h"
#include "core/synthesis/shape_generator.h"

namespace whittle {
namespace {

std::vector<Eigen::Vector2d> make_sinusoidal_profile(Random& random, double radius, double height) {
  const double phase = random.sample_uniform(0, 2 * kPi);
  const double angular_frequency = random.sample_uniform(1, 6);
  const double amplitude = random.sample_uniform(0, 0.5);
  std::vector<Eigen::Vector2d> profile;
  for (int i = 0; i <= 10; ++i) {
    profile.emplace_back(radius * (1 - amplitude + (amplitude * 0.8 * std::sin(phase + (angular_frequency * i / 10)))),
                         height * i / 10);
  }
  return profile;
}

// Returns a lampshade whose top is at the origin.
Mesh make_lampshade(Random& random, double radius) {
  const double height = radius * random.sample_uniform(0.8, 1.8);
  if (random.sample_bernoulli(0.2))
    return make_rounded_box({-radius, -radius, -2 * radius}, {radius, radius, 0}, radius);
  const double top_radius = radius * random.sample_uniform(0.15, 1);
  const double mid_radius = top_radius + ((radius - top_radius) * random.sample_uniform(0.5, 0.85));
  return make_hollow_lathe({{top_radius, 0}, {mid_radius, -height / 2}, {radius, -height}}, 0.005,
                           random.sample_bernoulli(0.85) ? 20 : 4);
}

Mesh make_random_primitive(Random& random, const Eigen::Vector3d& center, double scale) {
  const auto sample_half_extent = [&] { return scale * std::exp(random.sample_uniform(-2.8, 0)); };
  const Eigen::Vector3d half_size(sample_half_extent(), sample_half_extent(), scale * random.sample_uniform(0.1, 1));
  Mesh primitive =
      random.sample_bernoulli(0.35)
          ? translate_mesh(make_lathe_mesh(make_sinusoidal_profile(random, half_size.x(), 2 * half_size.z()), 16),
                           {0, 0, -half_size.z()})
          : make_rounded_box(-half_size, half_size, random.sample_uniform(-1, 1) * half_size.minCoeff());
  const double angle =
      random.sample_bernoulli(0.7) ? random.sample_integer(0, 1) * kPi / 2 : random.sample_uniform(0, kPi);
  return translate_mesh(
      rotate_about_axis(std::move(primitive), Eigen::Vector3d::Zero(), random.sample_integer(0, 1), angle), center);
}

}  // namespace

Mesh make_lamp(Random& random) {
  const double height =
      random.sample_bernoulli(0.4) ? random.sample_uniform(1.2, 1.8) : random.sample_uniform(0.35, 0.7);
  const double radius = random.sample_uniform(0.09, 0.22);
  const CrossSection pole_section{.radius = random.sample_uniform(0.006, 0.018), .side_count = 8};
  const Mesh shade_mesh = make_lampshade(random, radius);
  const double variant_sample = random.sample_uniform();
  if (variant_sample < 0.15) {
    Mesh pendant = make_lathe_mesh({{0.05, height - 0.03}, {0.05, height}});
    append_mesh(pendant, make_rod({0, 0, height}, {0, 0, height / 2}, pole_section));
    append_mesh(pendant, translate_mesh(shade_mesh, {0, 0, height / 2}));
    return pendant;
  }
  const double base_radius = radius * random.sample_uniform(0.5, 1);
  Mesh mesh = make_lathe_mesh(
      {{base_radius, 0}, {base_radius, 0.02}, {pole_section.radius, random.sample_uniform(0.02, 0.07)}});
  Eigen::Vector3d shade_position(0, 0, height);
  if (variant_sample < 0.45) {
    const Eigen::Vector3d joint_position(0, random.sample_uniform(0, 0.12), height * random.sample_uniform(0.5, 1));
    shade_position.y() = -random.sample_uniform(0.15, 0.4);
    append_mesh(mesh, make_rod({0, 0, 0.01}, joint_position, pole_section));
    append_mesh(mesh, make_rod(joint_position, shade_position, pole_section));
  } else {
    append_mesh(mesh, make_rod({0, 0, 0.01}, shade_position, pole_section));
    if (height < 1 && random.sample_bernoulli(0.5))
      append_mesh(mesh, make_lathe_mesh(make_sinusoidal_profile(random, base_radius, height * 0.55), 16));
  }
  append_mesh(mesh, translate_mesh(rotate_about_axis(shade_mesh, Eigen::Vector3d::Zero(), 0,
                                                     variant_sample < 0.45 ? -random.sample_uniform(0, 0.9) : 0),
                                   shade_position));
  return mesh;
}

Mesh make_screen(Random& random) {
  const double x = random.sample_uniform(0.2, 0.5);
  const double bottom_z = random.sample_uniform(0.04, 0.16);
  const double top_z = bottom_z + (x * random.sample_uniform(1.1, 1.6));
  Mesh mesh = make_box_mesh({-x, -random.sample_uniform(0.015, 0.05), bottom_z}, {x, 0, top_z});
  if (random.sample_bernoulli(0.6)) {
    append_mesh(mesh, make_rounded_box({-x * 0.7, -0.01, bottom_z + 0.03},
                                       {x * 0.7, random.sample_uniform(0.02, 0.2), top_z - 0.04}, 0.02));
  }
  const double stand_half_width = random.sample_uniform(0.02, 0.06);
  append_mesh(mesh, make_box_mesh({-stand_half_width, -0.005, 0}, {stand_half_width, 0.025, (bottom_z + top_z) / 2}));
  append_mesh(mesh, transform_mesh(make_lathe_mesh({{1, 0}, {1, 0.018}}, random.sample_bernoulli(0.5) ? 4 : 20),
                                   Eigen::Affine3d(Eigen::Scaling(x * random.sample_uniform(0.35, 0.6),
                                                                  random.sample_uniform(0.07, 0.13), 1.0))));
  return mesh;
}

Mesh make_vehicle(Random& random) {
  const double x = random.sample_uniform(0.75, 1.2);
  const double y = random.sample_uniform(1.7, 4);
  const double wheel_radius = random.sample_uniform(0.28, 0.5);
  const double body_top_z = wheel_radius * random.sample_uniform(2.2, 3);
  Mesh mesh = make_rounded_box({-x, -y, wheel_radius * 0.7}, {x, y, body_top_z}, random.sample_uniform(0.05, 0.3));
  const double roof_z = body_top_z + random.sample_uniform(0.4, 1.2);
  const double front_y = -y * random.sample_uniform(0.2, 0.9);
  const double rear_y = y * random.sample_uniform(0.3, 1);
  Mesh cabin = make_rounded_box({0.05 - x, front_y, body_top_z - 0.2}, {x - 0.05, rear_y, roof_z},
                                random.sample_uniform(0.05, 0.25));
  const double slope = random.sample_uniform(0, 0.45);
  for (Eigen::Vector3d& vertex : cabin.vertices)
    vertex.y() *= 1 - (slope * (vertex.z() - body_top_z) / (roof_z - body_top_z));
  append_mesh(mesh, cabin);
  const double axle_y = y * random.sample_uniform(0.55, 0.72);
  append_mesh(mesh, mirror_into_quadrants(make_rod({x - 0.25, axle_y, wheel_radius}, {x + 0.03, axle_y, wheel_radius},
                                                   {.radius = wheel_radius, .side_count = 16})));
  return mesh;
}

Mesh make_vessel(Random& random) {
  const double height = random.sample_uniform(0.1, 0.7);
  const std::vector<Eigen::Vector2d> profile = make_sinusoidal_profile(random, 0.2, height);
  const int side_count = random.sample_bernoulli(0.8) ? 24 : 4;
  return random.sample_bernoulli(0.7) ? make_hollow_lathe(profile, random.sample_uniform(0.005, 0.02), side_count)
                                      : make_lathe_mesh(profile, side_count);
}

Mesh make_primitive_assembly(Random& random) {
  Mesh mesh = make_random_primitive(random, Eigen::Vector3d::Zero(), 0.5);
  for (int remaining_count = random.sample_integer(1, 7); remaining_count > 0; --remaining_count) {
    const Eigen::Vector3d attachment_point =
        mesh.vertices[random.sample_integer(0, static_cast<int>(mesh.vertices.size()) - 1)];
    append_mesh(mesh, make_random_primitive(random, attachment_point, 0.4));
  }
  if (random.sample_bernoulli(0.6)) mesh = add_mirrored_copy(std::move(mesh), 0);
  const double min_z = compute_bounds(mesh.vertices).min().z();
  return translate_mesh(std::move(mesh), {0, 0, -min_z});
}

}  // namespace whittle
