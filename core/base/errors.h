#pragma once

#include <stdexcept>

namespace whittle {

/// Invalid user input. The message names the file or parameter and, where there is one, the remedy.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace whittle
