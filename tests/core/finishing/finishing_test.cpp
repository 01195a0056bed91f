#include "core/finishing/finishing.h"

#include "core/base/random.h"
#include "core/finishing/creases.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

// All lengths are in voxels of 1 cm, and shapes are defined in a frame at the grid center.
using Boxes = std::vector<Eigen::AlignedBox3d>;
using DistanceFunction = std::function<double(const Eigen::Vector3d&)>;

constexpr double kSensorNoise = 0.2;

Eigen::Affine3d make_grid_from_shape() {
  return Eigen::Translation3d(63.3, 63.6, 63.2) *
         Eigen::Affine3d(Eigen::AngleAxisd(2 * kDegree, Eigen::Vector3d::UnitZ()));
}

Eigen::AlignedBox3d make_box(const Eigen::Vector3d& min_corner, const Eigen::Vector3d& max_corner) {
  return {min_corner, max_corner};
}

// Returns the distance from the union of `boxes`, with edges rounded by `radius`.
double compute_boxes_sdf(const Boxes& boxes, const Eigen::Vector3d& point, double radius) {
  double distance = 100;
  for (const Eigen::AlignedBox3d& box : boxes) {
    const Eigen::Array3d excess = (point - box.center()).array().abs() - (box.sizes().array() / 2) + radius;
    distance = std::min(distance, excess.max(0).matrix().norm() + std::min(excess.maxCoeff(), 0.0) - radius);
  }
  return distance;
}

// Returns the surface of `compute_distance` with ripples of up to `amplitude`, like those of a prediction.
Mesh make_rippled_mesh(const DistanceFunction& compute_distance, double amplitude = 0.4) {
  const Eigen::Affine3d shape_from_grid = make_grid_from_shape().inverse();
  SdfVolume volume(kFarOutside);
  for_each_voxel({Eigen::Vector3i::Constant(20), Eigen::Vector3i::Constant(107)}, [&](const Eigen::Vector3i& voxel) {
    const Eigen::Vector3d p = shape_from_grid * voxel.cast<double>();
    const double ripple = std::sin((0.41 * p.x()) + (0.2 * p.z())) * std::sin((0.37 * p.y()) - (0.29 * p.z()) + 1);
    volume(voxel) = encode_distance(static_cast<float>(compute_distance(p) + (amplitude * ripple)));
  });
  return extract_surface(volume).mesh;
}

// Returns noisy samples of the top, front and right faces of `boxes`, in the grid.
Points measure_boxes(const Boxes& boxes) {
  Random random(1);
  Points points;
  for (const Eigen::AlignedBox3d& box : boxes) {
    for (int axis = 0; axis < 3; ++axis) {
      for (int i = 0; i < 2 * box.volume() / box.sizes()[axis]; ++i) {
        Eigen::Vector3d point = box.max();
        for (const int other : {(axis + 1) % 3, (axis + 2) % 3})
          point[other] -= random.sample_uniform() * box.sizes()[other];
        if (compute_boxes_sdf(boxes, point + (0.1 * Eigen::Vector3d::Unit(axis)), 0) > 0)
          points.push_back(make_grid_from_shape() * (point + random.sample_normal_vector(kSensorNoise)));
      }
    }
  }
  return points;
}

// Returns the parameter at which the line through `origin` along `direction` crosses `face`, if it does.
std::optional<double> intersect_face(const Mesh& mesh, const Eigen::Vector3i& face, const Eigen::Vector3d& origin,
                                     const Eigen::Vector3d& direction) {
  const Eigen::Vector3d a = mesh.vertices[face[0]] - origin;
  const Eigen::Vector3d b = mesh.vertices[face[1]] - origin;
  const Eigen::Vector3d c = mesh.vertices[face[2]] - origin;
  const Eigen::Array3d sides(a.cross(b).dot(direction), b.cross(c).dot(direction), c.cross(a).dot(direction));
  if (sides.minCoeff() * sides.maxCoeff() <= 0 || std::abs(sides.sum()) < 1e-7) return std::nullopt;
  return a.dot(b.cross(c)) / sides.sum();
}

// Returns the surface point and normal nearest to `origin` along `direction`.
std::pair<Eigen::Vector3d, Eigen::Vector3d> probe_surface(const Mesh& mesh, const Eigen::Vector3d& origin,
                                                          const Eigen::Vector3d& direction) {
  double distance = 1000;
  Eigen::Vector3d normal = Eigen::Vector3d::Zero();
  for (const Eigen::Vector3i& face : mesh.faces) {
    if (const auto hit = intersect_face(mesh, face, origin, direction); hit && std::abs(*hit) < std::abs(distance)) {
      distance = *hit;
      normal = compute_area_normal(mesh, face).normalized();
    }
  }
  return {origin + (distance * direction), normal};
}

