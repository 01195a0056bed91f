#include "ui/benchmark.h"

#include <QApplication>
#include <QMouseEvent>
#include <QSettings>
#include <QTemporaryDir>
#include <QTimer>

#include "core/base/memory_usage.h"
#include "core/base/random.h"
#include "core/base/stopwatch.h"
#include "core/synthesis/sample_scene.h"
#include "ui/application.h"
#include "ui/main_window.h"
#include "ui/view/view_area.h"

namespace whittle::ui {
namespace {

constexpr int kOrbitFrameCount = 60;

void create_benchmark_project(const std::shared_ptr<const ShapePredictor>& predictor, int object_count,
                              const std::filesystem::path& path) {
  Session session(predictor);
  session.perform(Save{path});
  session.perform(Source(SampleSource{}));
  for (int object_index = 1; object_index < object_count; ++object_index)
    session.perform(Beside{make_box_from_corners({150, 25, 490, 460})});
}

class BenchmarkDriver {
 public:
  BenchmarkDriver(MainWindow& window, StageTimer& stage_timer)
      : window_(window), view_(window.views().shape_view()), stage_timer_(stage_timer) {}

  // Records as `stage_name` the time from the start of `operation` until the main view has rendered its result.
  void measure_latency(const std::string& stage_name, const std::function<void()>& operation) {
    stage_timer_.measure_stage(stage_name, [&] {
      operation();
      while (!window_.controller().pending_requests().empty() || view_.is_rendering())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
      QApplication::processEvents();
    });
    const auto is_busy = [&] { return std::ranges::any_of(window_.views().viewports(), &Viewport::is_rendering); };
    while (is_busy()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  }

  void orbit_camera() {
    send_mouse_event(QEvent::MouseButtonPress, view_.rect().center(), Qt::RightButton);
    for (int frame_index = 1; frame_index <= kOrbitFrameCount; ++frame_index) {
      measure_latency("orbit: a frame", [&] {
        send_mouse_event(QEvent::MouseMove, view_.rect().center() + QPoint(3 * frame_index, 0), Qt::RightButton);
      });
    }
    send_mouse_event(QEvent::MouseButtonRelease, view_.rect().center(), Qt::RightButton);
  }

  // Makes a short stroke or drag from a random vertex with the tool `tool_id`.
  void perform_edit(const std::string& tool_id) {
    window_.action_registry()[QString::fromStdString(tool_id)]->trigger();
    window_.action_registry()[QString("look-%1").arg(random_.sample_integer(1, 5))]->trigger();
    const Points& vertices = window_.controller().scene()->snapshot.mesh->vertices;
    const QPointF start_position =
        view_.projection()
            .project_to_widget({vertices[random_.sample_integer(0, static_cast<int>(vertices.size()) - 1)]})
            .front();
    const QPointF end_position =
        start_position + QPointF(random_.sample_uniform(4, 12), random_.sample_uniform(-12, 12));
    measure_latency("press", [&] { send_mouse_event(QEvent::MouseButtonPress, start_position, Qt::LeftButton); });
    send_mouse_event(QEvent::MouseMove, end_position, Qt::LeftButton);
    if (tool_id == "drag") {
      const Controller& controller = window_.controller();
      measure_latency("drag: move to pixels", [&] {
        while (controller.is_previewing()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
      });
    }
    measure_latency(tool_id == "drag" ? "drag: release to pixels" : "stroke: release to pixels",
                    [&] { send_mouse_event(QEvent::MouseButtonRelease, end_position, Qt::LeftButton); });
  }

 private:
  void send_mouse_event(QEvent::Type type, const QPointF& position, Qt::MouseButton button) {
    QMouseEvent event(type, position, view_.mapToGlobal(position), type == QEvent::MouseMove ? Qt::NoButton : button,
                      type == QEvent::MouseButtonRelease ? Qt::NoButton : button, {});
    QApplication::sendEvent(&view_, &event);
  }

  MainWindow& window_;
  Viewport& view_;
  StageTimer& stage_timer_;
  Random random_{1};
};

}  // namespace

void benchmark_window(const std::shared_ptr<const ShapePredictor>& predictor, int object_count, int edit_count,
                      std::ostream& output) {
  run_in_application([&] {
    const QTemporaryDir temporary_directory;
    const std::filesystem::path directory = temporary_directory.path().toStdString();
    QSettings::setDefaultFormat(QSettings::IniFormat);
    QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, temporary_directory.path());
    create_benchmark_project(predictor, object_count, directory / "first.whittle");
    StageTimer stage_timer;
    MainWindow window(predictor, directory);
    Controller& controller = window.controller();
    BenchmarkDriver driver(window, stage_timer);
    window.show();
    driver.measure_latency("open the project", [&] { controller.submit_request(Load{directory / "first.whittle"}); });

    QElapsedTimer tick_interval_timer;
    QTimer tick_timer;
    QObject::connect(&tick_timer, &QTimer::timeout, [&] {
      stage_timer.add_duration("gap between 5 ms ticks of the window's thread",
                               static_cast<double>(tick_interval_timer.restart()));
    });
    tick_interval_timer.start();
    tick_timer.start(5);
    driver.orbit_camera();
    for (int object_index = std::min(object_count, 20); object_index > 0; --object_index)
      driver.measure_latency("go to another object", [&] { controller.submit_request(Select{object_index}); });
    constexpr std::array kToolIds{"add", "erase", "add", "drag"};
    for (int edit_index = 0; edit_index < edit_count; ++edit_index)
      driver.perform_edit(kToolIds[edit_index % kToolIds.size()]);
    const int step_count = controller.scene()->timeline.position;
    for (int undo_index = 0; undo_index < std::min(step_count, 50); ++undo_index)
      driver.measure_latency("undo", [&] { controller.submit_request(Action(Undo{})); });
    driver.measure_latency("suggest a view", [&] { controller.submit_request(Suggest{}); });
    driver.measure_latency("save under another name",
                           [&] { controller.submit_request(Save{directory / "second.whittle"}); });
    stage_timer.write_table(output);
    output << object_count << " objects, " << step_count << " edits, "
           << (std::filesystem::file_size(directory / "second.whittle") / 1'000'000) << " MB on disk; peak memory "
           << format_peak_memory() << '\n';
  });
}

}  // namespace whittle::ui
