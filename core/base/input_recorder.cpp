#include "core/base/input_recorder.h"

#include <utility>

namespace whittle {
namespace {

thread_local InputRecorder* active_input_recorder = nullptr;

}  // namespace

InputRecorder::InputRecorder() : enclosing_recorder_(active_input_recorder), paths_(drain_recorded_inputs()) {
  active_input_recorder = this;
}

InputRecorder::~InputRecorder() { active_input_recorder = enclosing_recorder_; }

void record_input(const std::filesystem::path& path) {
  // Network weights belong to the installation, not to a project.
  if (active_input_recorder == nullptr || path.extension() == ".safetensors") return;
  std::error_code error;
  std::filesystem::path canonical_path = std::filesystem::canonical(path, error);
  if (!error) active_input_recorder->paths_.insert(std::move(canonical_path));
}

PathSet drain_recorded_inputs() {
  return active_input_recorder != nullptr ? std::exchange(active_input_recorder->paths_, {}) : PathSet();
}

}  // namespace whittle
