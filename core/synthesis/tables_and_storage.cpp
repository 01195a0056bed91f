#include "core/synthesis/legs_and_bases.h"
#include "core/synthesis/shape_generator.h"

namespace whittle {
namespace {

// Returns a closed body whose front, at minimum y, has doors or drawers with handles.
Mesh make_cabinet_body(Random& random, const Eigen::Vector3d& min_corner, const Eigen::Vector3d& max_corner) {
  Mesh mesh = make_box_mesh(min_corner, max_corner);
  const Eigen::Vector3d size = max_corner - min_corner;
  const int column_count = std::max(1, static_cast<int>(size.x() / random.sample_uniform(0.35, 0.8)));
  const int row_count =
      random.sample_bernoulli(0.5) ? 1 : std::max(1, static_cast<int>(size.z() / random.sample_uniform(0.16, 0.4)));
  const Eigen::Vector3d cell_size(size.x() / column_count, 0, size.z() / row_count);
  const double margin = random.sample_uniform(0.002, 0.025);
  Mesh front_panel = make_box_mesh({margin, -random.sample_uniform(0, 0.02), margin},
                                   {cell_size.x() - margin, 0.01, cell_size.z() - margin});
  if (random.sample_bernoulli(0.7)) {
    const Eigen::Vector3d handle_half_size(row_count > 1 ? random.sample_uniform(0.015, 0.08) : 0.01, 0.04,
                                           row_count > 1 ? 0.01 : random.sample_uniform(0.015, 0.08));
    const Eigen::Vector3d handle_center(cell_size.x() * (row_count > 1 ? 0.5 : 0.85), 0, cell_size.z() / 2);
    append_mesh(front_panel, make_box_mesh(handle_center - handle_half_size, handle_center + handle_half_size));
  }
  for (int column = 0; column < column_count; ++column) {
    for (int row = 0; row < row_count; ++row) {
      append_mesh(mesh, translate_mesh(front_panel,
                                       min_corner + Eigen::Vector3d(column * cell_size.x(), 0, row * cell_size.z())));
    }
  }
  return mesh;
}

// Returns rows of books and boxes for a compartment of `cell_size` whose minimum corner is the origin.
Mesh make_shelf_contents(Random& random, const Eigen::Vector3d& cell_size) {
  Mesh mesh;
  for (double left_x = 0; left_x < cell_size.x() - 0.05;) {
    const double right_x = std::min(left_x + random.sample_uniform(0.04, 0.3), cell_size.x());
    const Eigen::Vector3d min_corner(left_x, cell_size.y() * random.sample_uniform(0.05, 0.4), 0);
    if (random.sample_bernoulli(0.7)) {
      append_mesh(mesh, make_box_mesh(min_corner, {right_x, cell_size.y() - 0.01,
                                                   cell_size.z() * random.sample_uniform(0.45, 0.9)}));
    }
    left_x = right_x;
  }
  return mesh;
}

// Returns shelves that are open toward -y. The lower compartments may be closed.
Mesh make_open_shelving(Random& random, const Eigen::Vector3d& min_corner, const Eigen::Vector3d& max_corner,
                        bool is_filled = false) {
  const Eigen::Vector3d size = max_corner - min_corner;
  const double board_thickness = random.sample_uniform(0.015, 0.04);
  const int row_count = std::max(1, static_cast<int>(std::lround(size.z() / random.sample_uniform(0.27, 0.45))));
  const int column_count = std::max(1, static_cast<int>(size.x() / random.sample_uniform(0.33, 1.1)));
  const Eigen::Vector3d cell_size((size.x() - board_thickness) / column_count, size.y(),
                                  (size.z() - board_thickness) / row_count);
  const bool has_corner_posts = random.sample_bernoulli(0.2);
  Mesh mesh;
  for (int row = 0; row <= row_count; ++row) {
    append_mesh(mesh, translate_mesh(make_box_mesh({0, 0, 0}, {size.x(), size.y(), board_thickness}),
                                     {0, 0, row * cell_size.z()}));
  }
  Mesh divider = make_box_mesh({0, 0, 0}, {board_thickness, has_corner_posts ? 0.035 : size.y(), size.z()});
  if (has_corner_posts) append_mesh(divider, translate_mesh(divider, {0, size.y() - 0.035, 0}));
  for (int column = 0; column <= column_count; ++column)
    append_mesh(mesh, translate_mesh(divider, {column * cell_size.x(), 0, 0}));
  for (int cell_index = 0; is_filled && cell_index < row_count * column_count; ++cell_index) {
    const auto [row, column] = std::div(cell_index, column_count);
    append_mesh(
        mesh, translate_mesh(make_shelf_contents(random, cell_size), {column * cell_size.x(), 0, row * cell_size.z()}));
  }
  if (!has_corner_posts && random.sample_bernoulli(0.7))
    append_mesh(mesh, make_box_mesh({0, size.y() - 0.01, 0}, size));
  if (!has_corner_posts && row_count > 1 && random.sample_bernoulli(0.25)) {
    append_mesh(mesh, make_cabinet_body(random, {0, 0, 0},
                                        {size.x(), size.y(), cell_size.z() * random.sample_integer(1, row_count / 2)}));
  }
  return translate_mesh(std::move(mesh), min_corner);
}

Mesh make_tabletop(Random& random, const Eigen::Vector3d& underside_corner) {
  return make_box_mesh({-underside_corner.x(), -underside_corner.y(), underside_corner.z()},
                       underside_corner + Eigen::Vector3d(0, 0, random.sample_uniform(0.012, 0.055)));
}

}  // namespace

Mesh make_table(Random& random) {
  const double y = random.sample_uniform(0.2, 0.55);
  const double x = y * (random.sample_bernoulli(0.35) ? 1 : random.sample_uniform(1.2, 2.4));
  const double z = random.sample_bernoulli(0.4) ? random.sample_uniform(0.3, 0.55) : random.sample_uniform(0.65, 0.8);
  const bool is_round = random.sample_bernoulli(x == y ? 0.5 : 0.1);
  Mesh mesh = is_round ? transform_mesh(make_lathe_mesh({{y, z}, {y, z + random.sample_uniform(0.015, 0.05)}}, 32),
                                        Eigen::Affine3d(Eigen::Scaling(x / y, 1.0, 1.0)))
                       : make_tabletop(random, {x, y, z});
  const Eigen::Vector3d base_corner =
      Eigen::Vector3d(x, y, z).cwiseProduct(is_round ? Eigen::Vector3d(0.7, 0.7, 1) : Eigen::Vector3d::Ones());
  append_mesh(mesh, is_round && random.sample_bernoulli(0.4) ? make_pedestal_base(random, base_corner)
                                                             : make_random_base(random, base_corner));
  if (!is_round && random.sample_bernoulli(0.15)) {
    append_mesh(mesh, make_cabinet_body(random, {0.03 - x, 0.03 - y, z - random.sample_uniform(0.1, 0.22)},
                                        {x - 0.03, y - 0.03, z}));
  }
  return mesh;
}

Mesh make_desk(Random& random) {
  const Eigen::Vector3d top_corner(random.sample_uniform(0.38, 0.95), random.sample_uniform(0.24, 0.42),
                                   random.sample_uniform(0.68, 0.76));
  const auto [x, y, z] = std::array{top_corner.x(), top_corner.y(), top_corner.z()};
  Mesh mesh = make_tabletop(random, top_corner);
  const double variant_sample = random.sample_uniform();
  if (variant_sample < 0.6 && x > 0.48) {
    const Eigen::Vector3d min_corner(x - random.sample_uniform(0.3, 0.48), 0.02 - y,
                                     random.sample_bernoulli(0.7) ? 0 : random.sample_uniform(0.1, 0.4));
    const Mesh drawers = random.sample_bernoulli(0.75) ? make_cabinet_body(random, min_corner, top_corner)
                                                       : make_open_shelving(random, min_corner, top_corner);
    append_mesh(mesh, x > 0.68 && random.sample_bernoulli(0.45) ? add_mirrored_copy(drawers, 0) : drawers);
  }
  append_mesh(mesh, random.sample_bernoulli(0.5) ? add_mirrored_copy(make_box_mesh({x - 0.025, -y, 0}, top_corner), 0)
                                                 : make_random_base(random, top_corner));
  if (random.sample_bernoulli(0.45))
    append_mesh(mesh, make_box_mesh({-x, y - 0.04, random.sample_uniform(0, 0.5)}, {x, y - 0.02, z}));
  if (random.sample_bernoulli(0.3))
    append_mesh(mesh, make_cabinet_body(random, {0.02 - x, 0.02 - y, z - 0.11}, {x - 0.02, y - 0.02, z}));
  if (random.sample_bernoulli(0.18))
    append_mesh(mesh, make_open_shelving(random, {-x, y - 0.24, z}, {x, y, z + random.sample_uniform(0.15, 0.8)}));
  if (random.sample_bernoulli(0.12)) {
    const double extension_end_y = -y - random.sample_uniform(0.4, 1);
    append_mesh(mesh, make_box_mesh({-x, extension_end_y, z}, {0.5 - x, 0, z + 0.03}));
    append_mesh(mesh, make_box_mesh({-x, extension_end_y, 0}, {0.5 - x, extension_end_y + 0.025, z}));
  }
  return mesh;
}

Mesh make_shelf(Random& random) {
  const Eigen::Vector3d max_corner(random.sample_uniform(0.18, 0.9), random.sample_uniform(0.12, 0.24),
                                   random.sample_uniform(0.5, 2.2));
  const double ground_clearance_m = random.sample_bernoulli(0.55) ? 0 : random.sample_uniform(0.04, 0.14);
  Mesh mesh = make_open_shelving(random, {-max_corner.x(), -max_corner.y(), ground_clearance_m}, max_corner);
  if (ground_clearance_m > 0)
    append_mesh(mesh, make_short_feet(random, {max_corner.x(), max_corner.y(), ground_clearance_m}));
  return mesh;
}

Mesh make_filled_shelf(Random& random) {
  const Eigen::Vector3d max_corner(random.sample_uniform(0.25, 0.9), random.sample_uniform(0.13, 0.22),
                                   random.sample_uniform(0.7, 2.2));
  return make_open_shelving(random, {-max_corner.x(), -max_corner.y(), 0}, max_corner, true);
}

Mesh make_cabinet(Random& random) {
  const Eigen::Vector3d max_corner(
      random.sample_uniform(0.2, 0.95), random.sample_uniform(0.17, 0.33),
      random.sample_bernoulli(0.4) ? random.sample_uniform(1.5, 2.3) : random.sample_uniform(0.4, 1.3));
  const double ground_clearance_m = random.sample_bernoulli(0.4) ? 0 : random.sample_uniform(0.04, 0.2);
  const Eigen::Vector3d min_corner(-max_corner.x(), -max_corner.y(), ground_clearance_m);
  const bool has_niche = random.sample_bernoulli(0.2);
  const double body_top_z =
      has_niche ? ground_clearance_m + ((max_corner.z() - ground_clearance_m) * random.sample_uniform(0.35, 0.7))
                : max_corner.z();
  Mesh mesh = make_cabinet_body(random, min_corner, {max_corner.x(), max_corner.y(), body_top_z});
  if (has_niche) {
    append_mesh(mesh, make_open_shelving(
                          random, {min_corner.x(), min_corner.y() * random.sample_uniform(0.2, 1), body_top_z - 0.01},
                          max_corner));
  }
  if (random.sample_bernoulli(0.4))
    append_mesh(mesh, make_tabletop(random, max_corner + Eigen::Vector3d(0.02, 0.02, 0)));
  if (ground_clearance_m > 0)
    append_mesh(mesh, make_short_feet(random, {max_corner.x(), max_corner.y(), ground_clearance_m}));
  return mesh;
}

}  // namespace whittle
