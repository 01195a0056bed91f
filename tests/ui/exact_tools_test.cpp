#include <QSlider>
#include <QToolButton>

#include "core/base/random.h"
#include "tests/ui/window_fixture.h"
#include "ui/panels/section_bar.h"
#include "ui/panels/toast.h"

namespace whittle::test {
namespace {

using namespace ui;

// Edits a blank canvas with 1 cm voxels. In the front view, right is +y, up is +z, and the viewer is at +x.
class ExactToolsTest : public MainWindowTest {
 protected:
  static constexpr double kToleranceM = 0.012;

  void SetUp() override {
    MainWindowTest::SetUp();
    start_window(std::make_shared<ConstantPredictor>([](const Eigen::Vector3d& /*point*/) { return 1.0; }));
    window_->controller().submit_request(Source(BlankSource{.center = {0, 0, 0}, .size_m = 1.28}));
    wait_until_idle();
  }

  void apply_tool_edit(const ToolEdit& edit) {
    window_->controller().submit_request(Action(edit));
    wait_until_idle();
  }
  void add_block() { apply_tool_edit(Primitive{.size_m = {0.4, 0.6, 0.5}}); }

  // Drags in the main view through the projections of the world `points`.
  void drag_through(const Points& points, Qt::KeyboardModifiers modifiers = {}) {
    QList<QPoint> path;
    for (const Eigen::Vector3d& point : points) path << project_point(view(), point);
    drag_mouse_with_modifiers(view(), path, modifiers);
    wait_until_idle();
  }

  [[nodiscard]] QPoint get_handle_position(const Viewport& viewport, DepthHandle handle) const {
    const auto positions = viewport.depth_handle_tool().compute_handle_positions(scene(), viewport.projection());
    return std::map(positions.begin(), positions.end()).at(handle).toPoint();
  }

  // Drags `handle` in the main view by the projection of the world `displacement`.
  void drag_handle(DepthHandle handle, const Eigen::Vector3d& displacement) {
    const QPoint start = get_handle_position(view(), handle);
    drag_mouse(view(), {start, start + project_point(view(), displacement) - project_point(view(), {0, 0, 0})});
    wait_until_idle();
  }

  [[nodiscard]] bool is_solid_at(const Eigen::Vector3d& point) const {
    const ShapeState& state = scene().snapshot.state;
    return sample_sdf(*state.shape, (state.grid.voxel_from_world() * point).cast<float>()) < 0;
  }

  // Returns the bounds of the vertices that satisfy `predicate`.
  [[nodiscard]] Eigen::AlignedBox3d compute_bounds_if(const auto& predicate) const {
    Eigen::AlignedBox3d bounds;
    for (const Eigen::Vector3d& vertex : mesh().vertices) {
      if (predicate(vertex)) bounds.extend(vertex);
    }
    return bounds;
  }

  [[nodiscard]] testing::AssertionResult has_last_step(int position, StepKind kind) const {
    const Timeline& timeline = scene().timeline;
    if (timeline.position == position && std::ssize(timeline.steps) == position + 1 && timeline.steps.back() == kind)
      return is_closed_and_outward_facing(mesh());
    return testing::AssertionFailure() << "the position is " << timeline.position << " of " << timeline.steps.size()
                                       << ", and the last kind is " << static_cast<int>(timeline.steps.back());
  }

