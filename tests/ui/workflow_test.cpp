#include <QKeySequenceEdit>
#include <QMessageBox>
#include <QPushButton>

#include "core/base/file_system.h"
#include "core/formats/mesh_writers.h"
#include "core/synthesis/sample_scene.h"
#include "tests/ui/window_fixture.h"
#include "ui/dialogs/box_dialog.h"
#include "ui/dialogs/decimal_spin_box.h"
#include "ui/dialogs/frame_dialog.h"
#include "ui/dialogs/mask_dialog.h"
#include "ui/panels/toast.h"

namespace whittle::test {
namespace {

using namespace ui;

std::string encode_depth_pgm(const Image<float>& depth_m) {
  std::string pgm = "P5 640 480 65535\n";
  for (const float depth : depth_m.pixels) {
    const auto depth_mm = std::lround(1000 * depth);
    pgm += {static_cast<char>(depth_mm / 256), static_cast<char>(depth_mm % 256)};
  }
  return pgm;
}

void enter_text(QDoubleSpinBox& spin_box, const QString& text) {
  spin_box.selectAll();
  QTest::keyClicks(&spin_box, text);
  spin_box.interpretText();
}

class WorkflowTest : public MainWindowTest {
 protected:
  void open_frame_with_box(const DepthFrame& frame) {
    handle_next_dialog<FrameDialog>([&](FrameDialog& dialog) {
      const Intrinsics& camera = frame.intrinsics;
      const QList<QDoubleSpinBox*> spin_boxes = dialog.findChildren<QDoubleSpinBox*>();
      for (int i = 0; const double value : {1000.0, camera.fx, camera.fy, camera.cx, camera.cy})
        enter_text(*spin_boxes[i++], QLocale().toString(value, 'f', 1).remove(QLocale().groupSeparator()));
      QTest::keyClick(&dialog, Qt::Key_Return);
    });
    handle_next_dialog<BoxDialog>([](BoxDialog& dialog) {
      drag_mouse(dialog,
                 {dialog.widget_from_image().map(QPoint(490, 460)), dialog.widget_from_image().map(QPoint(150, 25))});
    });
    drop_file(*window_, test_directory_.create_file("depth.pgm", encode_depth_pgm(frame.depth_m)));
    wait_until_idle();
  }

  // Excludes a brush point and a polygon around `pixel`, then includes the polygon's left part again with a box.
  void edit_mask(const QPoint& pixel) {
    handle_next_dialog<MaskDialog>([&](MaskDialog& dialog) {
      const auto map_to_widget = [&](int x, int y) {
        return dialog.canvas().widget_from_image().map(pixel + QPoint(x, y));
      };
      const auto send_key = [&](Qt::Key key) { QTest::keyClick(dialog.windowHandle(), key); };
      send_key(Qt::Key_E);
      click_mouse(dialog.canvas(), map_to_widget(30, 0));
      send_key(Qt::Key_2);
      for (const QPoint& corner : {map_to_widget(-12, -10), map_to_widget(12, -10), map_to_widget(12, 10),
                                   map_to_widget(-12, 10), map_to_widget(-12, -10)})
        click_mouse(dialog.canvas(), corner);
      send_key(Qt::Key_A);
      send_key(Qt::Key_3);
      drag_mouse(dialog.canvas(), {map_to_widget(-14, -12), map_to_widget(-3, 12)});
      send_key(Qt::Key_Return);
    });
    press_key(Qt::Key_K);
    wait_until_idle();
  }

  // Exports to `name` and returns the OBJ's vertices and faces, omitting the names that depend on the file and label.
  std::string export_obj_geometry(const std::string& name) {
    handle_next_file_dialog(test_directory_ / name);
    press_key(Qt::Key_E, Qt::ControlModifier);
    wait_until_idle();
    const std::string text = read_file(test_directory_ / (name + ".obj"), 1 << 26);
    const std::size_t vertices_offset = text.find("\nv ");
    const std::size_t faces_offset = text.find("\nf ");
    return text.substr(vertices_offset, std::min(text.find("\nusemtl "), faces_offset) - vertices_offset) +
           text.substr(faces_offset);
  }

