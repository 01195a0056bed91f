#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace whittle::test {

/// A fuzz target: one parser, and the code that consumes its result.
struct Parser {
  /// Returns valid inputs.
  std::function<std::vector<std::string>()> make_seed_corpus;
  /// Must not throw any exception other than `InputError`, for any `bytes`.
  std::function<void(const std::string& bytes)> parse_input;
};

[[nodiscard]] const std::map<std::string, Parser>& get_parsers();

}  // namespace whittle::test
