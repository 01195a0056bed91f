#include <QDoubleSpinBox>
#include <QListWidget>
#include <QMessageBox>
#include <QPushButton>
#include <QSlider>

#include "core/formats/image_files.h"
#include "core/formats/mesh_writers.h"
#include "core/geometry/morphology.h"
#include "core/synthesis/primitives.h"
#include "models/categories.h"
#include "tests/fixtures/synthetic_photo.h"
#include "tests/ui/window_fixture.h"
#include "ui/dialogs/compositing_dialog.h"
#include "ui/dialogs/mask_dialog.h"
#include "ui/view/sketch_preview.h"

namespace whittle::test {
namespace {

namespace fs = std::filesystem;

class PhotoWindowTest : public MainWindowTest {
 protected:
  // Opens the photo and segments it with a box prompt, after a background click that is undone.
  void open_photo() {
    start_window(synthetic_photo_.make_oracle_predictor(),
                 {.categories = load_categories(fs::path(WHITTLE_WEIGHTS).parent_path() / "categories"),
                  .sketch_predictor = synthetic_photo_.make_sketch_predictor()});
    handle_next_dialog<ui::MaskDialog>([&](ui::MaskDialog& dialog) {
      const Eigen::AlignedBox2i box = compute_bounds(synthetic_photo_.photo.mask);
      const auto map_to_widget = [&](const Eigen::Array2i& pixel) {
        return dialog.canvas().widget_from_image().map(QPoint(pixel.x(), pixel.y()));
      };
      click_mouse(dialog.canvas(), map_to_widget({20, 20}));
      dialog.canvas().undo_edit();
      dialog.accept();
      EXPECT_TRUE(dialog.isVisible());
      drag_mouse(dialog.canvas(), {map_to_widget(box.min().array() - 9), map_to_widget(box.max().array() + 9)});
      dialog.accept();
    });
    drop_file(*window_, synthetic_photo_.write_images(test_directory_).image);
    ASSERT_TRUE(QTest::qWaitFor(
        [&] { return window_->controller().project_state().current_object && scene().observation().sketch; }, 30'000));
    wait_until_idle();
  }
  void trigger_action(const char* action_id) {
    window_->action_registry()[action_id]->trigger();
    wait_until_idle();
  }

  SyntheticPhoto synthetic_photo_;
};

TEST_F(PhotoWindowTest, FrontCommandReorientsTheViewsAndLensDialogCorrectsTheCamera) {
  open_photo();
  const auto get_view_direction = [](const ui::Viewport& viewport) {
    return viewport.projection().view.world_from_camera.linear().col(2).eval();
  };
  trigger_action("look-2");
  const Eigen::Vector3d expected_direction = get_view_direction(view());
  trigger_action("front");
  trigger_action("look-1");
  EXPECT_TRUE(get_view_direction(view()).isApprox(expected_direction, 1e-6));
  EXPECT_TRUE(get_view_direction(*window_->views().viewports()[2]).isApprox(expected_direction, 1e-6));

  handle_next_dialog<QDialog>([](QDialog& dialog) {
    dialog.findChild<QDoubleSpinBox*>("focal")->setValue(333);
    dialog.findChild<QDoubleSpinBox*>("pitch")->setValue(21);
    dialog.accept();
  });
  trigger_action("lens");
  EXPECT_NEAR(get_photo_camera(scene().observation()).focal_px, 333, 1e-6);
  EXPECT_NEAR(get_photo_camera(scene().observation()).pitch_degrees, 21, 1e-6);
  EXPECT_EQ(scene().timeline.steps.back(), StepKind::kCamera);
}

TEST_F(PhotoWindowTest, DroppedPhotoIsSegmentedScaledAndComposited) {
  open_photo();
  EXPECT_GT(compute_mask_iou(make_object_mask(scene().observation().frame.value(), SelectionKind::kMask),
                             synthetic_photo_.photo.mask),
            0.95);
  const auto* sketch_preview = window_->findChild<ui::SketchPreview*>();
  EXPECT_TRUE(sketch_preview->isVisible() && sketch_preview->has_sketch());

  write_image(Image<Rgb>(400, 300, {0, 0, 200}), test_directory_ / "room.png");
  bool is_saved = false;
  handle_next_dialog<QDialog>([&](QDialog& size_dialog) {
    QTest::keyClicks(size_dialog.focusWidget(), "90");
    size_dialog.accept();
    handle_next_file_dialog(test_directory_ / "room.png");
    handle_next_dialog<ui::CompositingDialog>([&](ui::CompositingDialog& dialog) {
      click_mouse(dialog.canvas(), {dialog.canvas().width() / 4, dialog.canvas().height() * 3 / 4});
      dialog.canvas().repaint();
      handle_next_file_dialog(test_directory_ / "placed");
      dialog.findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Save)->click();
      dialog.reject();
      is_saved = true;
    });
  });
  trigger_action("place");
  ASSERT_TRUE(QTest::qWaitFor([&] { return is_saved; }, 30'000));
  EXPECT_NEAR(compute_side_length(scene().snapshot, Side::kHeight), 0.9, 1e-6);
  const Image<Rgb> composite = read_photo(test_directory_ / "placed.png");
  EXPECT_GT(composite(100, 200)[0], composite(100, 200)[2]);
  EXPECT_EQ(composite(300, 200), (Rgb{0, 0, 200}));
}

TEST_F(PhotoWindowTest, CategorySlidersAndModelRetrievalReplaceTheShape) {
  open_photo();
  std::vector<Mesh> shapes;
  for (const int ticks : {-100, 100}) {
    handle_next_dialog<QDialog>([&](QDialog& dialog) {
      ASSERT_EQ(dialog.findChildren<QSlider*>().size(), PcaShapeModel::kModeCount);
      dialog.findChild<QSlider*>()->setValue(ticks);
      dialog.accept();
    });
    trigger_action("category");
    EXPECT_TRUE(is_closed_and_outward_facing(shapes.emplace_back(mesh())));
  }
  EXPECT_FALSE(compute_bounds(shapes[0].vertices).sizes().isApprox(compute_bounds(shapes[1].vertices).sizes(), 0.03));

  fs::create_directory(test_directory_ / "models");
  write_mesh(make_box_mesh({0, 0, 0}, {1, 1, 1}), test_directory_ / "models/cube.obj");
  window_->controller().submit_request(Retrieve{.folder = test_directory_ / "models", .take = std::nullopt});
  handle_next_dialog<QDialog>([](QDialog& dialog) {
    EXPECT_EQ(dialog.findChild<QListWidget*>()->item(0)->text(), "cube.obj");
    dialog.accept();
  });
  ASSERT_TRUE(QTest::qWaitFor([&] { return scene().timeline.steps.size() == 4; }, 30'000));
  EXPECT_EQ(std::get<Adopt>(scene().snapshot.edits.back()->change).mesh->faces.size(), 12);
}

TEST_F(PhotoWindowTest, DeclinedDownloadFetchesNothingAndReportsTheMissingModel) {
  start_window(synthetic_photo_.make_oracle_predictor(),
               {.store = std::make_shared<ModelStore>(test_directory_ / "cache", DownloadPolicy::kOnRequest,
                                                      "file://" + (test_directory_ / "hub").string()),
                .sketch_predictor = synthetic_photo_.make_sketch_predictor()});
  handle_next_dialog<QDialog>([](QDialog& download_dialog) {
    EXPECT_TRUE(download_dialog.windowTitle().contains("Download"));
    download_dialog.reject();
  });
  drop_file(*window_, synthetic_photo_.write_images(test_directory_).image);
  ASSERT_TRUE(QTest::qWaitFor([&] { return window_->findChild<QMessageBox*>() != nullptr; }));
  EXPECT_TRUE(window_->findChild<QMessageBox*>()->text().contains("has not been downloaded; run `whittle fetch`"));
  EXPECT_FALSE(fs::exists(test_directory_ / "cache"));
}

}  // namespace
}  // namespace whittle::test
