#pragma once

// Escaping of user text for files that other programs interpret.

#include <string>
#include <string_view>

namespace whittle {

/// The prefix of a CSV file. Without it, Excel does not decode the file as UTF-8.
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// Returns `text` reduced to ASCII letters, digits, `-`, `_` and printable non-ASCII characters, for use in a file name
/// or as a token in a mesh file. The result is valid UTF-8, non-empty and of bounded length.
[[nodiscard]] std::string sanitize_name(std::string_view text);

/// Returns `text` with each non-ASCII byte replaced by `%` and two hexadecimal digits, as in a URL.
[[nodiscard]] std::string percent_encode_non_ascii(std::string_view text);

/// Returns `text` quoted, and escaped so that a spreadsheet does not evaluate it as a formula.
[[nodiscard]] std::string escape_csv_cell(const std::string& text);

/// Returns `text` escaped for element content or a quoted attribute in HTML or SVG.
[[nodiscard]] std::string escape_html(std::string_view text);

}  // namespace whittle
