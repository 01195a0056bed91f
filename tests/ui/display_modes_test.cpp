#include "core/annotation/view_suggestion.h"
#include "tests/ui/window_fixture.h"
#include "ui/view/gizmo.h"

namespace whittle::test {
namespace {

using namespace ui;

Eigen::Vector3d get_forward_direction(const View& view) { return view.world_from_camera.linear().col(2); }

TEST_F(MainWindowTest, EachDisplayModeRendersADistinctImageAndTogglesOff) {
  start_window();
  std::vector<QImage> images{grab_image(view())};
  for (const Qt::Key key : {Qt::Key_X, Qt::Key_W, Qt::Key_V, Qt::Key_H, Qt::Key_G, Qt::Key_P}) {
    press_key(key);
    const QImage image = grab_image(view());
    EXPECT_EQ(std::ranges::count(images, image), 0) << static_cast<char>(key);
    images.push_back(image);
    press_key(key);
    EXPECT_TRUE(grab_image(view()) == images.front()) << static_cast<char>(key);
  }
}

TEST_F(MainWindowTest, ObservedAndPredictedSurfacesHaveDifferentColors) {
  start_window();
  press_key(Qt::Key_G);
  const QColor predicted_color = grab_pixel_color(view(), project_point(view(), backrest_));
  press_key(Qt::Key_0);
  const QColor observed_color = grab_pixel_color(view(), project_point(view(), backrest_));
  EXPECT_GT(predicted_color.red(), predicted_color.green());
  EXPECT_LT(observed_color.red(), observed_color.green());
}

TEST_F(MainWindowTest, OrbitsAroundThePointUnderTheCursor) {
  start_window();
  const QPoint press_position = project_point(view(), backrest_);
  const Eigen::Vector3d pivot = mesh().vertices[view().projection().pick_vertex(mesh(), press_position).value()];
  const QPoint initial_position = project_point(view(), pivot);
  const Eigen::Vector3d forward = get_forward_direction(view().projection().view);
  drag_mouse(view(), {press_position, press_position + QPoint(120, 30)}, Qt::RightButton);
  EXPECT_LT(get_forward_direction(view().projection().view).dot(forward), 0.8);
  EXPECT_LE((project_point(view(), pivot) - initial_position).manhattanLength(), 1);
}

TEST_F(MainWindowTest, GizmoAndSuggestShortcutOrbitTheCamera) {
  start_window();
  auto* gizmo = window_->findChild<Gizmo*>();
  click_mouse(*gizmo, gizmo->get_handle_position(StandardView::kTop).toPoint());
  EXPECT_LT(get_forward_direction(view().projection().view).z(), -0.999);
  const View expected_view = suggest_view(scene().snapshot.state, view().projection().view);
  press_key(Qt::Key_S);
  wait_until_idle();
  EXPECT_GT(get_forward_direction(view().projection().view).dot(get_forward_direction(expected_view)), 0.999);
  EXPECT_EQ(scene().timeline.position, 0);
}

}  // namespace
}  // namespace whittle::test
