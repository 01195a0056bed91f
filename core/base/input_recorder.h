#pragma once

// Records which files a request reads, so that its project can protect them from being overwritten.

#include <filesystem>
#include <set>

namespace whittle {

using PathSet = std::set<std::filesystem::path>;

/// Collects the paths that its thread passes to `record_input` during its lifetime. A nested recorder inherits the
/// paths of the enclosing recorder, so the files read while a request was parsed count as inputs of that request.
class InputRecorder {
 public:
  InputRecorder();
  ~InputRecorder();
  InputRecorder(const InputRecorder&) = delete;
  InputRecorder& operator=(const InputRecorder&) = delete;

 private:
  friend void record_input(const std::filesystem::path& path);
  friend PathSet drain_recorded_inputs();

  InputRecorder* enclosing_recorder_;
  PathSet paths_;
};

/// Adds the file or directory `path` to this thread's recorder, if there is one. Called by `validate_input_file`, and
/// therefore by every reader that uses `open_file`.
void record_input(const std::filesystem::path& path);

/// Returns the canonical paths in this thread's recorder, and clears the recorder.
[[nodiscard]] PathSet drain_recorded_inputs();

}  // namespace whittle
