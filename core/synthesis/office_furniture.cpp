#include "core/synthesis/legs_and_bases.h"
#include "core/synthesis/shape_generator.h"

namespace whittle {
namespace {

Mesh make_tube(const Points& path, const CrossSection& section) {
  Mesh mesh;
  for (std::size_t i = 1; i < path.size(); ++i) {
    // Each segment overlaps the next, which closes the outer side of the bend.
    const Eigen::Vector3d overlap = 0.6 * section.radius * (path[i] - path[i - 1]).normalized();
    append_mesh(mesh, make_rod(path[i - 1] - overlap, path[i] + overlap, section));
  }
  return mesh;
}

Mesh make_star_base(Random& random, double top_z) {
  const Eigen::Vector3d spoke_tip(random.sample_uniform(0.25, 0.34), 0, random.sample_uniform(0.065, 0.085));
  const Eigen::Vector3d hub(0, 0, spoke_tip.z() + random.sample_uniform(0, 0.07));
  CrossSection section = sample_cross_section(random, 0.015, 0.027);
  section.taper = random.sample_uniform(0.6, 1);
  Mesh spoke = make_rod(spoke_tip, hub, section);
  const Mesh caster = make_rounded_box({-0.027, -0.022, 0}, {0.027, 0.022, 0.056}, 0.022);
  append_mesh(spoke,
              translate_mesh(rotate_about_axis(caster, Eigen::Vector3d::Zero(), 2, random.sample_uniform(0, kPi)),
                             {spoke_tip.x() - 0.01, 0, 0}));
  append_mesh(spoke,
              make_rod({spoke_tip.x() - 0.01, 0, 0.04}, {spoke_tip.x() - 0.01, 0, spoke_tip.z()}, {.radius = 0.01}));
  Mesh mesh = rotate_about_axis(make_radial_array(spoke, random.sample_bernoulli(0.9) ? 5 : 4), Eigen::Vector3d::Zero(),
                                2, random.sample_bernoulli(0.5) ? kPi / 2 : random.sample_uniform(0, 2 * kPi));
  const double radius = random.sample_uniform(0.022, 0.036);
  const double collar_z = std::lerp(hub.z(), top_z, random.sample_uniform(0.4, 0.8));
  append_mesh(mesh,
              make_lathe_mesh({{radius, hub.z() - 0.03}, {radius, collar_z}, {0.015, collar_z}, {0.015, top_z}}, 10));
  append_mesh(mesh,
              make_box_mesh({-0.08, -0.1, top_z - random.sample_uniform(0.02, 0.06)}, {0.08, 0.12, top_z + 0.01}));
  return mesh;
}

// Returns a vertical padded panel in the plane y = 0, curved forward at its sides, with rounded corners.
Mesh make_contoured_backrest(Random& random, double half_width, double bottom_z, double top_z) {
  constexpr int kRingCount = 9;
  const double half_thickness = random.sample_uniform(0.012, 0.045);
  const double corner_exponent = random.sample_uniform(3, 12);
  const double taper = random.sample_uniform(-0.05, 0.3);
  const double curvature = random.sample_uniform(0, 1.4);
  const double lumbar_depth = random.sample_uniform(0, 0.03);
  std::vector<Eigen::Vector2d> profile;
  for (int ring_index = 0; ring_index < kRingCount; ++ring_index) {
    const double t = -std::cos(kPi * ring_index / (kRingCount - 1));
    profile.emplace_back(std::pow(1 - std::pow(0.97 * std::abs(t), corner_exponent), 1 / corner_exponent), (t + 1) / 2);
  }
  Mesh mesh = make_lathe_mesh(profile, 16);
  for (Eigen::Vector3d& vertex : mesh.vertices) {
    const double x = half_width * vertex.x() * (1 - (taper * vertex.z()));
    const double y = (half_thickness * std::clamp(3 * vertex.y(), -1.0, 1.0)) - (curvature * x * x) -
                     (lumbar_depth * std::sin(kPi * vertex.z()));
    vertex = {x, y, std::lerp(bottom_z, top_z, vertex.z())};
  }
  return mesh;
}

// `seat_corner` is the top corner of the seat, with positive x and y.
Mesh make_office_armrests(Random& random, const Eigen::Vector3d& seat_corner) {
  const double x = seat_corner.x() + random.sample_uniform(0.01, 0.05);
  const double bottom_z = seat_corner.z() - 0.07;
  const double top_z = seat_corner.z() + random.sample_uniform(0.17, 0.26);
  const double half_length = random.sample_uniform(0.1, 0.17);
  const double half_width = random.sample_uniform(0.02, 0.045);
  const CrossSection section = sample_cross_section(random, 0.012, 0.022);
  Mesh arm =
      make_rounded_box({x - half_width, -half_length, top_z - 0.03}, {x + half_width, half_length, top_z}, 0.012);
  const double post_offset_y =
      random.sample_bernoulli(0.55) ? 0 : half_length - 0.02;  // Zero gives a T shape; otherwise a loop.
  append_mesh(arm, add_mirrored_copy(make_tube({{0.1, post_offset_y / 2, bottom_z},
                                                {x, post_offset_y / 2, bottom_z},
                                                {x, post_offset_y, top_z - 0.02}},
                                               section),
                                     1));
  return add_mirrored_copy(std::move(arm), 0);
}

}  // namespace

Mesh make_swivel_chair(Random& random) {
  const Eigen::Vector3d seat_corner(random.sample_uniform(0.21, 0.27), random.sample_uniform(0.21, 0.26),
                                    random.sample_uniform(0.42, 0.56));
  const double underside_z = seat_corner.z() - random.sample_uniform(0.05, 0.1);
  Mesh mesh = make_rounded_box({-seat_corner.x(), -seat_corner.y(), underside_z}, seat_corner,
                               random.sample_uniform(0.02, 0.05));
  append_mesh(mesh, make_star_base(random, underside_z));
  const double bottom_z = seat_corner.z() + (random.sample_bernoulli(0.5) ? -0.02 : random.sample_uniform(0.04, 0.16));
  const double top_z = bottom_z + random.sample_uniform(0.3, 0.68);
  Mesh backrest = make_contoured_backrest(random, seat_corner.x() * random.sample_uniform(0.82, 1.05), bottom_z, top_z);
  const double half_width = random.sample_uniform(0.025, 0.05);
  append_mesh(backrest, make_box_mesh({-half_width, 0, underside_z - 0.03}, {half_width, 0.035, bottom_z + 0.15}));
  append_mesh(backrest,
              make_box_mesh({-half_width, -0.15, underside_z - 0.03}, {half_width, 0.035, underside_z + 0.01}));
  if (random.sample_bernoulli(0.15)) {
    append_mesh(backrest, make_box_mesh({-0.02, 0, top_z - 0.1}, {0.02, 0.025, top_z + 0.08}));
    append_mesh(backrest, make_rounded_box({-0.14, -0.04, top_z + 0.04}, {0.14, 0.02, top_z + 0.18}, 0.03));
  }
  append_mesh(mesh, translate_mesh(rotate_about_axis(backrest, {0, 0, seat_corner.z()}, 0,
                                                     -random.sample_uniform(2, 16) * kDegree),
                                   {0, seat_corner.y(), 0}));
  if (random.sample_bernoulli(0.65)) append_mesh(mesh, make_office_armrests(random, seat_corner));
  return mesh;
}

Mesh make_cantilever_chair(Random& random) {
  const CrossSection tube_section{.radius = random.sample_uniform(0.01, 0.016), .side_count = 8};
  const double x = random.sample_uniform(0.21, 0.28);
  const double y = random.sample_uniform(0.21, 0.27);
  const double z = random.sample_uniform(0.4, 0.46);
  const double top_z = z + random.sample_uniform(0.35, 0.55);
  const double recline_angle = random.sample_uniform(4, 14) * kDegree;
  // With armrests, the frame's horizontal rail is at elbow height instead of seat height.
  const double rail_z = random.sample_bernoulli(0.45) ? z + 0.22 : z;
  const double rear_y = y + (std::tan(recline_angle) * (rail_z - z));
  Mesh mesh = add_mirrored_copy(make_tube({{0, y, tube_section.radius},
                                           {x, y, tube_section.radius},
                                           {x, -y, tube_section.radius},
                                           {x, -y, rail_z},
                                           {x, rear_y, rail_z},
                                           {x, y + (std::tan(recline_angle) * (top_z - z)), top_z}},
                                          tube_section),
                                0);
  append_mesh(mesh, make_rounded_box({-x, -y, z - 0.015}, {x, y, z + random.sample_uniform(0.015, 0.06)}, 0.02));
  const double half_thickness = random.sample_uniform(0.008, 0.03);
  const Mesh backrest = make_rounded_box({-x, y - half_thickness, z + random.sample_uniform(0, 0.2)},
                                         {x, y + half_thickness, top_z}, 0.02);
  append_mesh(mesh, rotate_about_axis(backrest, {0, y, z}, 0, -recline_angle));
  return mesh;
}

Mesh make_pedestal_table(Random& random) {
  const double y = random.sample_uniform(0.3, 0.65);
  const double x = random.sample_bernoulli(0.6) ? y : y * random.sample_uniform(1.3, 2.2);
  const double z = random.sample_bernoulli(0.8) ? random.sample_uniform(0.68, 0.75) : random.sample_uniform(0.4, 1.05);
  Mesh mesh = transform_mesh(
      make_lathe_mesh({{y, z}, {y, z + random.sample_uniform(0.02, 0.045)}}, random.sample_bernoulli(0.6) ? 32 : 4),
      Eigen::Affine3d(Eigen::Scaling(x / y, 1.0, 1.0)));
  const Mesh base = make_pedestal_base(random, {0.7 * y, 0.7 * y, z});
  append_mesh(mesh, x > 1.6 * y ? add_mirrored_copy(translate_mesh(base, {x - (0.8 * y), 0, 0}), 0) : base);
  return mesh;
}

}  // namespace whittle
