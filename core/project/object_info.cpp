#include "core/project/object_info.h"

#include <cctype>
#include <format>

#include "core/base/errors.h"

namespace whittle {
namespace {

std::string normalize_status_name(std::string_view text) {
  std::string normalized_name;
  for (const unsigned char c : text) {
    if (c != ' ' && c != '-' && c != '_') normalized_name.push_back(static_cast<char>(std::tolower(c)));
  }
  return normalized_name;
}

}  // namespace

const char* get_status_name(Status status) {
  constexpr std::array kStatusNames{"to do", "in progress", "done", "flagged", "approved"};
  return kStatusNames[static_cast<int>(status)];
}

Status parse_status(std::string_view name) {
  const auto* match = std::ranges::find(kAllStatuses, normalize_status_name(name),
                                        [](Status status) { return normalize_status_name(get_status_name(status)); });
  if (match == kAllStatuses.end())
    throw InputError(std::format(R"(status must be to do, in progress, done, flagged or approved, got "{}")", name));
  return *match;
}

}  // namespace whittle