  [[nodiscard]] bool is_section_cap_at(const Eigen::Vector3d& point) {
    const QColor color = grab_pixel_color(view(), project_point(view(), point));
    return color.red() > color.blue() + 50;
  }
};

TEST_F(ExactToolsTest, SectionViewCapsTheCutAndSlidesWithoutChangingTheShape) {
  add_block();
  apply_tool_edit(Primitive{.is_subtracted = true, .center = {0, 0, 0.2}, .size_m = {0.2, 0.3, 0.4}});
  ASSERT_FALSE(is_section_cap_at({0, 0.05, -0.1}));
  press_key(Qt::Key_S, Qt::ShiftModifier);
  EXPECT_TRUE(is_section_cap_at({0, 0.05, -0.1}));
  EXPECT_TRUE(is_section_cap_at({0, 0.22, 0.1}));
  EXPECT_FALSE(is_section_cap_at({0, 0.05, 0.1}));
  turn_wheel(view(), {20, 200}, 15, Qt::ShiftModifier);
  EXPECT_TRUE(is_section_cap_at({0, 0.05, 0.1}));
  window_->findChild<SectionBar*>()->findChild<QSlider*>()->setValue(0);
  EXPECT_FALSE(is_section_cap_at({0, 0.05, 0.1}));
  press_key(Qt::Key_D);
  EXPECT_FALSE(is_section_cap_at({0, 0.05, -0.1}));
  press_key(Qt::Key_2);
  EXPECT_TRUE(is_shape_visible_at(view(), project_point(view(), {0.15, 0, 0})));
  EXPECT_TRUE(has_last_step(2, StepKind::kPrimitive));
}

TEST_F(ExactToolsTest, SectionStrokeCarvesAPocketAndTheHandleReplacesItsDepth) {
  add_block();
  const Mesh block_mesh = mesh();
  for (const Qt::Key key : {Qt::Key_E, Qt::Key_L}) press_key(key);
  press_key(Qt::Key_S, Qt::ShiftModifier);
  drag_through({{0, -0.2, -0.15}, {0, 0.2, 0.32}}, Qt::ShiftModifier);
  EXPECT_TRUE(has_last_step(2, StepKind::kSection));
  EXPECT_FALSE(is_solid_at({-0.12, 0.18, -0.13}));
  EXPECT_TRUE(is_solid_at({-0.195, 0, 0}));

  const double far_end_m = window_->views().depth_adjuster().get_handle_offset_m(DepthHandle::kFarEnd);
  press_key(Qt::Key_2);
  drag_handle(DepthHandle::kFarEnd, {-0.08 - far_end_m, 0, 0});
  EXPECT_TRUE(has_last_step(2, StepKind::kSection));
  EXPECT_FALSE(is_solid_at({-0.08 + kToleranceM, 0, 0}));
  EXPECT_TRUE(is_solid_at({-0.08 - kToleranceM, 0, 0}));
  EXPECT_FALSE(is_solid_at({0.12, 0, 0}));
  press_key(Qt::Key_Z, Qt::ControlModifier);
  wait_until_idle();
  EXPECT_TRUE(mesh() == block_mesh);
  EXPECT_FALSE(window_->views().depth_adjuster().adjustment());
}

TEST_F(ExactToolsTest, RejectedDepthKeepsThePreviousStep) {
  add_block();
  press_key(Qt::Key_B, Qt::ShiftModifier);
  press_key(Qt::Key_Minus);
  drag_through({{0, -0.1, -0.1}, {0, 0.1, 0.1}});
  ASSERT_FALSE(is_solid_at({-0.19, 0, 0}));
  press_key(Qt::Key_2);
  drag_handle(DepthHandle::kFarEnd, {0.12, 0, 0});
  EXPECT_TRUE(is_solid_at({-0.15, 0, 0}));
  const Mesh pocket_mesh = mesh();
  drag_handle(DepthHandle::kNearEnd, {-0.12, 0, 0});
  EXPECT_TRUE(window_->findChild<Toast*>()->text().contains("cavities"));
  EXPECT_TRUE(mesh() == pocket_mesh);
  EXPECT_TRUE(has_last_step(2, StepKind::kPrimitive));
}

TEST_F(ExactToolsTest, BoxSnapsToFacesUnlessCtrlIsHeld) {
  add_block();
  press_key(Qt::Key_B, Qt::ShiftModifier);
  EXPECT_EQ(window_->findChild<QToolButton*>("exact-tools")->text(), "Box");
  const double offset_m = 4 / view().projection().compute_pixels_per_m({0, 0, 0});
  for (const bool is_snapped : {true, false}) {
    drag_through({{0, -0.1, 0.4}, {0, 0.3 + offset_m, 0.2}}, is_snapped ? Qt::NoModifier : Qt::ControlModifier);
    EXPECT_TRUE(has_last_step(2, StepKind::kPrimitive));
    const Eigen::AlignedBox3d bounds = compute_bounds_if([](const Eigen::Vector3d& point) { return point.z() > 0.3; });
    EXPECT_NEAR(bounds.max().y(), is_snapped ? 0.3 : 0.3 + offset_m, 0.003);
    EXPECT_NEAR(bounds.max().z(), 0.4, 0.005);
    EXPECT_NEAR(bounds.sizes().x(), 0.4, 0.005);
    press_key(Qt::Key_Z, Qt::ControlModifier);
    wait_until_idle();
  }
}

TEST_F(ExactToolsTest, CylinderStandsOnTheFaceThatItIsDrawnOnInAnObliqueView) {
  add_block();
  drag_mouse(view(), {{100, 100}, {160, 190}}, Qt::RightButton);
  press_key(Qt::Key_C, Qt::ShiftModifier);
  drag_through({{-0.1, 0.05, 0.25}, {0.1, 0.2, 0.25}}, Qt::ShiftModifier);
  EXPECT_TRUE(has_last_step(2, StepKind::kPrimitive));
  const Eigen::AlignedBox3d bounds = compute_bounds_if([](const Eigen::Vector3d& point) { return point.z() > 0.28; });
  EXPECT_LT((bounds.max() - Eigen::Vector3d(0.1, 0.25, 0.45)).cwiseAbs().maxCoeff(), kToleranceM);
  EXPECT_TRUE(is_solid_at({0, 0.15, 0.4}));
  EXPECT_FALSE(is_solid_at({0.085, 0.235, 0.4}));
}

TEST_F(ExactToolsTest, CutRemovesTheSmallerSideOrWithCtrlTheOther) {
  add_block();
  press_key(Qt::Key_X, Qt::ShiftModifier);
  for (const bool is_inverted : {false, true}) {
    drag_through({{0, -0.4, 0.1}, {0, 0.4, 0.12}}, is_inverted ? Qt::ControlModifier : Qt::NoModifier);
    EXPECT_TRUE(has_last_step(2, StepKind::kCut));
    const Eigen::AlignedBox3d bounds = compute_bounds(mesh().vertices);
    EXPECT_NEAR(bounds.min().z(), is_inverted ? 0.1 : -0.25, 0.005);
    EXPECT_NEAR(bounds.max().z(), is_inverted ? 0.25 : 0.1, 0.005);
    press_key(Qt::Key_Z, Qt::ControlModifier);
    wait_until_idle();
  }
}

TEST_F(ExactToolsTest, PushPullHighlightsAndMovesTheWholeFace) {
  add_block();
  drag_mouse(view(), {{100, 100}, {160, 190}}, Qt::RightButton);
  press_key(Qt::Key_P, Qt::ShiftModifier);
  move_mouse(view(), project_point(view(), {0, 0, 0.25}));
  EXPECT_FALSE(is_shape_visible_at(view(), project_point(view(), {0.15, 0.25, 0.25})));
  EXPECT_TRUE(is_shape_visible_at(view(), project_point(view(), {0.2, 0, 0})));

  press_mouse(view(), project_point(view(), {0, 0, 0.25}));
  move_mouse(view(), project_point(view(), {0, 0, 0.1}));
  press_key(Qt::Key_Escape);
  release_mouse(view(), project_point(view(), {0, 0, 0.1}));
  drag_through({{0, 0, 0.25}, {0, 0, 0.35}});
  EXPECT_TRUE(has_last_step(2, StepKind::kPushPull));
  EXPECT_NEAR(compute_bounds(mesh().vertices).max().z(), 0.35, kToleranceM);
  EXPECT_TRUE(is_solid_at({-0.17, -0.27, 0.33}));
}

TEST_F(ExactToolsTest, SurfaceBrushesLowerABumpAndFreezeShowsTheLockedRegion) {
  add_block();
  apply_tool_edit(SurfaceBrush{.mode = BrushMode::kRod, .points = {{0.17, 0, 0}}, .radius_m = 0.05});
  for (const Qt::Key key : {Qt::Key_M, Qt::Key_L}) {
    press_key(key, Qt::ShiftModifier);
    drag_through({{0, -0.1, 0}, {0, 0.1, 0}});
    EXPECT_TRUE(has_last_step(3, StepKind::kBrush));
    EXPECT_LT(compute_bounds(mesh().vertices).max().x(), key == Qt::Key_M ? 0.214 : 0.206);
    press_key(Qt::Key_Z, Qt::ControlModifier);
    wait_until_idle();
  }

  start_window(make_sphere_predictor());
  window_->controller().submit_request(Source(SampleSource{}));
  wait_until_idle();
  const QPoint center = project_point(view(), scene().object_frame.center);
  const SdfVolume initial_shape = *scene().snapshot.state.shape;
  press_key(Qt::Key_F, Qt::ShiftModifier);
  const QColor unlocked_color = grab_pixel_color(view(), center);
  click_mouse(view(), center);
  EXPECT_LT(grab_pixel_color(view(), center).red(), unlocked_color.red() - 20);
  EXPECT_TRUE(has_last_step(1, StepKind::kBrush));
  EXPECT_TRUE(*scene().snapshot.state.shape == initial_shape);
}

TEST_F(ExactToolsTest, ChangeBehindTheSurfaceIsHighlightedBriefly) {
  add_block();
  const QPoint changed_position = project_point(view(), {0, 0.1, 0});
  const QPoint unchanged_position = project_point(view(), {0, -0.2, 0});
  const QImage initial_image = grab_image(view());
  for (const bool is_subtracted : {false, true}) {
    QImage image;
    const QObject connection_context;
    QObject::connect(&view(), &Viewport::render_finished, &connection_context, [&] {
      if (window_->controller().recent_change()) image = view().grab().toImage();
    });
    apply_tool_edit(Primitive{.is_subtracted = is_subtracted, .center = {-0.2, 0.1, 0}, .size_m = {0.2, 0.1, 0.1}});
    ASSERT_FALSE(image.isNull());
    const QColor color = image.pixelColor(changed_position);
    EXPECT_GT(is_subtracted ? color.red() : color.green(), color.blue());
    EXPECT_EQ(image.pixelColor(unchanged_position), initial_image.pixelColor(unchanged_position));
    press_key(Qt::Key_Escape);
    EXPECT_TRUE(is_shape_visible_at(view(), changed_position + QPoint(8, 8)));
  }
}

TEST_F(ExactToolsTest, ShiftStrokeIsStraightAndItsHandleAndTheWheelMoveARod) {
  add_block();
  drag_through({{0, 0.1, 0.2}, {0, 0.3, 0.35}, {0, 0.105, 0.5}}, Qt::ShiftModifier);
  const std::vector<Eigen::Vector2d> points =
      std::get<Scribble>(scene().snapshot.edits.back()->change).strokes.at(0).points;
  ASSERT_EQ(points.size(), 2);
  EXPECT_EQ(points[0].x(), points[1].x());
  const auto compute_rod_center = [this] {
    return Eigen::Vector3d(
        compute_bounds_if([](const Eigen::Vector3d& point) { return point.z() > 0.35 && point.z() < 0.45; }).center());
  };

  const double initial_depth_m = compute_rod_center().x();
  const double initial_scale = view().projection().widget_from_plane.m11();
  turn_wheel(view(), get_handle_position(view(), DepthHandle::kBothEnds), 4);
  turn_wheel(view(), {20, 200}, 2, Qt::ControlModifier);
  wait_until_idle();
  EXPECT_TRUE(has_last_step(2, StepKind::kBrush));
  EXPECT_NEAR(compute_rod_center().x(), initial_depth_m - 0.06, kToleranceM);
  EXPECT_EQ(view().projection().widget_from_plane.m11(), initial_scale);
  turn_wheel(view(), {20, 200}, -1);
  EXPECT_LT(view().projection().widget_from_plane.m11(), initial_scale);

  press_key(Qt::Key_2);
  drag_handle(DepthHandle::kBothEnds, {0.1 - compute_rod_center().x(), 0, 0});
  EXPECT_TRUE(has_last_step(2, StepKind::kBrush));
  EXPECT_LT((compute_rod_center() - Eigen::Vector3d(0.1, 0.1, 0.4)).norm(), kToleranceM);
}

TEST_F(ExactToolsTest, HandleMovesALassoAsAFlatPanel) {
  add_block();
  press_key(Qt::Key_L);
  drag_through({{0, -0.2, 0.2}, {0, 0.2, 0.45}}, Qt::ShiftModifier);
  const double initial_depth_m = window_->views().depth_adjuster().adjustment().value().origin.x();
  press_key(Qt::Key_5);
  drag_handle(DepthHandle::kBothEnds, {-0.12 - initial_depth_m, 0, 0});
  EXPECT_TRUE(has_last_step(2, StepKind::kSection));
  const Eigen::AlignedBox3d bounds = compute_bounds_if([](const Eigen::Vector3d& point) { return point.z() > 0.3; });
  EXPECT_NEAR(bounds.center().x(), -0.12, kToleranceM);
  // The lasso's outline is at least a voxel wide.
  EXPECT_NEAR(bounds.sizes().y(), 0.41, kToleranceM);
}

TEST_F(ExactToolsTest, SideViewsAlignWithTheSymmetryPlane) {
  const Eigen::Vector3d right(std::cos(10 * kDegree), std::sin(10 * kDegree), 0);
  apply_tool_edit(Primitive{.size_m = {0.4, 0.6, 0.5}, .right = right});
  const auto compute_front_view_yaw_degrees = [this] {
    wait_until_idle();
    const Eigen::Vector3d forward =
        window_->views().viewports()[2]->projection().view.world_from_camera.linear().col(2);
    return std::atan2(-forward.y(), -forward.x()) / kDegree;
  };
  press_key(Qt::Key_M);
  EXPECT_NEAR(compute_front_view_yaw_degrees(), 10, 0.5);
  press_key(Qt::Key_M);
  EXPECT_NEAR(compute_front_view_yaw_degrees(), 0, 1e-6);
  window_->action_registry()["symmetrize-mirror"]->trigger();
  EXPECT_NEAR(compute_front_view_yaw_degrees(), 10, 0.5);
  press_key(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_NEAR(compute_front_view_yaw_degrees(), 0, 1e-6);
}

TEST_F(ExactToolsTest, ViewsAlignWithTheHandleOfASolidOfRevolutionAlsoAfterAnUndo) {
  const Eigen::Vector3d direction(std::cos(30 * kDegree), std::sin(30 * kDegree), 0);
  apply_tool_edit(Primitive{.kind = PrimitiveKind::kCylinder, .size_m = {0.5, 0.5, 0.5}});
  apply_tool_edit(SurfaceBrush{.mode = BrushMode::kRod, .points = {{0, 0, 0}, 0.45 * direction}, .radius_m = 0.03});
  apply_tool_edit(Symmetrize{.kind = SymmetryKind::kRevolution});
  const Eigen::Matrix3d expected_axes = scene().object_frame.axes;
  EXPECT_LT((expected_axes.col(0) - direction).norm(), 0.02);
  EXPECT_LT(scene().object_frame.center.head<2>().norm(), 0.005);
  apply_tool_edit(PlaneCut{.point = 0.26 * direction, .normal = direction});
  apply_tool_edit(Symmetrize{.kind = SymmetryKind::kRevolution});
  press_key(Qt::Key_Z, Qt::ControlModifier);
  wait_until_idle();
  EXPECT_TRUE(scene().object_frame.axes == expected_axes);
}

}  // namespace
}  // namespace whittle::test