  [[nodiscard]] QString get_toast_text() const { return window_->findChild<Toast*>()->text(); }
};

TEST_F(WorkflowTest, AnnotatesExportsSavesAndReopensAFrame) {
  const DepthFrame frame = make_sample_frame();
  const Eigen::Vector3d backrest = frame.world_from_camera.inverse() * backrest_;
  start_window();
  const double scale = qEnvironmentVariable("QT_SCALE_FACTOR", "1").toDouble();
  ASSERT_EQ(window_->devicePixelRatioF(), scale);
  press_key(Qt::Key_W, Qt::ControlModifier);
  wait_until_idle();
  open_frame_with_box(frame);
  const Eigen::AlignedBox3d mesh_bounds = compute_bounds(transform_mesh(mesh(), frame.world_from_camera).vertices);
  EXPECT_LT((mesh_bounds.max() - compute_bounds(make_sample_scene().mesh.vertices).max()).norm(), 0.05);

  const Eigen::Vector2i pixel = frame.intrinsics.project(backrest).cast<int>();
  edit_mask({pixel.x(), pixel.y()});
  const Image<PixelLabel>& pixel_labels = scene().observation().frame.value().labels;
  EXPECT_EQ(pixel_labels(pixel.x() + 30, pixel.y()), PixelLabel::kBackground);
  EXPECT_EQ(pixel_labels(pixel.x() + 5, pixel.y()), PixelLabel::kBackground);
  EXPECT_EQ(pixel_labels(pixel.x() - 8, pixel.y()), PixelLabel::kObject);
  EXPECT_EQ(pixel_labels(pixel.x() + 5, pixel.y() + 14), PixelLabel::kObject);

  // The stroke's edges match the cursor path, both in the mesh and on the screen.
  const QPoint center = project_point(view(), backrest) + QPoint(0, 30);
  press_key(Qt::Key_E);
  drag_mouse(view(), {center - QPoint(25, 0), center + QPoint(25, 0)});
  press_key(Qt::Key_D);
  for (const QPoint& offset : {QPoint(0, 5), QPoint(0, -5), QPoint(28, 0), QPoint(-28, 0)}) {
    EXPECT_FALSE(is_shape_visible_at(view(), center + offset));
    EXPECT_FALSE(is_covered_by_mesh(view(), center + offset));
  }
  const QPoint drag_start = project_point(view(), frame.world_from_camera.inverse() * Eigen::Vector3d(0, 0, 0.47));
  drag_mouse(view(), {drag_start, drag_start + QPoint(0, 12)});
  wait_until_idle();
  EXPECT_LE((project_point(view(), mesh().vertices[scene().snapshot.pin_indices.at(0)]) - drag_start - QPoint(0, 12))
                .manhattanLength(),
            6);
  const std::string expected_geometry = export_obj_geometry("before");
  drag_mouse(view(), {drag_start, drag_start + QPoint(20, 0)});
  press_key(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_TRUE(export_obj_geometry("undone") == expected_geometry);

  press_key(Qt::Key_F2);
  QTest::keyClicks(QApplication::focusWidget(), "desk chair\r");
  handle_next_file_dialog(test_directory_ / "chairs");
  press_key(Qt::Key_S, Qt::ControlModifier);
  press_key(Qt::Key_Return, Qt::ControlModifier);
  wait_until_idle();
  drag_mouse(view(), {drag_start, drag_start + QPoint(20, 0)});
  EXPECT_TRUE(get_toast_text().contains("locked"));
  ASSERT_TRUE(window_->close());

  std::filesystem::remove(test_directory_ / "depth.pgm");
  start_window();
  auto* recent_button = window_->centralWidget()->findChild<QPushButton*>();
  ASSERT_TRUE(recent_button != nullptr && recent_button->text().endsWith("chairs.whittle"));
  click_mouse(*recent_button, recent_button->rect().center());
  wait_until_idle();
  EXPECT_EQ(current_object().label, "desk chair");
  EXPECT_EQ(current_object().status, Status::kDone);
  EXPECT_GT(current_object().elapsed_seconds, 0);
  EXPECT_EQ(current_object().stroke_count + current_object().drag_count, 3);
  EXPECT_TRUE(export_obj_geometry("reopened") == expected_geometry);
}

TEST_F(WorkflowTest, SpinBoxAcceptsPointOrCommaAsDecimalSeparator) {
  ASSERT_EQ(QLocale().decimalPoint() == ",", qEnvironmentVariable("LC_ALL").startsWith("de_"));
  DecimalSpinBox spin_box;
  spin_box.setRange(0, 1e6);
  for (const char* text : {"319.5", "319,5"}) {
    spin_box.setValue(0);
    enter_text(spin_box, text);
    EXPECT_EQ(spin_box.value(), 319.5) << text;
  }
}

TEST_F(WorkflowTest, UnsavedDraftIsRestorableAfterRestart) {
  start_window();
  EXPECT_TRUE(get_toast_text().contains("right button"));
  click_mouse(view(), project_point(view(), backrest_) - QPoint(0, 50));
  wait_until_idle();
  EXPECT_TRUE(get_toast_text().isEmpty());
  const Mesh expected_mesh = mesh();
  start_window();
  auto* draft_button = window_->findChild<QPushButton*>("draft");
  ASSERT_NE(draft_button, nullptr);
  click_mouse(*draft_button, draft_button->rect().center());
  wait_until_idle();
  EXPECT_TRUE(mesh() == expected_mesh);
}

TEST_F(WorkflowTest, ShortcutsNavigateBetweenObjects) {
  start_window(make_sphere_predictor());
  write_mesh(make_sphere_annotation().mesh(), test_directory_ / "ball.PLY");
  handle_next_dialog<QDialog>([](QDialog& dialog) { dialog.accept(); });
  drop_file(*window_, test_directory_ / "ball.PLY");
  wait_until_idle();
  EXPECT_EQ(current_object().id, 2);
  press_key(Qt::Key_PageUp);
  wait_until_idle();
  EXPECT_EQ(current_object().id, 1);
  press_key(Qt::Key_Return, Qt::ControlModifier);
  wait_until_idle();
  EXPECT_EQ(current_object().id, 2);
  EXPECT_EQ(window_->controller().project_state().objects.at(0).status, Status::kDone);
}

TEST_F(WorkflowTest, ShortcutsThemeAndLayoutPersistAcrossRestart) {
  start_window(make_sphere_predictor());
  handle_next_dialog<QDialog>([](QDialog& dialog) {
    QTest::keyClick(dialog.findChild<QKeySequenceEdit*>("side-views"), Qt::Key_X);
    dialog.reject();
  });
  press_key(Qt::Key_F1);
  press_key(Qt::Key_X);
  window_->action_registry()["dark"]->trigger();
  window_->resize(1100, 700);
  window_->close();
  start_window(make_sphere_predictor());
  EXPECT_FALSE(window_->views().viewports()[2]->isVisible());
  EXPECT_TRUE(window_->action_registry()["x-ray"]->shortcut().isEmpty());
  EXPECT_GT(grab_pixel_color(view(), {2, 2}).lightness(), 200);
  EXPECT_EQ(window_->size(), QSize(1100, 700));
}

TEST_F(WorkflowTest, FailedOpenShowsAnErrorAndKeepsTheCurrentObject) {
  start_window(make_sphere_predictor());
  const Mesh expected_mesh = mesh();
  drop_file(*window_, "/no such scan.ply");
  wait_until_idle();
  const auto* message_box = window_->findChild<QMessageBox*>();
  ASSERT_NE(message_box, nullptr);
  EXPECT_EQ(message_box->text(), "/no such scan.ply does not exist.");
  EXPECT_TRUE(mesh() == expected_mesh);
}

TEST_F(WorkflowTest, SaveDuringPendingCloseDoesNotOverwriteTheProject) {
  start_window(make_sphere_predictor());
  window_->controller().submit_request(Save{test_directory_ / "kept.whittle"});
  wait_until_idle();
  for (const char* id : {"close", "save"}) window_->action_registry()[id]->trigger();
  window_->controller().submit_request(Load{test_directory_ / "kept.whittle"});
  wait_until_idle();
  EXPECT_EQ(window_->controller().project_state().objects.size(), 1);
}

TEST_F(WorkflowTest, ExportWithoutExtensionConfirmsBeforeOverwriting) {
  start_window(make_sphere_predictor());
  const std::filesystem::path existing_path = test_directory_.create_file("kept.obj", "mine");
  handle_next_file_dialog(test_directory_ / "kept");
  handle_next_dialog<QMessageBox>([](QMessageBox& message_box) { message_box.button(QMessageBox::Cancel)->click(); });
  window_->action_registry()["export"]->trigger();
  wait_until_idle();
  EXPECT_EQ(read_file(existing_path, 1 << 26), "mine");
}

}  // namespace
}  // namespace whittle::test
