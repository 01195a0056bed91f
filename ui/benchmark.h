#pragma once

#include <iosfwd>

#include "core/annotation/predictor.h"

namespace whittle::ui {

/// Creates a project of `object_count` objects in a temporary directory, opens it in the window, makes `edit_count`
/// edits with mouse events, and saves a copy. Writes a table of the latencies and the peak memory to `output`.
void benchmark_window(const std::shared_ptr<const ShapePredictor>& predictor, int object_count, int edit_count,
                      std::ostream& output);

}  // namespace whittle::ui
