#pragma once

#include <regex>
#include <string>

namespace whittle {

/// Returns `std::regex(pattern)`. Each translation unit that calls that constructor spends seconds instantiating it.
[[nodiscard]] std::regex compile_regex(const std::string& pattern);

}  // namespace whittle