int count_edge_crossings(const Mesh& mesh) {
  int count = 0;
  for (const Eigen::Vector3i& face : mesh.faces) {
    for (int side = 0; side < 3; ++side) {
      const int start = face[side];
      const int end = face[(side + 1) % 3];
      if (start > end) continue;
      for (const Eigen::Vector3i& other : mesh.faces) {
        if ((other.array() == start).any() || (other.array() == end).any()) continue;
        const auto hit = intersect_face(mesh, other, mesh.vertices[start], mesh.vertices[end] - mesh.vertices[start]);
        if (hit && *hit > 0 && *hit < 1) ++count;
      }
    }
  }
  return count;
}

// Returns the result of `finish_mesh` in the shape's frame, and expects it to be a valid solid.
Mesh finish_and_validate(const Mesh& mesh, const FinishConstraints& constraints = {},
                         double strength = kDefaultFinishStrength) {
  const Mesh result = finish_mesh(mesh, constraints, strength);
  EXPECT_TRUE(is_closed_and_outward_facing(result));
  EXPECT_EQ(compute_component_volumes(result).size(), compute_component_volumes(mesh).size());
  EXPECT_EQ(count_edge_crossings(result), 0);
  return transform_mesh(result, make_grid_from_shape().inverse());
}

// Returns a grid of points on the side of `box` that faces `normal`, except where another of `boxes` is near it.
Points sample_exposed_side(const Boxes& boxes, const Eigen::AlignedBox3d& box, const Eigen::Vector3d& normal) {
  Points points;
  for_each_voxel(make_index_box(5), [&](const Eigen::Vector3i& cell) {
    const Eigen::Array3d fraction = (cell.cast<double>().array() - 2) / 2;
    if (fraction.matrix().dot(normal) < 1) return;
    const Eigen::Vector3d point =
        box.center() + (fraction * ((box.sizes().array() / 2) - 0.9)).matrix() + (0.9 * normal);
    if (compute_boxes_sdf(boxes, point + (2 * normal), 0) > 1.99) points.push_back(point);
  });
  return points;
}

void expect_flat_perpendicular_panels(const Boxes& boxes) {
  const Mesh dense_mesh =
      make_rippled_mesh([&](const Eigen::Vector3d& point) { return compute_boxes_sdf(boxes, point, 0.8); });
  const Mesh mesh = finish_and_validate(dense_mesh, {.measured_points = measure_boxes(boxes)});
  EXPECT_LT(mesh.faces.size(), 1000U);
  for (const Eigen::AlignedBox3d& box : boxes) {
    for (int side = 0; side < 6; ++side) {
      const Eigen::Vector3d expected_normal = (side < 3 ? 1 : -1) * Eigen::Vector3d::Unit(side % 3);
      std::optional<Plane> plane;
      for (const Eigen::Vector3d& expected_point : sample_exposed_side(boxes, box, expected_normal)) {
        SCOPED_TRACE(testing::Message() << "at " << expected_point.transpose() << ", side " << side);
        const auto [point, normal] = probe_surface(mesh, expected_point, expected_normal);
        if (!plane) plane = Plane(normal, point);
        ASSERT_LT(plane->absDistance(point), 0.05);
        // Two normals within 0.25 degrees of their axes form a right angle within 0.5 degrees.
        ASSERT_GT(normal.dot(expected_normal), std::cos(0.25 * kDegree));
        ASSERT_LT((point - expected_point).norm(), side < 3 ? kSensorNoise : 0.5);
      }
    }
  }
}

Boxes make_table(double short_leg_gap = 0) {
  Boxes boxes{make_box({-36, -24, 20}, {36, 24, 24})};
  for (const double x : {-32, 27}) {
    for (const double y : {-20, 15})
      boxes.push_back(make_box({x, y, x < 0 && y < 0 ? short_leg_gap - 24 : -24}, {x + 5, y + 5, 22}));
  }
  return boxes;
}

TEST(Finishing, MakesATableFlatAndPerpendicular) { expect_flat_perpendicular_panels(make_table()); }

TEST(Finishing, MakesACabinetFlatAndPerpendicular) {
  expect_flat_perpendicular_panels({make_box({-24, -15, -26}, {24, 15, 28}), make_box({-28, -19, 26}, {28, 19, 31}),
                                    make_box({-19, -10, -33}, {19, 10, -24})});
}

TEST(Finishing, MakesABookcaseFlatAndPerpendicular) {
  Boxes boxes{make_box({-25, -10, -36}, {-22, 10, 36}), make_box({22, -10, -36}, {25, 10, 36}),
              make_box({-25, -10, -36}, {25, -7, 36})};
  for (const double z : {-36, -13, 10, 33}) boxes.push_back(make_box({-25, -10, z}, {25, 10, z + 3}));
  expect_flat_perpendicular_panels(boxes);
}

TEST(Finishing, LevelsTheFeetOnTheFloor) {
  const Boxes boxes = make_table(1.5);
  const Plane floor(Eigen::Vector3d::UnitZ(), make_grid_from_shape() * Eigen::Vector3d(0, 0, -24.3));
  const Mesh mesh = finish_and_validate(
      make_rippled_mesh([&](const Eigen::Vector3d& point) { return compute_boxes_sdf(boxes, point, 0.8); }),
      {.floor = floor});
  for (const Eigen::AlignedBox3d& leg : std::span(boxes).subspan(1)) {
    EXPECT_NEAR(probe_surface(mesh, {leg.center().x(), leg.center().y(), -24}, Eigen::Vector3d::UnitZ()).first.z(),
                -24.3, 1e-6);
  }
}

