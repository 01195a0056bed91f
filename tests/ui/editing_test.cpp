#include <QDoubleSpinBox>
#include <QTabletEvent>
#include <future>

#include "tests/ui/window_fixture.h"
#include "ui/panels/history_panel.h"
#include "ui/panels/mirror_bar.h"

namespace whittle::test {
namespace {

using namespace ui;

TEST_F(MainWindowTest, EraseStrokeChangesMeshAndImageAndUndoRestoresBoth) {
  start_window();
  const QPoint center = project_point(view(), backrest_);
  const Mesh initial_mesh = mesh();
  const QImage initial_image = grab_image(view());
  ASSERT_TRUE(is_shape_visible_at(view(), center));
  press_key(Qt::Key_E);
  drag_mouse(view(), {center - QPoint(25, 0), center + QPoint(25, 0)});
  wait_until_idle();
  EXPECT_TRUE(is_closed_and_outward_facing(mesh()));
  press_key(Qt::Key_T);
  for (const QPoint& offset : {QPoint(0, 0), QPoint(20, 4), QPoint(-20, -4)}) {
    EXPECT_FALSE(is_covered_by_mesh(view(), center + offset));
    EXPECT_FALSE(is_shape_visible_at(view(), center + offset));
  }
  press_key(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_TRUE(grab_image(view()) == initial_image);
  EXPECT_TRUE(mesh() == initial_mesh);
}

TEST_F(MainWindowTest, AddStrokeAppliesUnderTheCursorAfterOrbitAndPan) {
  start_window();
  drag_mouse(view(), {{100, 100}, {180, 120}}, Qt::RightButton);
  drag_mouse(view(), {{100, 100}, {130, 220}}, Qt::MiddleButton);
  const QPoint stroke_end = project_point(view(), backrest_ + Eigen::Vector3d(0, 0, 0.25));
  ASSERT_FALSE(is_shape_visible_at(view(), stroke_end));
  drag_mouse(view(), {project_point(view(), backrest_), stroke_end});
  EXPECT_TRUE(is_shape_visible_at(view(), stroke_end));
  EXPECT_TRUE(is_covered_by_mesh(view(), stroke_end));
}

TEST_F(MainWindowTest, EraseStrokeInPhotoViewRemovesTheOverlay) {
  start_window();
  Viewport& photo_view = window_->views().photo_view();
  const QPoint center = project_point(photo_view, backrest_);
  press_key(Qt::Key_O);
  const QColor photo_color = grab_pixel_color(photo_view, center);
  press_key(Qt::Key_O);
  ASSERT_NE(grab_pixel_color(photo_view, center), photo_color);
  press_key(Qt::Key_E);
  drag_mouse(photo_view, {center - QPoint(15, 0), center + QPoint(15, 0)});
  EXPECT_EQ(grab_pixel_color(photo_view, center), photo_color);
}

TEST_F(MainWindowTest, QueuedLassoInSideViewAppliesOnlyOnPredict) {
  start_window();
  Viewport& front_view = *window_->views().viewports()[2];
  const QPoint center = project_point(front_view, backrest_);
  press_key(Qt::Key_E);
  press_key(Qt::Key_L);
  press_key(Qt::Key_Space, Qt::ShiftModifier);
  drag_mouse(front_view,
             {center + QPoint(-12, -9), center + QPoint(12, -9), center + QPoint(12, 9), center + QPoint(-12, 9)});
  EXPECT_GT(grab_pixel_color(front_view, center).red(), grab_pixel_color(front_view, center).green());
  EXPECT_TRUE(is_covered_by_mesh(front_view, center));
  press_key(Qt::Key_Space);
  EXPECT_FALSE(is_shape_visible_at(front_view, center));
}

TEST_F(MainWindowTest, StylusEraserErasesWithPressureDependentWidth) {
  start_window();
  const QPointingDevice eraser("pen", 1, QInputDevice::DeviceType::Stylus, QPointingDevice::PointerType::Eraser,
                               QInputDevice::Capability::Pressure, 1, 1);
  const QPoint center = project_point(view(), backrest_);
  const auto send_tablet_event = [&](QEvent::Type type, int x, double pressure) {
    const QPointF position = center + QPoint(x, 0);
    QTabletEvent event(type, &eraser, position, view().mapToGlobal(position), pressure, 0, 0, 0, 0, 0, {},
                       type == QEvent::TabletMove ? Qt::NoButton : Qt::LeftButton, Qt::LeftButton);
    QApplication::sendEvent(&view(), &event);
  };
  send_tablet_event(QEvent::TabletPress, -30, 0.1);
  send_tablet_event(QEvent::TabletMove, 0, 0.1);
  send_tablet_event(QEvent::TabletMove, 30, 1);
  send_tablet_event(QEvent::TabletRelease, 30, 0);
  wait_until_idle();
  EXPECT_FALSE(is_covered_by_mesh(view(), center + QPoint(25, 5)));
  const Stroke& stroke = scene().snapshot.state.scribbles.at(0)->strokes.at(0);
  EXPECT_EQ(stroke.mode, StrokeMode::kErase);
  EXPECT_LT(stroke.pressures.at(0), stroke.pressures.at(2) / 3);
}

TEST_F(MainWindowTest, DragIsPreviewedEndsUnderTheCursorAndIsOneUndoStep) {
  start_window();
  const QPoint start_position = project_point(view(), backrest_);
  const QPoint end_position = start_position + QPoint(20, -35);
  const Mesh initial_mesh = mesh();
  const QColor default_color = grab_pixel_color(view(), start_position + QPoint(0, 20));
  press_key(Qt::Key_D);
  move_mouse(view(), start_position);
  EXPECT_LT(grab_pixel_color(view(), start_position + QPoint(0, 20)).blue(), default_color.blue() - 20);

  const auto drag_without_release = [&] {
    press_mouse(view(), start_position);
    move_mouse(view(), end_position);
    ASSERT_TRUE(QTest::qWaitFor([&] { return *window_->controller().displayed_scene()->snapshot.mesh != initial_mesh; },
                                60'000));
  };
  drag_without_release();
  press_key(Qt::Key_Escape);
  release_mouse(view(), end_position);
  wait_until_idle();
  EXPECT_TRUE(*window_->controller().displayed_scene()->snapshot.mesh == initial_mesh);

  drag_without_release();
  release_mouse(view(), end_position);
  wait_until_idle();
  const int vertex_index = scene().snapshot.pin_indices.at(0);
  const QPoint initial_vertex_position = project_point(view(), initial_mesh.vertices[vertex_index]);
  EXPECT_LE((initial_vertex_position - start_position).manhattanLength(), 6);
  EXPECT_LE(
      (project_point(view(), mesh().vertices[vertex_index]) - initial_vertex_position - (end_position - start_position))
          .manhattanLength(),
      2);
  press_key(Qt::Key_Z, Qt::ControlModifier);
  wait_until_idle();
  EXPECT_TRUE(mesh() == initial_mesh);
}

TEST_F(MainWindowTest, ClickRemovesADisconnectedComponent) {
  start_window();
  click_mouse(view(), {60, 120});
  ASSERT_TRUE(is_shape_visible_at(view(), {60, 120}));
  press_key(Qt::Key_C);
  click_mouse(view(), {60, 120});
  EXPECT_FALSE(is_shape_visible_at(view(), {60, 120}));
}

TEST_F(MainWindowTest, HistoryRevertsOneStrokeAndJumpsToAnyStep) {
  start_window();
  const QPoint first_position = project_point(view(), backrest_);
  const QPoint second_position = first_position + QPoint(50, 0);
  press_key(Qt::Key_E);
  for (const QPoint& point : {first_position, second_position}) click_mouse(view(), point);
  wait_until_idle();
  auto* history_panel = window_->findChild<HistoryPanel*>();
  const auto click_row = [&](int step, int column) {
    click_mouse(*history_panel->viewport(),
                history_panel->visualRect(history_panel->model()->index(step, column)).center());
    wait_until_idle();
  };
  click_row(1, 1);
  EXPECT_TRUE(is_covered_by_mesh(view(), first_position));
  EXPECT_FALSE(is_covered_by_mesh(view(), second_position));
  click_row(1, 0);
  EXPECT_FALSE(is_covered_by_mesh(view(), first_position));
  EXPECT_TRUE(is_covered_by_mesh(view(), second_position));
}

TEST_F(MainWindowTest, QueuesStrokesDuringInferenceAndDefersCloseUntilIdle) {
  std::promise<void> unblock_promise;
  std::atomic<bool> is_blocked = false;
  start_window(std::make_shared<ConstantPredictor>(
      [&is_blocked, opened = unblock_promise.get_future().share()](const Eigen::Vector3d& point) {
        if (is_blocked) opened.wait();
        return (point - Eigen::Vector3d(0, 0, 0.5)).norm() - 0.3;
      }));
  is_blocked = true;
  const QPoint center = view().rect().center();
  press_key(Qt::Key_E);
  drag_mouse(view(), {center, center + QPoint(40, 0)});
  drag_mouse(view(), {center, center + QPoint(0, 40)});
  EXPECT_EQ(window_->controller().pending_requests().size(), 2);
  const QColor pending_stroke_color = view().grab().toImage().pixelColor(center + QPoint(30, 0));
  EXPECT_GT(pending_stroke_color.red(), 1.5 * pending_stroke_color.green());
  EXPECT_FALSE(window_->close());
  is_blocked = false;
  unblock_promise.set_value();
  wait_until_idle();
  EXPECT_FALSE(is_covered_by_mesh(view(), center + QPoint(30, 0)));
  EXPECT_FALSE(is_covered_by_mesh(view(), center + QPoint(0, 30)));
  EXPECT_FALSE(window_->isVisible());
}

TEST_F(MainWindowTest, StrokeReleasedDuringObjectSwitchIsDiscarded) {
  start_window(make_sphere_predictor());
  const QPoint center = view().rect().center();
  move_mouse(view(), center);
  press_mouse(view(), center);
  window_->controller().submit_request(Source(SampleSource{}));
  release_mouse(view(), center);
  wait_until_idle();
  EXPECT_EQ(current_object().id, 2);
  EXPECT_EQ(current_object().stroke_count, 0);
}

TEST_F(MainWindowTest, ProjectClosesWithUncommittedTextInTheMirrorBar) {
  start_window(make_sphere_predictor());
  press_key(Qt::Key_M);
  wait_until_idle();
  auto* field = window_->findChild<MirrorBar*>()->findChild<QDoubleSpinBox*>();
  field->setFocus();
  field->selectAll();
  QTest::keyClicks(field, "12");
  window_->action_registry()["close"]->trigger();
  wait_until_idle();
  EXPECT_FALSE(window_->controller().scene());
}

}  // namespace
}  // namespace whittle::test
