#pragma once

#include <string_view>

namespace whittle {

inline constexpr std::size_t kMaxRequestBytes = 16 << 20;
inline constexpr int kMaxJsonDepth = 64;

/// Returns whether `json` is nested at most `kMaxJsonDepth` levels deep. Parsing text that only opens arrays takes
/// about 100 times its size in memory.
[[nodiscard]] inline bool is_within_nesting_limit(std::string_view json) {
  int depth = 0;
  bool is_in_string = false;
  for (std::size_t i = 0; i < json.size() && depth <= kMaxJsonDepth; ++i) {
    const char character = json[i];
    if (character == '\\') ++i;
    if (character == '"') is_in_string = !is_in_string;
    if (!is_in_string && (character == '[' || character == '{')) ++depth;
    if (!is_in_string && (character == ']' || character == '}') && depth > 0) --depth;
  }
  return depth <= kMaxJsonDepth;
}

}  // namespace whittle
