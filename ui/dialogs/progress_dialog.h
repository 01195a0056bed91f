#pragma once

#include <QWidget>

#include "core/base/progress.h"

namespace whittle::ui {

/// Runs `task` on a worker thread, and shows a progress dialog with `text` if it is slow. Returns whether `task`
/// completed. If it throws, the error is shown in a message box.
[[nodiscard]] bool run_with_progress_dialog(QWidget& parent, const QString& text,
                                            const std::function<void(const Progress&)>& task);

}  // namespace whittle::ui
