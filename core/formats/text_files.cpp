#include "core/formats/text_files.h"

#include <algorithm>
#include <charconv>
#include <format>
#include <limits>
#include <optional>
#include <ranges>

#include "core/base/errors.h"
#include "core/base/file_system.h"
#include "core/base/regex.h"

namespace whittle {
namespace {

constexpr std::uintmax_t kMaxTextFileBytes = 4096ULL << 20;

using TokenList = std::vector<std::string_view>;

bool is_separator(char c) {
  return c == ' ' || c == '\t' || c == ';' || c == '"' || c == '[' || c == ']' || c == '(' || c == ')' || c == '|' ||
         c == '=' || c == ':';
}

void append_tokens(std::string_view text, const auto& is_delimiter, TokenList& tokens) {
  for (const char* begin = text.data(); begin < text.data() + text.size();) {
    const char* end = std::find_if(begin, text.data() + text.size(), is_delimiter);
    if (end > begin) tokens.emplace_back(begin, end);
    begin = end + 1;
  }
}

// Returns whether `token` has the form 1,234.5, in which `separator` is ',' and `decimal_mark` is '.'.
bool has_thousands_separators(std::string_view token, char separator, char decimal_mark, bool needs_fraction) {
  const auto skip_digits = [&token] {
    const std::size_t digit_count = std::min(token.find_first_not_of("0123456789"), token.size());
    token.remove_prefix(digit_count);
    return digit_count;
  };
  if (token.starts_with('-') || token.starts_with('+')) token.remove_prefix(1);
  if (token.starts_with('0')) return false;
  if (const std::size_t digit_count = skip_digits();
      digit_count < 1 || digit_count > 3 || !token.starts_with(separator))
    return false;
  while (token.starts_with(separator)) {
    token.remove_prefix(1);
    if (skip_digits() != 3) return false;
  }
  if (!token.starts_with(decimal_mark)) return token.empty() && !needs_fraction;
  token.remove_prefix(1);
  return skip_digits() > 0 && token.empty();
}

// Rewrites the numbers in `tokens`, which point into `line`, and pads them with spaces.
void remove_thousands_separators(std::span<char> line, const TokenList& tokens) {
  const std::string_view text(line.data(), line.size());
  for (const std::string_view token : tokens) {
    const std::span<char> characters = line.subspan(token.data() - text.data(), token.size());
    const bool is_quoted = token.data() > text.data() && *(token.data() - 1) == '"';
    const bool uses_commas = has_thousands_separators(token, ',', '.', !(is_quoted && text.contains('.')));
    if (uses_commas || has_thousands_separators(token, '.', ',', true))
      std::ranges::fill(std::ranges::remove(characters, uses_commas ? ',' : '.'), ' ');
  }
}

// Splits `line` into `tokens`. Modifies `line` where a comma is a decimal mark or a thousands separator.
void split_line(std::span<char> line, TokenList& tokens) {
  const std::string_view text(line.data(), line.size());
  tokens.clear();
  append_tokens(text, is_separator, tokens);
  if (text.contains("nan(ind)")) std::erase(tokens, "ind");
  if (!text.contains(',')) return;
  if (tokens.size() > 1) remove_thousands_separators(line, tokens);
  if (tokens.size() > 1 && !text.contains('.')) {
    for (const std::string_view token : tokens) {
      const std::size_t comma_offset = token.find(',');
      if (comma_offset != std::string_view::npos && comma_offset == token.rfind(',') && comma_offset > 0 &&
          comma_offset + 1 < token.size() && std::isdigit(static_cast<unsigned char>(token[comma_offset - 1])) != 0)
        line[token.data() - text.data() + comma_offset] = '.';
    }
  }
  tokens.clear();
  append_tokens(text, [](char c) { return c == ',' || is_separator(c); }, tokens);
}

bool is_msvc_non_finite(std::string_view text) {
  return std::ranges::any_of(std::array{"1.#INF", "1.#IND", "1.#QNAN", "1.#SNAN"},
                             [&](const char* prefix) { return text.starts_with(prefix); });
}

std::string_view remove_comment(std::string_view line) {
  std::size_t position = line.find('#');
  while (position != std::string_view::npos && position >= 2 && is_msvc_non_finite(line.substr(position - 2)))
    position = line.find('#', position + 1);
  return line.substr(0, position);
}

// Calls `on_line(tokens, line_number, is_comment, line)` for each non-empty line of the file at `path`.
void for_each_line(const std::filesystem::path& path, const auto& on_line) {
  std::string text = read_text(path, kMaxTextFileBytes);
  TokenList tokens;
  int line_number = 0;
  for (auto begin = text.begin(); begin < text.end();) {
    const auto end = std::find_if(begin, text.end(), [](char c) { return c == '\n' || c == '\r'; });
    const auto first_non_blank = std::find_if(begin, end, [](char c) { return c != ' ' && c != '\t'; });
    const auto content_begin =
        std::find_if(first_non_blank, end, [](char c) { return c != '#' && c != '/' && c != '%'; });
    const std::string_view line = remove_comment({content_begin, end});
    split_line({content_begin, line.size()}, tokens);
    ++line_number;
    if (!tokens.empty()) on_line(tokens, line_number, content_begin != first_non_blank, line);
    if (end == text.end()) break;
    begin = end + (*end == '\r' && end + 1 < text.end() && end[1] == '\n' ? 2 : 1);
  }
}

// Returns whether `tokens` is a row of units, such as `s,m,m,m`, that follows `table.header`.
bool is_unit_row(const TokenList& tokens, const NumericTable& table) {
  const auto is_unit = [](std::string_view token) {
    return std::ranges::contains(std::array{"m", "cm", "mm", "in", "ft", "s", "ms", "ns", "kg", "px", "-"}, token);
  };
  return !table.header.empty() && 2 * std::ranges::count_if(tokens, is_unit) > std::ssize(tokens);
}

void parse_header(std::string_view line, NumericTable& table) {
  constexpr std::size_t kMaxHeaderLength = 4000;
  static const std::regex kUnitPattern = compile_regex(R"([(\[][^,;()\[\]]{0,12}[)\]])");
  static const std::regex kXUnitPattern = compile_regex(R"(x ?[(\[](\w{1,2})[)\]])");
  const std::string header_line = to_lowercase(std::string(line.substr(0, kMaxHeaderLength)));
  std::smatch unit_match;
  table.header_unit = std::regex_search(header_line, unit_match, kXUnitPattern) ? unit_match.str(1) : "";
  const std::string text = std::regex_replace(header_line, kUnitPattern, " ");
  const std::size_t delimiter_offset = text.find_first_of(",;\t");
  table.is_header_delimited = delimiter_offset != std::string::npos;
  table.header.clear();
  for (const auto field : std::views::split(text, table.is_header_delimited ? text[delimiter_offset] : ' ')) {
    TokenList tokens;
    append_tokens(std::string_view(field), is_separator, tokens);
    // A data frame's index column has no name.
    if (!tokens.empty() || (table.is_header_delimited && table.header.empty()))
      table.header.push_back(tokens | std::views::join_with(' ') | std::ranges::to<std::string>());
  }
}

// Appends the leading numeric `tokens` to `values`, and returns their count.
std::size_t append_numbers(std::span<const std::string_view> tokens, std::vector<double>& values) {
  std::size_t number_count = 0;
  for (; number_count < tokens.size(); ++number_count) {
    const std::optional<double> value = parse_number(tokens[number_count]);
    if (!value) break;
    values.push_back(*value);
  }
  return number_count;
}

}  // namespace

std::optional<double> parse_number(std::string_view token) {
  if (token.starts_with('+')) token.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), value);
  if (error == std::errc() && end == token.data() + token.size()) return value;
  if (is_msvc_non_finite(token.substr(token.starts_with('-') ? 1 : 0))) return std::numeric_limits<double>::quiet_NaN();
  return std::nullopt;
}

