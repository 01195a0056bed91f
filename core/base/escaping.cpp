#include "core/base/escaping.h"

#include <cctype>
#include <format>
#include <iomanip>
#include <ranges>
#include <sstream>

namespace whittle {
namespace {

constexpr std::size_t kMaxNameByteCount = 80;

bool is_ascii(char byte) { return (byte & 0x80) == 0; }
bool is_utf8_continuation(char previous_byte, char byte) { return !is_ascii(previous_byte) && (byte & 0xC0) == 0x80; }

bool is_valid_name_character(std::string_view character) {
  if (is_ascii(character.front())) return std::isalnum(character.front()) != 0 || character == "_";
  // Debug formatting escapes Unicode spaces, line separators, control characters and invalid UTF-8. The prefix prevents
  // a combining mark from being escaped as the first character of the string.
  return !std::format("{:?}", "a" + std::string(character)).contains('\\');
}

}  // namespace

std::string sanitize_name(std::string_view text) {
  std::string name;
  for (const auto bytes : text | std::views::chunk_by(is_utf8_continuation)) {
    if (name.size() >= kMaxNameByteCount) break;
    if (const std::string_view character(bytes); is_valid_name_character(character)) {
      name += character;
    } else if (!name.empty() && name.back() != '-') {
      name += '-';
    }
  }
  if (name.ends_with('-')) name.pop_back();
  return name.empty() ? "object" : name;
}

std::string percent_encode_non_ascii(std::string_view text) {
  std::string encoded;
  for (const char byte : text)
    encoded += is_ascii(byte) ? std::string(1, byte) : std::format("%{:02X}", static_cast<unsigned char>(byte));
  return encoded;
}

std::string escape_csv_cell(const std::string& text) {
  // A spreadsheet evaluates a cell that starts with `=`, `+`, `-` or `@` as a formula, even if it is quoted.
  const std::size_t first_non_space_index = text.find_first_not_of(" \t\r\n");
  const bool is_formula =
      first_non_space_index != std::string::npos && std::string_view("=+-@").contains(text[first_non_space_index]);
  std::ostringstream cell;
  cell << std::quoted(is_formula ? "'" + text : text, '"', '"');
  return cell.str();
}

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    const bool is_markup = std::string_view("<>&\"'").contains(character);
    escaped += is_markup ? std::format("&#{};", static_cast<int>(character)) : std::string(1, character);
  }
  return escaped;
}

}  // namespace whittle
