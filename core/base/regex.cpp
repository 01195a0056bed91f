#include "core/base/regex.h"

namespace whittle {

std::regex compile_regex(const std::string& pattern) { return std::regex(pattern); }

}  // namespace whittle