int NumericTable::find_column(std::string_view name) const {
  const auto match = std::ranges::find(header, name);
  return match != header.end() ? static_cast<int>(match - header.begin()) : -1;
}

NumericTable read_table(const std::filesystem::path& path) {
  NumericTable table;
  for_each_line(path, [&](const TokenList& tokens, int line_number, bool is_comment, std::string_view text) {
    const std::size_t number_count = is_comment ? 0 : append_numbers(tokens, table.values);
    if (number_count == tokens.size() || number_count >= 3) {
      table.row_offsets.push_back(table.values.size());
      table.has_trailing_text = table.has_trailing_text || number_count < tokens.size();
    } else if (table.size() == 0) {
      table.values.clear();
      if (!is_unit_row(tokens, table)) parse_header(text, table);
    } else if (!is_comment) {
      throw InputError(std::format("line {} of {} has \"{}\" where a number is expected", line_number, path.string(),
                                   tokens[number_count].substr(0, 40)));
    }
  });
  if (table.size() == 0) throw InputError(path.string() + " contains no rows of numbers");
  return table;
}

std::map<std::string, std::vector<double>> read_settings(const std::filesystem::path& path) {
  std::map<std::string, std::vector<double>> settings;
  for_each_line(path, [&](const TokenList& tokens, int /*line*/, bool is_comment, std::string_view /*text*/) {
    for (std::size_t name_index = 0; !is_comment && name_index < tokens.size(); ++name_index) {
      std::vector<double> values;
      const std::size_t number_count = append_numbers(std::span(tokens).subspan(name_index + 1), values);
      if (number_count > 0) settings[to_lowercase(std::string(tokens[name_index]))] = std::move(values);
      name_index += number_count;
    }
  });
  return settings;
}

std::vector<std::vector<std::string>> read_tokens(const std::filesystem::path& path) {
  std::vector<std::vector<std::string>> lines;
  for_each_line(path, [&](const TokenList& tokens, int /*line*/, bool is_comment, std::string_view /*text*/) {
    if (!is_comment) lines.emplace_back(tokens.begin(), tokens.end());
  });
  return lines;
}

double parse_number_or_nan(std::string_view token) {
  return parse_number(token).value_or(std::numeric_limits<double>::quiet_NaN());
}

}  // namespace whittle
