#pragma once

#include <filesystem>
#include <format>

#include "core/formats/detail/json_field.h"

namespace whittle {

/// Parses the JSON file at `path`, skipping comments and title lines. `filter` can discard values during parsing.
/// Throws `InputError` with `path` if the file is not valid JSON.
[[nodiscard]] Json read_json(const std::filesystem::path& path, const Json::parser_callback_t& filter = nullptr);

/// Returns `operation()`. Adds `path` to the message of any `InputError` that `operation` throws.
auto run_with_file_context(const std::filesystem::path& path, const auto& operation) {
  try {
    return operation();
  } catch (const InputError& error) {
    throw InputError(std::format("in {}, {}", path.string(), error.what()));
  }
}

/// Serializes `json`, replacing invalid UTF-8 bytes.
[[nodiscard]] std::string serialize_json(const auto& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace whittle
