#pragma once

// Text readers that accept a byte-order mark, any line endings, empty rows, `#` comments and title lines. Each throws
// `InputError` with the path and the line number.

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace whittle {

/// Rows of numbers, which may differ in length.
struct NumericTable {
  /// The column names on the last line before the numbers, in lower case and without a bracketed unit.
  std::vector<std::string> header;
  std::string header_unit;           ///< The bracketed unit after the name `x`, as in `X (mm)`.
  bool is_header_delimited = false;  ///< By commas, semicolons or tabs, rather than by spaces.
  bool has_trailing_text = false;    ///< Some row ends in non-numeric tokens, which `values` omits.
  std::vector<double> values;
  std::vector<std::size_t> row_offsets{0};  ///< The offset of each row in `values`, followed by the end offset.

  [[nodiscard]] std::size_t size() const { return row_offsets.size() - 1; }
  [[nodiscard]] std::span<const double> operator[](std::size_t row_index) const {
    return std::span(values).subspan(row_offsets[row_index], row_offsets[row_index + 1] - row_offsets[row_index]);
  }
  /// Returns the index of `name` in `header`, or -1.
  [[nodiscard]] int find_column(std::string_view name) const;
};

/// Numbers may be separated by spaces, tabs, commas or semicolons, and enclosed in brackets or quotes. A comma is the
/// decimal mark on a line that has other separators and no period; thousands separators are dropped. Non-numeric tokens
/// after the third number of a row are ignored.
[[nodiscard]] NumericTable read_table(const std::filesystem::path& path);

/// Maps each name, in lower case, to the numbers that follow it on lines such as `name = 1 2 3` or `name: 1`.
[[nodiscard]] std::map<std::string, std::vector<double>> read_settings(const std::filesystem::path& path);

/// Returns the tokens of each line that is not a comment.
[[nodiscard]] std::vector<std::vector<std::string>> read_tokens(const std::filesystem::path& path);

/// Returns nullopt unless all of `token` is a number. MSVC's `-1.#INF`, `1.#QNAN` and similar tokens parse as NaN.
[[nodiscard]] std::optional<double> parse_number(std::string_view token);

/// Returns NaN unless all of `token` is a number.
[[nodiscard]] double parse_number_or_nan(std::string_view token);

}  // namespace whittle
