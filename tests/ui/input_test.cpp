#include <QComboBox>
#include <QDoubleSpinBox>
#include <QLabel>
#include <QPushButton>
#include <QSettings>

#include "core/formats/mesh_writers.h"
#include "core/synthesis/primitives.h"
#include "tests/ui/window_fixture.h"
#include "ui/dialogs/frame_dialog.h"
#include "ui/dialogs/size_field.h"
#include "ui/panels/toast.h"

namespace whittle::test {
namespace {

using InputDialogTest = MainWindowTest;

TEST_F(InputDialogTest, PromptsForUnitsWhenTheMeshSizeIsImplausible) {
  write_mesh(make_box_mesh({0, 0, 0}, {400, 500, 900}), test_directory_ / "box.stl");
  start_window(make_sphere_predictor());
  wait_until_idle();
  handle_next_dialog<QDialog>([](QDialog& first_dialog) {
    QTest::keyClick(&first_dialog, Qt::Key_Return);
    handle_next_dialog<QDialog>([](QDialog& dialog) {
      EXPECT_EQ(dialog.objectName(), "parameter-dialog");
      dialog.findChild<QComboBox*>()->setCurrentText("Millimeters");
      dialog.accept();
    });
  });
  drop_file(*window_, test_directory_ / "box.stl");
  ASSERT_TRUE(QTest::qWaitFor([this] { return current_object().origin.ends_with("box.stl"); }, 60'000));
  EXPECT_NEAR(compute_bounds(mesh().vertices).sizes().z(), 0.9, 0.02);
}

TEST_F(InputDialogTest, ShowsHowAFileWasInterpreted) {
  std::string rows;
  for (int i = 0; i < 400; ++i)
    rows += std::format("{} {} {} {}\n", i, 0.03 * (i % 20), 0.03 * std::floor(i / 20.0), 0.02 * (i % 7));
  start_window(make_sphere_predictor());
  window_->controller().submit_request(
      Source(CloudSource{.points = test_directory_.create_file("points.csv", rows), .up = {}}));
  EXPECT_TRUE(
      QTest::qWaitFor([this] { return window_->findChild<ui::Toast*>()->text().contains("is an index"); }, 60'000));
}

TEST_F(InputDialogTest, FieldsShowTheirUnitAndStartEmpty) {
  const ui::SizeField size_field;
  EXPECT_EQ(size_field.findChild<QLabel*>()->text(), "centimeters");
  QSettings().setValue("camera/depth_scale", 5000);
  const ui::FrameDialog dialog(nullptr);
  EXPECT_EQ(dialog.get_source().depth_scale, 0);
  dialog.findChild<QPushButton*>("last-camera")->click();
  EXPECT_EQ(dialog.get_source().depth_scale, 5000);
}

}  // namespace
}  // namespace whittle::test
