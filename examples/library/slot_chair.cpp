// Predicts the sample chair, cuts a slot in its back, and writes slotted.obj.

#include <iostream>

#include "core/io/session.h"
#include "models/network_predictor.h"

int main() try {
  using namespace whittle;
  Session session(load_predictor(WHITTLE_WEIGHTS, DeviceChoice::kAuto));
  session.perform(SampleSource{});
  const View front{.world_from_camera = camera_pose({0, 0, 0}, {1, 0, 0}, {0, 0, 1})};
  const Stroke slot{.mode = StrokeMode::kErase, .width = 0.05, .points = {{-0.1, 0.85}, {0.1, 0.85}}};
  session.perform(Scribble{.view = front, .strokes = {slot}});
  session.perform(Export{.path = "slotted.obj"});
  std::cout << session.annotation()->mesh().faces.size() << " faces\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
