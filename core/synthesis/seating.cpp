#include "core/synthesis/legs_and_bases.h"
#include "core/synthesis/shape_generator.h"

namespace whittle {
namespace {

// Bends `mesh`, which is centered in x, so that its sides move toward -y.
Mesh bend_forward(Mesh mesh, double curvature) {
  for (Eigen::Vector3d& vertex : mesh.vertices) vertex.y() -= curvature * vertex.x() * vertex.x();
  return mesh;
}

Mesh make_padded_backrest(Random& random, const Eigen::Vector3d& seat_corner, double top_z) {
  const double half_width = seat_corner.x() * random.sample_uniform(0.8, 1);
  const double half_thickness = random.sample_uniform(0.008, 0.04);
  const double bottom_z =
      seat_corner.z() +
      (random.sample_bernoulli(0.6) ? -0.03 : random.sample_uniform(0.15, 0.5) * (top_z - seat_corner.z()));
  Mesh backrest;
  if (random.sample_bernoulli(0.5)) {
    backrest = make_rounded_box({-half_width, -half_thickness, bottom_z}, {half_width, half_thickness, top_z},
                                random.sample_uniform(0, 0.04));
  } else {
    constexpr int kStripCount = 6;
    for (int i = 0; i < kStripCount; ++i) {
      append_mesh(backrest, make_box_mesh({half_width * ((2.0 * i / kStripCount) - 1), -half_thickness, bottom_z},
                                          {half_width * ((2.0 * (i + 1) / kStripCount) - 1), half_thickness, top_z}));
    }
    backrest = bend_forward(std::move(backrest), random.sample_uniform(0.3, 1.8));
  }
  const double x = random.sample_bernoulli(0.5) ? 0.015 : half_width * 0.6;
  append_mesh(backrest, add_mirrored_copy(
                            make_rod({x, 0, seat_corner.z() - 0.03}, {x, 0, bottom_z + 0.05}, {.radius = 0.014}), 0));
  return backrest;
}

Mesh make_open_armrests(Random& random, const Eigen::Vector3d& seat_corner) {
  const CrossSection bar_section = sample_cross_section(random, 0.011, 0.024);
  const double x = seat_corner.x() - (bar_section.radius * random.sample_uniform(-0.8, 1));
  const double z = seat_corner.z() + random.sample_uniform(0.17, 0.26);
  const double front_y = -seat_corner.y() * random.sample_uniform(0.4, 0.92);
  const double half_width = random.sample_uniform(bar_section.radius, 0.035);
  Mesh arm = make_rounded_box({x - half_width, front_y - 0.03, z - 0.025}, {x + half_width, seat_corner.y() + 0.02, z},
                              random.sample_uniform(-0.01, 0.012));
  append_mesh(arm, make_rod({x, front_y, seat_corner.z() - 0.03}, {x, front_y, z - 0.01}, bar_section));
  return add_mirrored_copy(std::move(arm), 0);
}

Mesh make_seat_with_backrest(Random& random, const Eigen::Vector3d& seat_corner, double armrest_probability) {
  const double thickness =
      random.sample_bernoulli(0.6) ? random.sample_uniform(0.015, 0.04) : random.sample_uniform(0.04, 0.11);
  const Eigen::Vector3d underside_corner(seat_corner.x(), seat_corner.y(), seat_corner.z() - thickness);
  Mesh mesh = make_rounded_box({-seat_corner.x(), -seat_corner.y(), underside_corner.z()}, seat_corner,
                               random.sample_uniform(-0.03, 0.04));
  if (seat_corner.x() < 0.3 && random.sample_bernoulli(0.12))
    mesh = make_lathe_mesh({{seat_corner.x() * 1.1, underside_corner.z()}, {seat_corner.x() * 1.1, seat_corner.z()}});
  append_mesh(mesh, make_random_base(random, underside_corner));
  const double top_z = seat_corner.z() + random.sample_uniform(0.25, 0.65);
  const Mesh backrest = random.sample_bernoulli(0.6)
                            ? make_railing(random, seat_corner.x(), underside_corner.z(), top_z)
                            : make_padded_backrest(random, seat_corner, top_z);
  const double recline_angle = random.sample_bernoulli(0.25) ? 0 : random.sample_uniform(2, 17) * kDegree;
  append_mesh(mesh, translate_mesh(rotate_about_axis(backrest, {0, 0, seat_corner.z()}, 0, -recline_angle),
                                   {0, seat_corner.y() - 0.02, 0}));
  if (random.sample_bernoulli(armrest_probability)) append_mesh(mesh, make_open_armrests(random, seat_corner));
  return mesh;
}

struct SofaDimensions {
  Eigen::Vector3d seat_corner;  // The maximum corner at seat height, backrest included and arms excluded.
  double ground_clearance_m;
  double back_height_m;
  double back_thickness_m;
  double corner_radius_m;
  int seat_count;
};

Mesh make_sofa_arms(Random& random, const SofaDimensions& dimensions, double width) {
  const double x = dimensions.seat_corner.x();
  const double top_z =
      std::min(dimensions.seat_corner.z() + random.sample_uniform(0.08, 0.32), dimensions.back_height_m);
  const double front_y = -dimensions.seat_corner.y() + random.sample_uniform(-0.02, 0.08);
  Mesh arm = make_rounded_box({x - 0.02, front_y, dimensions.ground_clearance_m},
                              {x + width, dimensions.seat_corner.y(), top_z}, dimensions.corner_radius_m);
  if (random.sample_bernoulli(0.3)) {
    const Eigen::Vector3d roll_start(x + (width * 0.65), front_y, top_z - 0.04);
    append_mesh(arm, make_rod(roll_start, {roll_start.x(), dimensions.seat_corner.y(), roll_start.z()},
                              {.radius = width * 0.7, .side_count = 12}));
  }
  if (dimensions.back_height_m > 0.92 && random.sample_bernoulli(0.6)) {
    const Eigen::Vector3d wing_min_corner(x - 0.02, dimensions.seat_corner.y() - random.sample_uniform(0.25, 0.4),
                                          top_z - 0.1);
    append_mesh(arm, make_rounded_box(wing_min_corner,
                                      {x + std::min(width, 0.08), dimensions.seat_corner.y() + 0.03,
                                       dimensions.back_height_m - 0.03},
                                      dimensions.corner_radius_m));
  }
  return add_mirrored_copy(std::move(arm), 0);
}

Mesh make_sofa_cushions(Random& random, const SofaDimensions& dimensions) {
  const double seat_width = 2 * dimensions.seat_corner.x() / dimensions.seat_count;
  const double backrest_front_y = dimensions.seat_corner.y() - dimensions.back_thickness_m;
  const double radius = random.sample_uniform(0.02, 0.07);
  Mesh seat_cushions = make_rounded_box({0, -dimensions.seat_corner.y() - 0.01, dimensions.seat_corner.z() - 0.15},
                                        {seat_width, backrest_front_y + 0.05, dimensions.seat_corner.z()}, radius);
  if (random.sample_bernoulli(0.5)) {
    const Mesh back_cushion = make_rounded_box(
        {0, backrest_front_y - 0.14, dimensions.seat_corner.z() - 0.02},
        {seat_width, backrest_front_y + 0.03, dimensions.back_height_m + random.sample_uniform(-0.05, 0.12)}, radius);
    append_mesh(seat_cushions, rotate_about_axis(back_cushion, {0, backrest_front_y, dimensions.seat_corner.z()}, 0,
                                                 -random.sample_uniform(4, 16) * kDegree));
  }
  Mesh mesh;
  for (int i = 0; i < dimensions.seat_count; ++i)
    append_mesh(mesh, translate_mesh(seat_cushions, {(i * seat_width) - dimensions.seat_corner.x(), 0, 0}));
  return mesh;
}

}  // namespace

Mesh make_chair(Random& random) {
  const double seat_height =
      random.sample_bernoulli(0.1) ? random.sample_uniform(0.6, 0.78) : random.sample_uniform(0.36, 0.5);
  return make_seat_with_backrest(
      random, {random.sample_uniform(0.18, 0.29), random.sample_uniform(0.19, 0.27), seat_height}, 0.3);
}

Mesh make_stool(Random& random) {
  const double half_width = random.sample_uniform(0.14, 0.22);
  const double underside_z = random.sample_uniform(0.3, 0.78);
  const double top_z = underside_z + random.sample_uniform(0.02, 0.08);
  const bool is_round = random.sample_bernoulli(0.55);
  Mesh mesh = is_round ? make_lathe_mesh({{half_width, underside_z}, {half_width, top_z}})
                       : make_rounded_box({-half_width, -half_width, underside_z}, {half_width, half_width, top_z},
                                          random.sample_uniform(-0.02, 0.03));
  const double base_half_width = is_round ? half_width * 0.75 : half_width;
  append_mesh(mesh, random.sample_bernoulli(0.15)
                        ? make_radial_array(make_rod({half_width, 0, 0}, {base_half_width, 0, underside_z},
                                                     sample_cross_section(random, 0.01, 0.02)),
                                            3)
                        : make_random_base(random, {base_half_width, base_half_width, underside_z}));
  return mesh;
}

Mesh make_bench(Random& random) {
  const Eigen::Vector3d seat_corner(random.sample_uniform(0.5, 1), random.sample_uniform(0.16, 0.28),
                                    random.sample_uniform(0.38, 0.48));
  if (random.sample_bernoulli(0.6)) return make_seat_with_backrest(random, seat_corner, 0.5);
  Mesh mesh = make_rounded_box({-seat_corner.x(), -seat_corner.y(), seat_corner.z()},
                               seat_corner + Eigen::Vector3d(0, 0, random.sample_uniform(0.025, 0.1)),
                               random.sample_uniform(-0.03, 0.03));
  append_mesh(mesh, make_random_base(random, seat_corner));
  return mesh;
}

Mesh make_sofa(Random& random) {
  const int seat_count = random.sample_bernoulli(0.42) ? 1 : random.sample_integer(2, 3);
  const SofaDimensions dimensions{
      .seat_corner = {seat_count * random.sample_uniform(0.23, 0.35), random.sample_uniform(0.32, 0.48),
                      random.sample_uniform(0.38, 0.48)},
      .ground_clearance_m =
          random.sample_bernoulli(0.25) ? 0 : random.sample_uniform(0.03, seat_count == 1 ? 0.27 : 0.18),
      .back_height_m = random.sample_uniform(0.64, seat_count == 1 ? 1.15 : 0.95),
      .back_thickness_m = random.sample_uniform(0.08, 0.24),
      .corner_radius_m = random.sample_uniform(-0.01, 0.08),
      .seat_count = seat_count};
  const double arm_width =
      random.sample_bernoulli(0.15) ? 0 : random.sample_uniform(0.05, seat_count == 1 ? 0.17 : 0.25);
  const auto [x, y, z] = std::array{dimensions.seat_corner.x(), dimensions.seat_corner.y(), dimensions.seat_corner.z()};
  Mesh mesh =
      make_rounded_box({-x, -y, dimensions.ground_clearance_m}, {x, y, z - 0.08}, dimensions.corner_radius_m / 2);
  const double back_half_width = x + (arm_width * random.sample_uniform(0.2, 1));
  const Mesh backrest =
      make_rounded_box({-back_half_width, y - dimensions.back_thickness_m, dimensions.ground_clearance_m + 0.01},
                       {back_half_width, y, dimensions.back_height_m}, dimensions.corner_radius_m);
  append_mesh(mesh, rotate_about_axis(backrest, {0, y, z - 0.1}, 0,
                                      random.sample_bernoulli(0.4) ? 0 : -random.sample_uniform(2, 14) * kDegree));
  append_mesh(mesh, make_sofa_cushions(random, dimensions));
  if (arm_width > 0) append_mesh(mesh, make_sofa_arms(random, dimensions, arm_width));
  if (dimensions.ground_clearance_m > 0)
    append_mesh(mesh, make_short_feet(random, {x + (arm_width * 0.8), y, dimensions.ground_clearance_m + 0.01}));
  if (seat_count == 3 && random.sample_bernoulli(0.25)) {
    append_mesh(mesh, make_rounded_box({x / 3, -y - random.sample_uniform(0.4, 0.9), dimensions.ground_clearance_m},
                                       {x + arm_width, 0, z}, dimensions.corner_radius_m));
  }
  return mesh;
}

Mesh make_bed(Random& random) {
  const double x = random.sample_uniform(0.42, 0.98);
  const double y = random.sample_uniform(0.92, 1.08);
  const double ground_clearance_m = random.sample_bernoulli(0.25) ? 0 : random.sample_uniform(0.06, 0.3);
  const double frame_top_z = ground_clearance_m + random.sample_uniform(0.08, 0.25);
  const double top_z = frame_top_z + (random.sample_bernoulli(0.12) ? 0 : random.sample_uniform(0.06, 0.25));
  Mesh bed_body = make_box_mesh({-x, -y, ground_clearance_m}, {x, y, frame_top_z});
  append_mesh(bed_body, make_rounded_box({0.03 - x, 0.03 - y, frame_top_z - 0.04}, {x - 0.03, y - 0.03, top_z},
                                         random.sample_uniform(0.01, 0.07)));
  if (top_z > frame_top_z && random.sample_bernoulli(0.55)) {
    const Eigen::Vector3d pillow_max_corner(std::min(x - 0.1, 0.7), y - 0.08,
                                            top_z + random.sample_uniform(0.06, 0.14));
    append_mesh(bed_body,
                add_mirrored_copy(
                    make_rounded_box({x > 0.65 ? 0.06 : -0.1, y - 0.5, top_z - 0.03}, pillow_max_corner, 0.07), 0));
  }
  Mesh mesh = bed_body;
  if (ground_clearance_m > 0) append_mesh(mesh, make_short_feet(random, {x, y, ground_clearance_m}));
  const auto make_end_board = [&](double board_height) {
    const double half_thickness = random.sample_uniform(0.015, 0.05);
    return random.sample_bernoulli(0.5)
               ? make_railing(random, x, 0, board_height)
               : make_box_mesh({-x, -half_thickness, ground_clearance_m * random.sample_integer(0, 1)},
                               {x, half_thickness, board_height});
  };
  if (x < 0.6 && random.sample_bernoulli(0.25)) {
    const double bunk_offset_z = random.sample_uniform(0.9, 1.2);
    append_mesh(mesh, translate_mesh(bed_body, {0, 0, bunk_offset_z}));
    append_mesh(mesh, add_mirrored_copy(translate_mesh(make_railing(random, x, top_z + bunk_offset_z - 0.2,
                                                                    top_z + bunk_offset_z + 0.25),
                                                       {0, y, 0}),
                                        1));
    append_mesh(mesh, mirror_into_quadrants(
                          make_rod({x - 0.02, y, 0}, {x - 0.02, y, top_z + bunk_offset_z}, {.radius = 0.03})));
    return mesh;
  }
  if (random.sample_bernoulli(0.9))
    append_mesh(mesh, translate_mesh(make_end_board(top_z + random.sample_uniform(0.2, 0.7)), {0, y, 0}));
  if (random.sample_bernoulli(0.45))
    append_mesh(mesh, translate_mesh(make_end_board(top_z + random.sample_uniform(-0.05, 0.3)), {0, -y, 0}));
  return mesh;
}

}  // namespace whittle
