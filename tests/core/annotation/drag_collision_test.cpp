#include "core/annotation/constraints/pin_constraints.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

// A fork, whose tines are 6 cm apart along x and meet 60 cm from their tips.
Annotation make_fork_annotation() {
  return make_sdf_annotation([](const Eigen::Vector3d& point) {
    return std::max(compute_box_sdf(point, {0, 0, 0}, {0.09, 0.05, 0.4}),
                    -compute_box_sdf(point, {0, 0, 0.3}, {0.03, 1, 0.5}));
  });
}

TEST(DragCollisions, FuseThePartsAndCanBeUndone) {
  for (const bool is_mirrored : {false, true}) {
    Annotation annotation = make_fork_annotation();
    if (is_mirrored) annotation.set_mirror(Plane(Eigen::Vector3d::UnitX(), 0));
    const Mesh original_mesh = annotation.mesh();
    const Drag drag{.from = {0.09, 0, 0.38}, .to = {is_mirrored ? 0.04 : 0.01, 0, 0.38}, .reach_m = 0.4};
    annotation.apply(drag);
    EXPECT_TRUE(has_no_self_intersection(annotation.mesh(), annotation.state().grid));
    EXPECT_TRUE(is_closed_and_outward_facing(annotation.mesh()));
    EXPECT_TRUE(std::ranges::contains(annotation.mesh().vertices, drag.to));
    // The Euler characteristic of a torus: the tines now form a loop.
    EXPECT_EQ(2 * annotation.mesh().vertices.size(), annotation.mesh().faces.size());
    annotation.apply(Undo{});
    EXPECT_TRUE(annotation.mesh() == original_mesh);
  }
}

TEST(DragCollisions, PinsDoNotMoveASurfaceThroughAnother) {
  const Annotation annotation = make_sdf_annotation([](const Eigen::Vector3d& point) {
    return std::min(compute_box_sdf(point, {-0.058, 0, 0}, {0.05, 0.1, 0.1}),
                    compute_box_sdf(point, {0.058, 0, 0}, {0.05, 0.1, 0.1}));
  });
  Mesh mesh = annotation.mesh();
  const Points pin_positions_m{{0.003, 0, 0}, {-0.003, 0.012, 0}, {0.02, 0.03, 0}, {0.125, 0, 0}};
  const std::vector<int> pin_indices = apply_pin_constraints(pin_positions_m, annotation.state(), mesh);
  EXPECT_TRUE(has_no_self_intersection(mesh, annotation.state().grid));
  for (const int pin_index : pin_indices) EXPECT_TRUE(std::ranges::contains(pin_positions_m, mesh.vertices[pin_index]));
  EXPECT_EQ(mesh.vertices.at(pin_indices.back()), pin_positions_m.back());
}

TEST(DragRetention, EditsElsewhereLeaveDraggedVerticesBitIdentical) {
  Annotation annotation = make_sphere_annotation();
  annotation.apply(Drag{.from = {0, 0, 0.3}, .to = {0.02, 0, 0.38}, .reach_m = 0.25});
  const auto get_upper_vertices = [&] {
    Points vertices = annotation.mesh().vertices;
    std::erase_if(vertices, [](const Eigen::Vector3d& vertex) { return vertex.z() < 0; });
    return vertices;
  };
  const Points expected_vertices = get_upper_vertices();
  const View view = make_orbit_view(0);
  for (const Action& action : {Action(ToolEdit(PlaneCut{.point = {0, 0, -0.25}, .normal = {0, 0, -1}})),
                               Action(make_scribble(view, StrokeMode::kEraseFront, 0.05, {{0, -0.18}})),
                               Action(make_scribble(view, StrokeMode::kErase, 0.05, {{0.15, -0.2}}))}) {
    const Mesh previous_mesh = annotation.mesh();
    annotation.apply(action);
    EXPECT_FALSE(annotation.mesh() == previous_mesh);
    EXPECT_TRUE(get_upper_vertices() == expected_vertices);
    EXPECT_EQ(annotation.current().pin_indices.size(), 1);
  }
}

}  // namespace
}  // namespace whittle::test
