#pragma once

#include "core/base/errors.h"

namespace whittle {

/// Thrown if the records being read from a project file are corrupt. Other objects of the project may be intact.
class CorruptProjectError : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace whittle
