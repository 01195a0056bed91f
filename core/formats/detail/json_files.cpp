#include "core/formats/detail/json_files.h"

#include <format>

#include "core/base/file_system.h"
#include "core/formats/json_limits.h"

namespace whittle {

Json read_json(const std::filesystem::path& path, const Json::parser_callback_t& filter) {
  const std::string text = read_text(path, 1024 << 20);
  std::size_t start_offset = text.find_first_not_of(" \t\r\n");
  while (start_offset != std::string::npos && text[start_offset] != '{' && text[start_offset] != '[' &&
         text.compare(start_offset, 2, "/*") != 0)
    start_offset = text.find_first_not_of(" \t\r\n", text.find_first_of("\r\n", start_offset));
  if (start_offset == std::string::npos) throw InputError(path.string() + " is not JSON");
  if (!is_within_nesting_limit(text))
    throw InputError(std::format("{} is nested deeper than the limit of {}", path.string(), kMaxJsonDepth));
  try {
    return Json::parse(std::string_view(text).substr(start_offset), filter, true, true);
  } catch (const Json::exception& error) {
    throw InputError(std::format("{} is truncated or not valid JSON: {}", path.string(), error.what()));
  }
}

}  // namespace whittle
