#include "tests/support.h"

namespace whittle::test {
namespace {

Annotation make_box_annotation() {
  return make_sdf_annotation(
      [](const Eigen::Vector3d& point) { return compute_box_sdf(point, {0, 0, 0}, {0.2, 0.15, 0.1}); });
}

TEST(FinishStep, IsOneUndoableStepThatRetainsTheDenseMesh) {
  Annotation annotation = make_box_annotation();
  const Mesh dense_mesh = annotation.mesh();
  annotation.apply(Finish{});
  const Mesh finished_mesh = *annotation.current().get_output_mesh();
  EXPECT_TRUE(is_closed_and_outward_facing(finished_mesh));
  EXPECT_EQ(finished_mesh.faces.size(), 12U);
  EXPECT_EQ(annotation.mesh(), dense_mesh);
  EXPECT_EQ(annotation.timeline().steps.back(), StepKind::kFinish);
  annotation.apply(Undo{});
  EXPECT_EQ(*annotation.current().get_output_mesh(), dense_mesh);
  annotation.apply(Redo{});
  EXPECT_EQ(*annotation.current().get_output_mesh(), finished_mesh);
}

TEST(FinishStep, LaterEditsContinueFromTheUnfinishedShape) {
  const Drag drag{.from = {0, 0, 0.1}, .to = {0, 0, 0.13}};
  Annotation expected = make_box_annotation();
  expected.apply(drag);
  Annotation annotation = make_box_annotation();
  annotation.apply(Finish{});
  annotation.apply(drag);
  EXPECT_EQ(*annotation.current().get_output_mesh(), expected.mesh());
}

TEST(FinishStep, RejectsAnInvalidStrengthAndAnEmptyShape) {
  Annotation annotation = make_box_annotation();
  EXPECT_TRUE(throws_input_error([&] { annotation.apply(Finish{1.5}); }, "strength must be in [0, 1], got 1.5"));
  EXPECT_EQ(annotation.timeline().position, 0);
  Annotation empty_annotation = make_sdf_annotation([](const Eigen::Vector3d& /*point*/) { return 1.0; });
  EXPECT_TRUE(throws_input_error([&] { empty_annotation.apply(Finish{}); }, "nothing to finish"));
}

}  // namespace
}  // namespace whittle::test