TEST(Finishing, KeepsASphereRound) {
  const Mesh mesh =
      finish_and_validate(make_rippled_mesh([](const Eigen::Vector3d& point) { return point.norm() - 25; }));
  EXPECT_LT(mesh.faces.size(), 4000U);
  for (const Eigen::Vector3d& vertex : mesh.vertices) ASSERT_NEAR(vertex.norm(), 25, 0.4);
}

TEST(Finishing, StraightensAWavyRoundRod) {
  const Eigen::Vector3d direction = Eigen::Vector3d(0.4, 0.25, 1).normalized();
  const Eigen::Vector3d side = direction.unitOrthogonal();
  const auto compute_distance = [&](const Eigen::Vector3d& point) {
    const double length = point.dot(direction);
    const Eigen::Vector3d center = 0.5 * std::sin(0.4 * length) * side;
    return std::max((point - center).cross(direction).norm() - 2.5, std::abs(length) - 35);
  };
  const Mesh mesh = finish_and_validate(make_rippled_mesh(compute_distance, 0.2));
  for (int length = -24; length <= 24; length += 4) {
    for (int degrees = 10; degrees < 360; degrees += 45) {
      const Eigen::Vector3d normal = Eigen::AngleAxisd(degrees * kDegree, direction) * side;
      ASSERT_NEAR(probe_surface(mesh, (length * direction) + (2.5 * normal), normal).first.dot(normal), 2.5, 0.25);
    }
  }
}

// Returns an ellipsoid that is symmetric about x = 0, except for a bump of `height` at the end of its negative x axis.
Mesh make_bumped_ellipsoid(double height) {
  return make_rippled_mesh(
      [&](const Eigen::Vector3d& point) {
        const double bump = height * std::exp(-(point - Eigen::Vector3d(-15, 0, 0)).squaredNorm() / 40);
        return (15 * (point.cwiseQuotient(Eigen::Vector3d(15, 35, 25)).norm() - 1)) - bump;
      },
      0);
}

TEST(Finishing, MirrorsTheMeasuredSideOntoThePredictedOne) {
  Points points = make_bumped_ellipsoid(0).vertices;
  std::erase_if(points, [](const Eigen::Vector3d& point) { return point.x() < 58; });
  const Mesh mesh = finish_and_validate(make_bumped_ellipsoid(1.5), {.measured_points = points});
  EXPECT_NEAR(compute_bounds(mesh.vertices).min().x(), -15, 0.5);
}

TEST(Finishing, RemovesLargerBumpsAtHigherStrengthsUnlessEdited) {
  const Boxes boxes{make_box({-30, -25, -10}, {30, 25, 10})};
  const Mesh dense_mesh = make_rippled_mesh(
      [&](const Eigen::Vector3d& point) {
        return compute_boxes_sdf(boxes, point, 0.8) -
               (2.2 * std::exp(-(point - Eigen::Vector3d(0, 0, 12)).squaredNorm() / 40));
      },
      0);
  const auto compute_top = [&](const FinishConstraints& constraints, double strength) {
    return compute_bounds(finish_and_validate(dense_mesh, constraints, strength).vertices).max().z();
  };
  EXPECT_NEAR(compute_top({}, 1), 10, 0.2);
  EXPECT_GT(compute_top({}, 0), 11.5);
  EXPECT_NEAR(compute_top({.is_vertex_edited = std::vector(dense_mesh.vertices.size(), true)}, 1), 12.2, 1);
}

TEST(Finishing, RetainsTinyAndNearlyTouchingComponents) {
  const Boxes boxes{make_box({-20, -20, -2}, {20, 20, -0.8}), make_box({-20, -20, 1.2}, {20, 20, 2.4}),
                    make_box({0, 0, 10}, {1.6, 1.6, 11.6})};
  const Mesh mesh =
      make_rippled_mesh([&](const Eigen::Vector3d& point) { return compute_boxes_sdf(boxes, point, 0.5); }, 0.3);
  EXPECT_LT(finish_and_validate(mesh, {}, 1).faces.size(), mesh.faces.size() / 4);
}

TEST(Creases, SeparateTheVerticesOfSharpEdgesOnly) {
  const Mesh tetrahedron{.vertices = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                         .faces = {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}};
  const CreaseSplit split = split_at_creases(tetrahedron);
  EXPECT_EQ(split.mesh.vertices.size(), 12U);
  EXPECT_EQ(split.mesh.vertices, gather_by_index(tetrahedron.vertices, split.source_vertex_indices));
  const Mesh ellipsoid = make_bumped_ellipsoid(0);
  EXPECT_EQ(split_at_creases(ellipsoid).mesh.vertices.size(), ellipsoid.vertices.size());
}

}  // namespace
}  // namespace whittle::test
