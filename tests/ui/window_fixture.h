#pragma once

#include <QApplication>
#include <QTest>
#include <QTimer>

#include "tests/support.h"
#include "ui/main_window.h"
#include "ui/view/view_area.h"

namespace whittle::test {

// Mouse events are sent through the window system interface, so that they are routed like real input.
void move_mouse(QWidget& widget, const QPoint& point);
void press_mouse(QWidget& widget, const QPoint& point, Qt::MouseButton button = Qt::LeftButton);
void release_mouse(QWidget& widget, const QPoint& point, Qt::MouseButton button = Qt::LeftButton);
void click_mouse(QWidget& widget, const QPoint& point);
void drag_mouse(QWidget& widget, const QList<QPoint>& path, Qt::MouseButton button = Qt::LeftButton);
/// Drags with the left button while `modifiers` are held.
void drag_mouse_with_modifiers(QWidget& widget, const QList<QPoint>& path, Qt::KeyboardModifiers modifiers);
/// Turns the wheel away from the user by `step_count` notches.
void turn_wheel(QWidget& widget, const QPoint& point, int step_count, Qt::KeyboardModifiers modifiers = {});
void drop_file(QWidget& window, const std::filesystem::path& path);

/// Calls `handler` with the next modal dialog of type `Dialog`.
template <typename Dialog>
void handle_next_dialog(const std::function<void(Dialog&)>& handler) {
  QTimer::singleShot(10, [handler] {
    auto* dialog = qobject_cast<Dialog*>(QApplication::activeModalWidget());
    if (dialog == nullptr) {
      handle_next_dialog(handler);
      return;
    }
    ASSERT_TRUE(QTest::qWaitForWindowExposed(dialog));
    dialog->activateWindow();
    // qWaitForWindowActive also returns when only the parent is active, and key events sent at that time are lost.
    ASSERT_TRUE(QTest::qWaitFor([dialog] { return QApplication::activeWindow() == dialog; }));
    handler(*dialog);
  });
}
void handle_next_file_dialog(const std::filesystem::path& path);

/// A main window with isolated settings and drafts.
class MainWindowTest : public testing::Test {
 protected:
  void SetUp() override;

  /// Creates a new window with no startup input. A null `predictor` selects the bundled networks.
  void start_window(const std::shared_ptr<const ShapePredictor>& predictor = nullptr,
                    const PhotoKit& photo_models = {});
  /// Waits until no request is pending, the change highlight has expired, and no viewport is rendering.
  void wait_until_idle();
  void press_key(Qt::Key key, Qt::KeyboardModifiers modifiers = {});

  [[nodiscard]] ui::Viewport& view() const { return window_->views().shape_view(); }
  [[nodiscard]] const ui::RenderScene& scene() const { return *window_->controller().scene(); }
  [[nodiscard]] const Mesh& mesh() const { return *scene().snapshot.mesh; }
  [[nodiscard]] ObjectInfo current_object() const {
    return window_->controller().project_state().current_object.value();
  }
  [[nodiscard]] QImage grab_image(ui::Viewport& viewport);
  [[nodiscard]] QColor grab_pixel_color(ui::Viewport& viewport, const QPoint& point);
  [[nodiscard]] bool is_shape_visible_at(ui::Viewport& viewport, const QPoint& point);
  [[nodiscard]] bool is_covered_by_mesh(const ui::Viewport& viewport, const QPoint& point) const;
  /// Returns the widget position of the world `point` in `viewport`.
  [[nodiscard]] static QPoint project_point(const ui::Viewport& viewport, const Eigen::Vector3d& point);

  const Eigen::Vector3d backrest_{0.05, 0.3, 0.85};  ///< A point on the sample chair's backrest.
  TestDirectory test_directory_;
  std::unique_ptr<ui::MainWindow> window_;
};

}  // namespace whittle::test
