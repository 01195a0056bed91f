#include "core/synthesis/legs_and_bases.h"
#include "core/synthesis/shape_generator.h"

namespace whittle {
namespace {

struct ArmchairDimensions {
  Eigen::Vector3d seat_corner;  // The maximum corner of the body at seat height, arms and back included.
  double ground_clearance_m;
  double arm_height_m;
  double back_height_m;
  double wall_thickness_m;  // The thickness of the arms and back.
  double corner_radius_m;
};

Mesh make_winged_backrest(Random& random, const ArmchairDimensions& dimensions) {
  const double x = dimensions.seat_corner.x();
  const double y = dimensions.seat_corner.y();
  const double crest_height = random.sample_bernoulli(0.5) ? 0 : random.sample_uniform(0.02, 0.08);
  const double shoulder_z = dimensions.back_height_m - crest_height;
  const double front_y = y - random.sample_uniform(0.07, 0.17);
  Mesh mesh =
      make_rounded_box({-x, front_y, dimensions.ground_clearance_m}, {x, y, shoulder_z}, dimensions.corner_radius_m);
  const double crest_half_width = x * random.sample_uniform(0.4, 0.8);
  append_mesh(mesh, make_rounded_box({-crest_half_width, front_y, dimensions.arm_height_m - 0.1},
                                     {crest_half_width, y, dimensions.back_height_m}, 0.06));
  if (dimensions.back_height_m > 0.92 && random.sample_bernoulli(0.7)) {
    const double wing_depth = random.sample_uniform(0.18, 0.34);
    const double wing_inner_x = x - random.sample_uniform(0.04, 0.09);
    Mesh wing = make_rounded_box(
        {wing_inner_x, y - (wing_depth * random.sample_uniform(0.7, 1)), dimensions.arm_height_m - 0.08},
        {x, y, shoulder_z}, 0.04);
    append_mesh(wing, make_rounded_box({wing_inner_x, y - wing_depth, (dimensions.arm_height_m + shoulder_z) / 2},
                                       {x, y, shoulder_z}, 0.04));
    append_mesh(mesh, add_mirrored_copy(std::move(wing), 0));
  }
  const double backrest_slope = random.sample_uniform(0, 0.28);
  for (Eigen::Vector3d& vertex : mesh.vertices)
    vertex.y() += backrest_slope * (vertex.z() - dimensions.ground_clearance_m);
  return mesh;
}

Mesh make_armchair_arms(Random& random, const ArmchairDimensions& dimensions) {
  const double x = dimensions.seat_corner.x();
  const double front_y = random.sample_uniform(0, 0.1) - dimensions.seat_corner.y();
  Mesh arm = make_rounded_box({x - dimensions.wall_thickness_m, front_y, dimensions.ground_clearance_m},
                              {x, dimensions.seat_corner.y(), dimensions.arm_height_m}, dimensions.corner_radius_m);
  if (random.sample_bernoulli(0.5)) {
    const double radius = std::min(dimensions.wall_thickness_m * random.sample_uniform(0.6, 0.9), 0.09);
    const Eigen::Vector3d roll_start(x - dimensions.wall_thickness_m + radius, front_y,
                                     dimensions.arm_height_m - (radius / 2));
    append_mesh(arm,
                make_rod(roll_start,
                         {roll_start.x(), dimensions.seat_corner.y() * random.sample_uniform(0.2, 1), roll_start.z()},
                         {.radius = radius, .side_count = 12}));
  }
  return add_mirrored_copy(std::move(arm), 0);
}

// Returns a single wall that curves from arm to arm and rises toward the back.
Mesh make_tub_backrest(const ArmchairDimensions& dimensions) {
  constexpr int kSegmentCount = 9;
  const Eigen::Vector2d radii = dimensions.seat_corner.head<2>().array() - (dimensions.wall_thickness_m / 2);
  Mesh half_mesh;
  for (int i = 0; i < kSegmentCount; ++i) {
    const double angle = (kPi / 2) - (2.3 * i / (kSegmentCount - 1));
    const double top_z = dimensions.arm_height_m + ((dimensions.back_height_m - dimensions.arm_height_m) *
                                                    std::pow(std::max(std::sin(angle), 0.0), 2));
    const Mesh segment = make_box_mesh({-dimensions.wall_thickness_m / 2, -0.065, dimensions.ground_clearance_m},
                                       {dimensions.wall_thickness_m / 2, 0.065, top_z});
    append_mesh(half_mesh, translate_mesh(rotate_about_axis(segment, Eigen::Vector3d::Zero(), 2, angle),
                                          {radii.x() * std::cos(angle), radii.y() * std::sin(angle), 0}));
  }
  return add_mirrored_copy(std::move(half_mesh), 0);
}

}  // namespace

Mesh make_armchair(Random& random) {
  const double seat_height = random.sample_uniform(0.38, 0.5);
  const ArmchairDimensions dimensions{
      .seat_corner = {random.sample_uniform(0.29, 0.45), random.sample_uniform(0.28, 0.42), seat_height},
      .ground_clearance_m = random.sample_bernoulli(0.65) ? random.sample_uniform(0.14, seat_height - 0.14)
                                                          : random.sample_uniform(0.01, 0.12),
      .arm_height_m = seat_height + random.sample_uniform(0.12, 0.26),
      .back_height_m = random.sample_uniform(0.76, 1.25),
      .wall_thickness_m = random.sample_uniform(0.05, 0.14),
      .corner_radius_m = random.sample_uniform(0.005, 0.06)};
  const bool is_tub = dimensions.back_height_m < 1 && random.sample_bernoulli(0.3);
  const Eigen::Vector3d base_corner =
      dimensions.seat_corner.cwiseProduct(is_tub ? Eigen::Vector3d(0.78, 0.78, 1) : Eigen::Vector3d::Ones());
  Mesh mesh = is_tub ? make_tub_backrest(dimensions) : make_winged_backrest(random, dimensions);
  if (!is_tub) append_mesh(mesh, make_armchair_arms(random, dimensions));
  append_mesh(mesh,
              make_rounded_box({-base_corner.x(), -base_corner.y(), dimensions.ground_clearance_m},
                               {base_corner.x(), base_corner.y(), seat_height - 0.08}, dimensions.corner_radius_m / 2));
  const double cushion_half_width = dimensions.seat_corner.x() - dimensions.wall_thickness_m + 0.01;
  append_mesh(mesh, make_rounded_box({-cushion_half_width, -base_corner.y() - 0.02, seat_height - 0.13},
                                     {cushion_half_width, base_corner.y() - 0.02, seat_height},
                                     random.sample_uniform(0.02, 0.06)));
  const Eigen::Vector3d underside_corner(base_corner.x(), base_corner.y(), dimensions.ground_clearance_m + 0.01);
  append_mesh(mesh, dimensions.ground_clearance_m > 0.2 && random.sample_bernoulli(0.1)
                        ? make_pedestal_base(random, underside_corner)
                        : make_short_feet(random, underside_corner));
  // Many armchairs are wider at the front.
  const double flare_per_m = random.sample_bernoulli(0.4) ? 0 : random.sample_uniform(0, 0.4);
  for (Eigen::Vector3d& vertex : mesh.vertices)
    vertex.x() *= 1 - (flare_per_m * std::min(vertex.y(), dimensions.seat_corner.y()));
  return mesh;
}

}  // namespace whittle
