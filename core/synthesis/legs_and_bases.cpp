#include "core/synthesis/legs_and_bases.h"

namespace whittle {
namespace {

Mesh make_stretchers(Random& random, const Eigen::Vector3d& corner, double radius) {
  const CrossSection bar_section{.radius = radius * random.sample_uniform(0.5, 0.9),
                                 .side_count = random.sample_bernoulli(0.5) ? 4 : 8};
  const auto [x, y, z] = std::array{corner.x(), corner.y(), corner.z()};
  Mesh mesh = add_mirrored_copy(make_rod({x, -y, z}, {x, y, z}, bar_section), 0);
  const int variant_index = random.sample_integer(0, 3);
  const double bar_z = z * random.sample_uniform(0.8, 1.3);
  if (variant_index == 0) append_mesh(mesh, make_rod({-x, 0, z}, {x, 0, z}, bar_section));
  if (variant_index == 1) append_mesh(mesh, add_mirrored_copy(make_rod({-x, y, bar_z}, {x, y, bar_z}, bar_section), 1));
  if (variant_index == 2 && random.sample_bernoulli(0.5))
    append_mesh(mesh, make_rod({-x, y, bar_z}, {x, y, bar_z}, bar_section));
  return mesh;
}

}  // namespace

CrossSection sample_cross_section(Random& random, double min_radius, double max_radius) {
  return {.radius = min_radius * std::pow(max_radius / min_radius, random.sample_uniform()),
          .side_count = random.sample_bernoulli(0.55) ? 4 : 10};
}

Mesh make_four_legs(Random& random, const Eigen::Vector3d& top_corner, CrossSection section) {
  const double inset =
      section.radius +
      (random.sample_bernoulli(0.5) ? 0 : random.sample_uniform(0, 0.22) * top_corner.head<2>().minCoeff());
  const Eigen::Vector3d leg_top(top_corner.x() - inset, top_corner.y() - inset, top_corner.z());
  Eigen::Vector3d leg_bottom(leg_top.x(), leg_top.y(), 0);
  if (random.sample_bernoulli(0.3))
    leg_bottom += top_corner.z() * Eigen::Vector3d(random.sample_uniform(0, 0.18), random.sample_uniform(0, 0.18), 0);
  if (random.sample_bernoulli(0.3)) section.taper = random.sample_uniform(0.5, 0.9);
  Mesh mesh = mirror_into_quadrants(make_rod(leg_bottom, leg_top, section));
  if (random.sample_bernoulli(0.55)) {
    const double apron_bottom_z = top_corner.z() - random.sample_uniform(0.03, 0.1);
    append_mesh(mesh, add_mirrored_copy(make_box_mesh({-leg_top.x(), leg_top.y() - 0.01, apron_bottom_z},
                                                      {leg_top.x(), leg_top.y() + 0.01, top_corner.z()}),
                                        1));
    append_mesh(mesh, add_mirrored_copy(make_box_mesh({leg_top.x() - 0.01, -leg_top.y(), apron_bottom_z},
                                                      {leg_top.x() + 0.01, leg_top.y(), top_corner.z()}),
                                        0));
  }
  const Eigen::Vector3d stretcher_corner = leg_bottom + random.sample_uniform(0.15, 0.55) * (leg_top - leg_bottom);
  if (random.sample_bernoulli(0.3)) {
    append_mesh(mesh, make_stretchers(random, stretcher_corner, section.radius));
  } else if (top_corner.x() > 0.26 && random.sample_bernoulli(0.2)) {
    append_mesh(mesh, make_box_mesh({-stretcher_corner.x(), -stretcher_corner.y(), stretcher_corner.z() - 0.02},
                                    stretcher_corner));
  }
  return mesh;
}

Mesh make_short_feet(Random& random, const Eigen::Vector3d& top_corner) {
  if (random.sample_bernoulli(0.2)) {
    return make_box_mesh({0.03 - top_corner.x(), 0.04 - top_corner.y(), 0},
                         {top_corner.x() - 0.03, top_corner.y(), top_corner.z()});
  }
  CrossSection section = sample_cross_section(random, 0.014, 0.04);
  if (random.sample_bernoulli(0.4)) section.taper = 0.6;
  const double inset = section.radius + random.sample_uniform(0, 0.05);
  const Eigen::Vector3d leg_top(top_corner.x() - inset, top_corner.y() - inset, top_corner.z() + 0.01);
  Mesh mesh = mirror_into_quadrants(make_rod({leg_top.x(), leg_top.y(), 0}, leg_top, section));
  if (top_corner.x() > 0.8 && random.sample_bernoulli(0.25))
    append_mesh(mesh, add_mirrored_copy(make_rod({0, leg_top.y(), 0}, {0, leg_top.y(), leg_top.z()}, section), 1));
  return mesh;
}

Mesh make_pedestal_base(Random& random, const Eigen::Vector3d& top_corner) {
  const double base_radius = std::max(top_corner.head<2>().minCoeff() * random.sample_uniform(0.55, 1.1), 0.18);
  const double column_radius = random.sample_uniform(0.018, 0.06);
  if (random.sample_bernoulli(0.45)) {
    return make_lathe_mesh({{base_radius, 0},
                            {base_radius, 0.02},
                            {column_radius, random.sample_uniform(0.02, 0.15)},
                            {column_radius, top_corner.z()}},
                           random.sample_bernoulli(0.75) ? 20 : 4);
  }
  const bool has_casters = random.sample_bernoulli(0.5);
  const Eigen::Vector3d spoke_tip(base_radius * 1.2, 0, has_casters ? 0.06 : 0.015);
  const Eigen::Vector3d hub(0, 0, spoke_tip.z() + random.sample_uniform(0, 0.12));
  Mesh spoke = make_rod(spoke_tip, hub, sample_cross_section(random, 0.012, 0.025));
  if (has_casters)
    append_mesh(spoke, make_rounded_box({spoke_tip.x() - 0.025, -0.02, 0}, {spoke_tip.x() + 0.025, 0.02, 0.05}, 0.02));
  Mesh mesh = make_radial_array(spoke, has_casters ? 5 : random.sample_integer(3, 4));
  append_mesh(mesh, make_rod(hub, {0, 0, top_corner.z()}, {.radius = column_radius, .side_count = 10}));
  return mesh;
}

Mesh make_end_frames(Random& random, const Eigen::Vector3d& top_corner) {
  const CrossSection bar_section = sample_cross_section(random, 0.01, 0.028);
  const double x =
      (top_corner.x() * (random.sample_bernoulli(0.6) ? 1 : random.sample_uniform(0.7, 1))) - bar_section.radius;
  const double y = top_corner.y() - bar_section.radius;
  const double z = top_corner.z();
  const int variant_index = random.sample_integer(0, 5);
  Mesh end_frame;
  if (variant_index <= 1) {
    end_frame =
        make_box_mesh({x - bar_section.radius, -top_corner.y(), 0}, {x + bar_section.radius, top_corner.y(), z});
  } else if (variant_index == 2) {
    end_frame = add_mirrored_copy(make_rod({x, -y, 0}, {x, y, z}, bar_section), 1);
  } else {
    end_frame = make_rod({x, -y, bar_section.radius}, {x, y, bar_section.radius}, bar_section);
    append_mesh(end_frame, make_rod({x, -y, z - bar_section.radius}, {x, y, z - bar_section.radius}, bar_section));
    if (variant_index == 3) append_mesh(end_frame, add_mirrored_copy(make_rod({x, y, 0}, {x, y, z}, bar_section), 1));
    if (variant_index == 4) append_mesh(end_frame, make_rod({x, -y, 0}, {x, -y, z}, bar_section));
    if (variant_index == 5)
      append_mesh(end_frame, make_box_mesh({x - bar_section.radius, -0.04, 0}, {x + bar_section.radius, 0.04, z}));
  }
  Mesh mesh = add_mirrored_copy(std::move(end_frame), 0);
  const double bar_z = z * random.sample_uniform(0.3, 0.85);
  if (variant_index != 4 && random.sample_bernoulli(0.4))
    append_mesh(mesh, make_box_mesh({-x, -0.012, bar_z - 0.03}, {x, 0.012, bar_z + 0.03}));
  return mesh;
}

Mesh make_random_base(Random& random, const Eigen::Vector3d& top_corner) {
  const double variant_sample = random.sample_uniform();
  if (variant_sample < 0.14 && top_corner.x() < 1.6 * top_corner.y()) return make_pedestal_base(random, top_corner);
  if (variant_sample < 0.3) return make_end_frames(random, top_corner);
  return make_four_legs(random, top_corner, sample_cross_section(random, 0.01, 0.018 + (0.04 * top_corner.x())));
}

Mesh make_railing(Random& random, double half_width, double bottom_z, double top_z) {
  const CrossSection post_section = sample_cross_section(random, 0.011, 0.025);
  const double x = half_width - post_section.radius;
  const double half_thickness = random.sample_uniform(0.007, 0.02);
  const double panel_bottom_z =
      bottom_z + (random.sample_bernoulli(0.3) ? 0 : random.sample_uniform(0.1, 0.6) * (top_z - bottom_z));
  const auto make_board = [&](double min_z, double max_z) {
    return make_box_mesh({-x, -half_thickness, min_z}, {x, half_thickness, max_z});
  };
  Mesh mesh = add_mirrored_copy(
      make_rod({x, 0, bottom_z}, {x, 0, top_z + (random.sample_bernoulli(0.2) ? 0.04 : 0)}, post_section), 0);
  const double rail_height = random.sample_uniform(0.025, 0.09);
  const int variant_index = random.sample_integer(0, 7);
  append_mesh(mesh, make_board(variant_index < 3 ? panel_bottom_z : top_z - rail_height, top_z));
  if (variant_index == 3 || variant_index == 4) {
    const int rung_count = random.sample_integer(1, 4);
    for (int i = 1; i <= rung_count; ++i) {
      const double bar_z = top_z - ((top_z - bottom_z) * i / (rung_count + 1.3));
      append_mesh(mesh, make_board(bar_z - std::min(rail_height, 0.05), bar_z));
    }
  } else if (variant_index == 5 || variant_index == 6) {
    const int spindle_count = std::max(1, static_cast<int>(2 * x / random.sample_uniform(0.06, 0.2)) - 1);
    const double spindle_half_width = x / (spindle_count + 1) * random.sample_uniform(0.2, 0.55);
    const double spindle_bottom_z = (panel_bottom_z + bottom_z) / 2;
    append_mesh(mesh, make_board(spindle_bottom_z, spindle_bottom_z + 0.03));
    for (int i = 1; i <= spindle_count; ++i) {
      const double center_x = x * ((2.0 * i / (spindle_count + 1)) - 1);
      append_mesh(mesh, make_box_mesh({center_x - spindle_half_width, -0.008, spindle_bottom_z},
                                      {center_x + spindle_half_width, 0.008, top_z}));
    }
  } else if (variant_index == 7 && random.sample_bernoulli(0.5)) {
    append_mesh(mesh,
                add_mirrored_copy(make_rod({-x, 0, bottom_z + 0.05}, {x, 0, top_z - 0.03}, {.radius = 0.012}), 0));
  }
  return mesh;
}

}  // namespace whittle
