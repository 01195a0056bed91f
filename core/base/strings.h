#pragma once

#include <format>
#include <string>
#include <string_view>
#include <utility>

namespace whittle {

/// Formats each element of `values` with `element_format`, and concatenates the results with `separator` between them.
template <typename Range>
[[nodiscard]] std::string join_values(
    const Range& values, std::string_view separator,
    std::format_string<const std::remove_cvref_t<decltype(*values.begin())>&> element_format = "{}") {
  std::string text;
  std::string_view prefix;
  for (const auto& value : values) {
    text += std::exchange(prefix, separator);
    text += std::format(element_format, value);
  }
  return text;
}

}  // namespace whittle
