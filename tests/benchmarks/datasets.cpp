// Benchmarks the GUI on large synthetic datasets. Run `dataset_benchmark make DIRECTORY`, and then
// `dataset_benchmark CASE DIRECTORY` for each of pix3d, sens, scan and room. Each case runs in a separate process, so
// that peak memory is measured per case.

#include <QApplication>
#include <QListView>
#include <QMouseEvent>
#include <QSettings>
#include <QTemporaryDir>
#include <format>
#include <iostream>

#include "app/runtime_tuning.h"
#include "core/base/memory_usage.h"
#include "core/base/stopwatch.h"
#include "core/geometry/surface_sampling.h"
#include "models/network_predictor.h"
#include "tests/fixtures/dataset_files.h"
#include "ui/benchmark.h"
#include "ui/dialogs/dataset_browser.h"
#include "ui/main_window.h"
#include "ui/room/room_page.h"

namespace whittle::test {
namespace {

namespace fs = std::filesystem;
using namespace ui;

void generate_datasets(const fs::path& directory) {
  write_pix3d(directory / "pix3d", 10'000, 200);
  const SyntheticRoom room(40, 640);
  write_scannet(room, directory / "scene0000_00");
  write_sens(room, directory / "scene0000_00/scene0000_00.sens", 100'000'000);
  write_sens(room, directory / "stream.sens", 2ULL << 30);
  Mesh scene_mesh;
  std::vector<Rgb> colors;
  for (const SceneObject& scene_object : room.objects) {
    append_mesh(scene_mesh, scene_object.mesh);
    colors.resize(scene_mesh.vertices.size(), scene_object.color);
  }
  Random random(0);
  write_binary_ply(sample_surface(scene_mesh, 10'000'000, random, colors), directory / "scan.ply");
}

class DatasetBenchmark {
 public:
  DatasetBenchmark(std::shared_ptr<const ShapePredictor> predictor, const fs::path& draft_directory)
      : window_(std::move(predictor), draft_directory) {
    window_.show();
    wakeup_timer_.start(5);
  }

  void run_case(const std::string& case_name, const fs::path& directory) {
    if (case_name == "pix3d") measure_browsing(directory / "pix3d");
    if (case_name == "sens") {
      measure_latency(
          "to the first frame", [&] { open_dataset_path(directory / "stream.sens"); },
          [&] { return window_.room_page().has_frame_image(); });
      std::cout << "peak memory at the first frame " << format_peak_memory() << '\n';
      measure_latency("first frame to fused room", [] {}, [&] { return is_room_rendered(); });
    }
    if (case_name == "scan" || case_name == "room") {
      measure_latency(
          "open the room", [&] { open_dataset_path(directory / (case_name == "scan" ? "scan.ply" : "scene0000_00")); },
          [&] { return is_room_rendered(); });
      measure_orbiting("orbit frame");
      measure_latency(
          "predict all objects", [&] { window_.action_registry()["guess-all"]->trigger(); },
          [&] { return window_.controller().get_background_progress().second == 0 && is_room_rendered(); });
      measure_orbiting("orbit frame, with predicted meshes");
      std::cout << window_.controller().project_state().objects.size() << " objects\n";
    }
    stage_timer_.write_table(std::cout);
    std::cout << "peak memory " << format_peak_memory() << '\n';
  }

 private:
  void open_dataset_path(const fs::path& path) { window_.controller().submit_request(DatasetSource{.path = path}); }
  [[nodiscard]] bool is_room_rendered() {
    return window_.controller().pending_requests().empty() && !window_.room_page().room_view().is_rendering();
  }

  void measure_latency(const std::string& label, const std::function<void()>& start_operation,
                       const std::function<bool()>& is_done) {
    stage_timer_.measure_stage(label, [&] {
      start_operation();
      while (!is_done()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
      QApplication::processEvents();
    });
  }

  void measure_browsing(const fs::path& dataset_root) {
    QElapsedTimer timer;
    timer.start();
    QObject::connect(&wakeup_timer_, &QTimer::timeout, &window_, [&] {
      if (auto* browser = qobject_cast<DatasetBrowser*>(QApplication::activeModalWidget())) {
        browser->repaint();
        stage_timer_.add_duration("to the browser", static_cast<double>(timer.elapsed()));
        browser->reject();
        wakeup_timer_.stop();
      }
    });
    open_dataset_path(dataset_root);
    while (wakeup_timer_.isActive()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    for (int entry_index = 0; entry_index < 20; entry_index += 2) {
      measure_latency(
          "open an entry",
          [&] {
            window_.controller().submit_request(
                OpenItem{.source = std::nullopt, .item = std::format("img/chair/{}.png", entry_index)});
          },
          [&] { return is_room_rendered(); });
    }
  }

  void measure_orbiting(const std::string& label) {
    RoomView& view = window_.room_page().room_view();
    for (int frame_index = 0; frame_index < 60; ++frame_index) {
      const QPointF cursor_position = view.rect().center() + QPoint(3 * frame_index, 0);
      QMouseEvent event(frame_index == 0 ? QEvent::MouseButtonPress : QEvent::MouseMove, cursor_position,
                        view.mapToGlobal(cursor_position), frame_index == 0 ? Qt::RightButton : Qt::NoButton,
                        Qt::RightButton, {});
      measure_latency(label, [&] { QApplication::sendEvent(&view, &event); }, [&] { return is_room_rendered(); });
    }
  }

  MainWindow window_;
  QTimer wakeup_timer_;  // Bounds the time that `processEvents` blocks.
  StageTimer stage_timer_;
};

}  // namespace
}  // namespace whittle::test

int main(int argc, char** argv) try {
  using namespace whittle;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() != 2) throw std::runtime_error("usage: dataset_benchmark make|pix3d|sens|scan|room DIRECTORY");
  configure_heap_retention();
  reduce_openmp_spin_time();
  if (arguments[0] == "make") {
    test::generate_datasets(arguments[1]);
    return 0;
  }
  const std::shared_ptr<const ShapePredictor> predictor = load_predictor(WHITTLE_WEIGHTS, DeviceChoice::kAuto);
  trim_heap();
  ui::run_in_application([&] {
    const QTemporaryDir temporary_directory;
    QSettings::setDefaultFormat(QSettings::IniFormat);
    QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, temporary_directory.path());
    test::DatasetBenchmark(predictor, temporary_directory.path().toStdString()).run_case(arguments[0], arguments[1]);
  });
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
