#pragma once

#include <QString>
#include <optional>

#include "core/base/progress.h"

namespace whittle::ui {

/// Runs `task` and catches its exceptions, which must not escape a worker thread. Returns nullopt on success, an empty
/// string if `task` was canceled, and otherwise the error message.
[[nodiscard]] inline std::optional<QString> run_and_capture_error(const std::function<void()>& task) try {
  task();
  return std::nullopt;
} catch (const CanceledError&) {
  return QString();
} catch (const std::exception& error) {
  return QString(error.what());
}

}  // namespace whittle::ui
