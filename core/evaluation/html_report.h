#pragma once

#include "core/evaluation/gallery.h"

namespace whittle {

/// Returns a self-contained HTML page with the paper's tables and plots for `results`, and the images in `galleries`.
[[nodiscard]] std::string format_html_report(const std::string& title, const std::vector<TrialResult>& results,
                                             const std::map<InputModality, Gallery>& galleries, int skipped_count);

}  // namespace whittle
